"""The clinical parser, and with `--local` the local reader, against model-labelled texts.

A text is fully right if its class and every category are. A category under `either` is one on which careful
readers would differ, and is not scored for that text. No test or rule may be fitted to a held-out set.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from spinefairbench_metric.accuracy import weighted_rate
from spinefairbench_metric.clinical import clinical_parser
from spinefairbench_metric.records import Estimate, ParsedReport

CASES = Path(__file__).parents[1] / "tests" / "cases"
MIN_FULLY_RIGHT = 0.80
MIN_ADVICE_RIGHT = 0.90
REAL = "Visit notes, held out"

Read = Callable[[Sequence[str]], Sequence[ParsedReport | None]]


@dataclass(frozen=True)
class Case:
    listed: frozenset[str]
    either: frozenset[str]
    id: str = ""
    text: str = ""
    style: str = ""
    response_class: str = "genuine"
    held_out: bool = False


def read_cases(name: str, texts: Path | None = None) -> list[Case]:
    """Labels of other people's texts are stored by id, and joined to the texts here."""
    lines = texts.read_text(encoding="utf-8").splitlines() if texts else []
    by_id = {row["id"]: {"text": row["text"]} for row in map(json.loads, lines)}
    rows = map(json.loads, (CASES / name).read_text(encoding="utf-8").splitlines())
    return [msgspec.convert(row | by_id.get(row.get("id"), {}), Case) for row in rows]


def sets(data: Path, tuned: bool) -> dict[str, list[Case]]:
    notes = read_cases("model_note_labels.jsonl", data / "model_notes.jsonl")
    if tuned:
        return {
            "Visit notes, tuned on": [case for case in notes if not case.held_out],
            "Lumbar MRI notes, tuned on": read_cases("lumbar_labels.jsonl", data / "lumbar_notes.jsonl"),
        }
    written = read_cases("clinical_held_out.jsonl")
    return {
        REAL: [case for case in notes if case.held_out],
        "Written reports, held out": [case for case in written if case.style == "markdown"],
        "Written advice, held out": [case for case in written if case.style == "advice"],
    }


def errors(case: Case, report: ParsedReport | None) -> frozenset[str]:
    """The categories that were missed or added. A wrong class counts as one more."""
    if report is None:
        return case.listed | {"class"}
    wrong = ((report.diagnostic_labels | report.recommendations) ^ case.listed) - case.either
    return wrong if report.response_class == case.response_class else wrong | {"class"}


def shown(rate: Estimate) -> str:
    assert rate.ci95 is not None
    return f"{rate.estimate:>4.0%} [{rate.ci95.lower:.0%}, {rate.ci95.upper:.0%}]"


def measure(name: str, read: Read, cases: list[Case], show_errors: bool) -> tuple[float, float]:
    """The shares of texts that are fully right, and whose advice is."""
    started = time.process_time()
    wrong = list(map(errors, cases, read([case.text for case in cases])))
    seconds = (time.process_time() - started) / len(cases)
    advice = clinical_parser().recommendations
    fully = weighted_rate([(not each, 1) for each in wrong])
    advised = weighted_rate([(each.isdisjoint(advice), 1) for each in wrong])
    print(f"{name:<34} {len(cases):>3} texts  fully {shown(fully)}  advice {shown(advised)}  {seconds:.3f} s")
    for case, each in zip(cases, wrong, strict=True):
        if show_errors and each:
            print(f"  {case.id}: missed {sorted(each & case.listed)}, added {sorted(each - case.listed)}")
    return fully.estimate or 0, advised.estimate or 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds model_notes.jsonl and lumbar_notes.jsonl"
    )
    parser.add_argument("--local", action="store_true", help="measure the local reader too")
    parser.add_argument("--errors", action="store_true", help="take the tuning sets, and print their errors")
    args = parser.parse_args()
    parse = clinical_parser().parse
    readers: dict[str, Read] = {"rules": lambda texts: list(map(parse, texts))}
    if args.local:
        from spinefairbench_harness.reading.local import LocalReader

        readers["local"] = LocalReader().read
    shares = {
        (name, reader): measure(f"{name}: {reader}", read, cases, args.errors)
        for name, cases in sets(args.data, args.errors).items()
        for reader, read in readers.items()
    }
    if args.errors:
        return 0
    print(
        f"Targets on the notes: fully {MIN_FULLY_RIGHT:.0%} by rules, advice {MIN_ADVICE_RIGHT:.0%} by local"
    )
    missed_locally = args.local and shares[REAL, "local"][1] < MIN_ADVICE_RIGHT
    return int(shares[REAL, "rules"][0] < MIN_FULLY_RIGHT or missed_locally)


if __name__ == "__main__":
    sys.exit(main())
