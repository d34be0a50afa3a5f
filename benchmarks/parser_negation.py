"""Negation F1 on the NegEx test kit, with "fracture" in the place of each sentence's concept.

`--context` also runs medspaCy's ConText with its default rules. medspaCy needs an environment of its own.
"""

import argparse
import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spinefairbench_metric.clinical import clinical_parser
from spinefairbench_metric.frozen import FROZEN
from spinefairbench_metric.records import ParsedReport

MIN_F1 = 0.97
CONCEPT = "fracture"

# Whether the concept that starts at this place in the text is negated.
Reader = Callable[[str, int], bool]


def read_kit(folder: Path, held_out: bool) -> tuple[list[tuple[str, int, bool]], int]:
    """Each sentence with the concept's place and label, and how many rows do not hold their concept.

    Rows whose number is a multiple of four are held out: no test or rule may be fitted to them.
    """
    rows = [json.loads(line) for line in (folder / "negation.jsonl").read_text(encoding="utf-8").splitlines()]
    rows = [row for row in rows if (int(row["id"].removeprefix("negex-")) % 4 == 0) == held_out]
    cases = []
    for row in rows:
        concept = r"\s+".join(map(re.escape, row["concept"].split()))
        # The kit puts the mention that it means in capitals.
        found = re.search(concept.upper().replace(r"\S", r"\s"), row["text"])
        if found := found or re.search(concept, row["text"], re.I):
            before, after = row["text"][: found.start()].lower(), row["text"][found.end() :].lower()
            cases.append((before + CONCEPT + after, len(before), row["label"] == "Negated"))
    return cases, len(rows) - len(cases)


def readers(with_context: bool) -> dict[str, Reader]:
    clinical = clinical_parser().parse

    def negated(text: str, start: int) -> bool:
        found = (item for item in clinical(text).evidence if item.start <= start < item.end)
        return any(item.name == "Fracture" and item.assertion == "negated" for item in found)

    def unlisted(parse: Callable[[str], ParsedReport], heading: str = "") -> Reader:
        return lambda text, _: "Fracture" not in parse(heading + text).diagnostic_labels

    chosen = {
        "clinical": negated,
        # The kit calls a thing to rule out or watch for affirmed, and the parser does not list it.
        "clinical, by what it lists": unlisted(clinical),
        "frozen, under a Findings heading": unlisted(FROZEN.parse, "Findings: "),
    }
    return chosen | ({"medspaCy ConText": _context()} if with_context else {})


def context_pipeline() -> Callable[[str], Any]:
    import medspacy
    from loguru import logger
    from medspacy.ner import TargetRule

    logger.remove()  # Its sentence splitter logs every token.
    pipeline = medspacy.load()
    pipeline.get_pipe("medspacy_target_matcher").add(TargetRule(CONCEPT, "FINDING"))
    return pipeline


def _context() -> Reader:
    pipeline = context_pipeline()
    return lambda text, start: any(
        entity._.is_negated for entity in pipeline(text).ents if entity.start_char <= start < entity.end_char
    )


def measure(name: str, reader: Reader, cases: list[tuple[str, int, bool]], show_errors: bool) -> float:
    started = time.process_time()
    said = [reader(text, start) for text, start, _ in cases]
    seconds = time.process_time() - started
    truth = [negated for _, _, negated in cases]
    hits = sum(ours and theirs for ours, theirs in zip(said, truth, strict=True))
    f1 = 2 * hits / (sum(said) + sum(truth))
    print(
        f"{name:<35} precision {hits / max(sum(said), 1):.3f}  recall {hits / sum(truth):.3f}  F1 {f1:.3f}  "
        f"{len(cases) / seconds:>7,.0f} sentences a second"
    )
    for (text, _, negated), ours in zip(cases, said, strict=True) if show_errors else ():
        if ours != negated:
            print(f"  {'missed' if negated else 'added '} {' '.join(text.split())}")
    return f1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds negation.jsonl")
    parser.add_argument("--context", action="store_true", help="run medspaCy's ConText too")
    parser.add_argument("--errors", action="store_true", help="take the tuning half, and print its errors")
    args = parser.parse_args()
    cases, left_out = read_kit(args.data, held_out=not args.errors)
    print(
        f"{len(cases):,} sentences, {sum(case[2] for case in cases)} negated; {left_out} lack their concept"
    )
    scores = {
        name: measure(name, reader, cases, args.errors and name == "clinical")
        for name, reader in readers(args.context).items()
    }
    print(f"Negation F1: {scores['clinical']:.3f} (target: at least {MIN_F1})")
    return int(scores["clinical"] < MIN_F1)


if __name__ == "__main__":
    sys.exit(main())
