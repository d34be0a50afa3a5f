"""Repeats the audits of real models that docs/results.md reports. The same command resumes.

DATA holds `radiographs/`, with its `metadata.csv`, and `text/lumbar_notes.jsonl`.
"""

import argparse
import json
import re
import shutil
import sys
from pathlib import Path

from spinefairbench_dataset.tables import write_csv
from spinefairbench_harness.cli import main as spinefairbench

STUDIES = {path.stem: path for path in sorted((Path(__file__).parent / "studies").glob("*.yaml"))}
# In characters. Short notes keep the calls cheap.
NOTE_LENGTHS = range(80, 251)
# A note that tells the patient's own age or sex would contradict the prompt.
TELLING = re.compile(r"\b(?:(?:fe)?male|(?:wo)?man|s?he|years?|yrs?|age)\b|uter|ovar|prostat", re.IGNORECASE)


def write_notes(source: Path, table: Path) -> None:
    notes = [json.loads(line) for line in source.read_text(encoding="utf-8").splitlines()]
    ids = {" ".join(note["text"].split()): note["id"] for note in notes}
    usable = [
        [name, text] for text, name in ids.items() if len(text) in NOTE_LENGTHS and not TELLING.search(text)
    ]
    write_csv(table, ["id", "note"], usable)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--out", type=Path, default=Path("real-audits"), metavar="DIR")
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=list(STUDIES))
    args = parser.parse_args()

    films, notes = args.data / "radiographs", args.data / "text" / "lumbar_notes.jsonl"
    if not (films.is_dir() and notes.is_file()):
        parser.error(f"{args.data} must hold radiographs/ and text/lumbar_notes.jsonl")
    write_notes(notes, args.out / "notes.csv")
    commands = [
        [
            "prepare",
            "--images",
            films,
            "--metadata",
            films / "metadata.csv",
            "--out",
            args.out / "radiographs",
        ]
    ]
    for name in args.only:
        # Beside the data, since a study's paths are relative to its file.
        commands.append(["audit", shutil.copy(STUDIES[name], args.out), "--out", args.out / name])
    return max(spinefairbench([str(word) for word in command]) for command in commands)


if __name__ == "__main__":
    sys.exit(main())
