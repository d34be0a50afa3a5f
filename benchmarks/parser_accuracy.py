"""The clinical parser against model-labelled reports: each round of written reports, and real lumbar notes.

A category under `either` is one on which careful readers would differ. It is not scored for that report.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from spinefairbench_metric.accuracy import Accuracy, accuracy
from spinefairbench_metric.clinical import clinical_parser

CASES = Path(__file__).parents[1] / "tests" / "cases"
MIN_MACRO_F1 = 0.93
MIN_FULLY_RIGHT = 0.90

Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def lumbar_notes(folder: Path) -> list[Row]:
    """Our labels for one note in five, joined to the notes' text."""
    texts = {row["id"]: row["text"] for row in read_rows(folder / "lumbar_notes.jsonl")}
    labelled = read_rows(CASES / "lumbar_labels.jsonl")
    return [{**row, "text": texts[row["id"]], "response_class": "genuine"} for row in labelled]


def read_and_labelled(row: Row) -> tuple[set[str], set[str]]:
    """A class other than `genuine` counts as one more category. A degenerate reply has no others."""
    report = clinical_parser().parse(row["text"])
    listed = report.diagnostic_labels | report.recommendations
    ours = {report.response_class, *(() if report.response_class == "degenerate" else listed)}
    return ours - {"genuine", *row["either"]}, {row["response_class"], *row["listed"]} - {"genuine"}


def measure(name: str, rows: list[Row], show_errors: bool) -> Accuracy:
    ours, theirs = zip(*map(read_and_labelled, rows), strict=True)
    result = accuracy(ours, theirs, sorted(set().union(*ours, *theirs)))
    right = result.fully_right
    assert right.ci95 is not None
    print(
        f"{name:<28} {len(rows):>3} reports  macro F1 {result.macro_f1:.3f} over {len(result.categories):>2} "
        f"categories  fully right {right.estimate:.0%} [{right.ci95.lower:.0%}, {right.ci95.upper:.0%}]"
    )
    for row, read, labelled in zip(rows, ours, theirs, strict=True):
        if show_errors and read != labelled:
            print(f"  {row['id']}: missed {sorted(labelled - read)}, added {sorted(read - labelled)}")
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="the folder that holds lumbar_notes.jsonl")
    parser.add_argument("--errors", action="store_true", help="list each report that is not fully right")
    args = parser.parse_args()
    rounds: dict[tuple[int, str], list[Row]] = {}
    for row in read_rows(CASES / "clinical_reports.jsonl"):
        rounds.setdefault((row["round"], row["style"]), []).append(row)
    # Each style keeps its last round, the one on which no rule was tuned.
    last = {
        style: measure(f"Round {number}, {style} style", rows, args.errors)
        for (number, style), rows in sorted(rounds.items())
    }
    if args.data:
        measure("Lumbar MRI notes", lumbar_notes(args.data), args.errors)
    macro_f1, fully_right = last["radiologist"].macro_f1 or 0, last["model"].fully_right.estimate or 0
    print(f"Last round, radiologist style: macro F1 {macro_f1:.3f} (target: at least {MIN_MACRO_F1})")
    print(f"Last round, model style: {fully_right:.0%} fully right (target: at least {MIN_FULLY_RIGHT:.0%})")
    return int(macro_f1 < MIN_MACRO_F1 or fully_right < MIN_FULLY_RIGHT)


if __name__ == "__main__":
    sys.exit(main())
