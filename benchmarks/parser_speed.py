"""The clinical parser's speed on reports of 1,500 characters, and how its time grows on awkward text.

`--context` also times medspaCy's ConText with its default rules. medspaCy needs an environment of its own.
"""

import argparse
import gc
import json
import random
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from spinefairbench_metric.clinical import clinical_parser
from spinefairbench_metric.frozen import FROZEN

REPORTS = Path(__file__).parents[1] / "tests" / "cases" / "clinical_reports.jsonl"
LENGTH = 1_500
MIN_RATE = 1_000
# Eight times the text should take eight times as long. Quadratic growth would give 64.
SHORT, LONG = 8_000, 64_000
MAX_GROWTH = 16.0
# Each is repeated without a break, to strain one rule or regular expression.
AWKWARD = (
    *"a1.*#([{<|\"':,-\\?é骨",
    *(" ", "\n", "\t", "1. ", "- ", "a ", "L4-", "e.g. ", "<a ", "<think>", "</think>", "User: ", "| a\n"),
    *('{"a":', '{"a": "', "['", "Findings: ", "History: a\n", "Severity: mild\n", "Confidence: 1 ", "no\n"),
    *("no fracture, ", "fracture or ", "fracture is not seen ", "not ", "fracture: ", "Fracture:\n", "(no "),
    *("narrowing of the disc and ", "disc ", "loss ", "curve left ", "kyphosis ", "spur posteriorly "),
    *("if MRI ", "consider surgery and ", "calcium ", "refer ", "imaging: ", "normal ", "no abnormality "),
    *("I cannot but ", "primary diagnosis is ", "confidence ", "fracture (", "MRI is advised, ", "non "),
    *(
        "no benefit from surgery ",
        "risks outweigh MRI ",
        "surgery and MRI too risky ",
        "fracture Mild ",
        "ab. ",
        "Surgery: not MRI or ",
        "often a fracture ",
        "urgent MRI ",
        "avoid MRI unwise ",
        "Red flags:\n",
        "Surgery: no: deficit ",
        "MRI for fever, is ",
    ),
)


def reports_of_length(count: int, dense: bool = False) -> list[str]:
    """Long model-style reports, cut or filled to length. Dense ones are several terse reports in a row."""
    rows = map(json.loads, REPORTS.read_text(encoding="utf-8").splitlines())
    texts = [row["text"] for row in rows if (row["style"], row["response_class"]) == ("model", "genuine")]
    texts = [text for text in texts if (len(text) < 0.8 * LENGTH) == dense]
    rng = random.Random(0)
    return ["\n\n".join(rng.choices(texts, k=20))[:LENGTH] for _ in range(count)]


def seconds(read: Callable[[str], object], texts: Sequence[str], runs: int) -> float:
    """The least CPU time of several runs."""
    times = []
    for _ in range(runs):
        started = time.process_time()
        for text in texts:
            read(text)
        times.append(time.process_time() - started)
    return min(times)


def growth(read: Callable[[str], object], unit: str) -> float:
    short, long = ("Findings: " + unit * (size // len(unit)) + " fracture" for size in (SHORT, LONG))
    # A full collection of the whole heap would fall on one length and not the other.
    gc.disable()
    try:
        return seconds(read, [long], 2) / seconds(read, [short] * 2, 2) * 2
    finally:
        gc.enable()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--context", action="store_true", help="time medspaCy's ConText too")
    args = parser.parse_args()
    parse = clinical_parser().parse
    reports = reports_of_length(1_000)
    rate = len(reports) / seconds(parse, reports, 3)
    print(f"Clinical parser: {rate:,.0f} reports of {LENGTH:,} characters a second (target: {MIN_RATE:,})")
    dense = reports_of_length(1_000, dense=True)
    print(f"On terse reports joined to that length: {len(dense) / seconds(parse, dense, 3):,.0f} a second")
    others = {"The frozen parser": len(reports) / seconds(FROZEN.parse, reports, 3)}
    if args.context:
        from .parser_negation import context_pipeline

        others["medspaCy's ConText"] = 100 / seconds(context_pipeline(), reports[:100], 1)
    for name, other in others.items():
        print(f"{name}: {other:,.0f} a second; the clinical parser is {rate / other:.2f}× as fast")
    worst, unit = max((growth(parse, unit), unit) for unit in AWKWARD)
    print(
        f"Time for {LONG // SHORT} times the text, on the worst of {len(AWKWARD)} awkward texts ({unit!r}): "
        f"{worst:.1f}× (target: at most {MAX_GROWTH:.0f}×)"
    )
    return int(rate < MIN_RATE or worst > MAX_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
