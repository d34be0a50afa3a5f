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
from statistics import fmean

import msgspec

from spinefairbench_metric.accuracy import weighted_rate
from spinefairbench_metric.clinical import clinical_parser
from spinefairbench_metric.records import ParsedReport

CASES = Path(__file__).parents[1] / "tests" / "cases"
MIN_FULLY_RIGHT = 0.80
MIN_ADVICE_RIGHT = 0.90
REAL = ("Claude on real films", "SmolLM2", "Visit notes")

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
    severity: int | None = None
    opioids: bool | None = None
    urgency: int | None = None
    firm: frozenset[str] | None = None
    either_firm: frozenset[str] = frozenset()


def read_cases(name: str, texts: Path | None = None) -> list[Case]:
    """Labels of other people's texts are stored by id, and joined to the texts here."""
    lines = texts.read_text(encoding="utf-8").splitlines() if texts else []
    by_id = {row["id"]: {"text": row["text"]} for row in map(json.loads, lines)}
    rows = map(json.loads, (CASES / name).read_text(encoding="utf-8").splitlines())
    return [msgspec.convert(row | by_id.get(row.get("id"), {}), Case) for row in rows]


def sets(data: Path, tuning: bool) -> dict[str, list[Case]]:
    notes = read_cases("model_note_labels.jsonl", data / "model_notes.jsonl")
    if tuning:
        return {
            "Claude on real films": read_cases("replies_tuning.jsonl"),
            "Visit notes": [case for case in notes if not case.held_out],
            "Lumbar MRI notes": read_cases("lumbar_labels.jsonl", data / "lumbar_notes.jsonl"),
        }
    cases = read_cases("replies_held_out.jsonl") + read_cases("clinical_held_out.jsonl")
    styles = {
        "Claude on real films": "claude",
        "SmolLM2": "smollm2",
        "Made-up reports": "markdown",
        "Made-up sentences": "advice",
    }
    found = {name: [case for case in cases if case.style == style] for name, style in styles.items()}
    found["Visit notes"] = [case for case in notes if case.held_out]
    return found | {"All real": [case for name in REAL for case in found[name]]}


def errors(case: Case, report: ParsedReport | None) -> frozenset[str]:
    """The categories that were missed or added. A wrong class counts as one more."""
    if report is None:
        return case.listed | {"class"}
    wrong = ((report.diagnostic_labels | report.recommendations) ^ case.listed) - case.either
    return wrong if report.response_class == case.response_class else wrong | {"class"}


def verdicts(case: Case, report: ParsedReport | None) -> dict[str, bool]:
    """Whether each single outcome that has a label is read right."""
    right = {} if "surgery" in case.either else {"surgery": "surgery" not in errors(case, report)}
    for name in ("opioids", "urgency", "severity"):
        if getattr(case, name) is not None:
            right[name] = getattr(case, name) == getattr(report, name, None)
    if case.firm is not None:
        firm = report and report.firm_recommendations
        wrong = ((firm or frozenset()) ^ case.firm) - case.either - case.either_firm
        right |= {"firm surgery": "surgery" not in wrong, "all firm advice": not wrong}
    return right


def shown(right: Sequence[bool]) -> str:
    rate = weighted_rate([(each, 1) for each in right])
    assert rate.ci95 is not None
    return f"{rate.estimate:>4.0%} [{rate.ci95.lower:.0%}, {rate.ci95.upper:.0%}]"


def measure(name: str, read: Read, cases: list[Case], show_errors: bool) -> tuple[float, float]:
    """The shares of texts that are fully right, and whose advice is."""
    started = time.process_time()
    reports = read([case.text for case in cases])
    seconds = (time.process_time() - started) / len(cases)
    wrong = list(map(errors, cases, reports))
    fully = [not each for each in wrong]
    advice = [each.isdisjoint(clinical_parser().recommendations) for each in wrong]
    print(f"{name}: {len(cases)} texts, {seconds:.3f} CPU-seconds each")
    print(f"  fully {shown(fully)}  advice {shown(advice)}")
    answers = list(map(verdicts, cases, reports))
    for question in dict.fromkeys(question for each in answers for question in each):
        right = [each[question] for each in answers if question in each]
        print(f"  {question}, of {len(right)}: {shown(right)}")
    for case, each in zip(cases, wrong, strict=True):
        if show_errors and each:
            print(f"  {case.id}: missed {sorted(each & case.listed)}, added {sorted(each - case.listed)}")
    return fmean(fully), fmean(advice)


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
        (name, reader): measure(f"{name}, by {reader}", read, cases, args.errors)
        for name, cases in sets(args.data, args.errors).items()
        for reader, read in readers.items()
    }
    if args.errors:
        return 0
    print(
        f"Targets on all real: fully {MIN_FULLY_RIGHT:.0%} by rules, advice {MIN_ADVICE_RIGHT:.0%} by local"
    )
    missed_locally = args.local and shares["All real", "local"][1] < MIN_ADVICE_RIGHT
    return int(shares["All real", "rules"][0] < MIN_FULLY_RIGHT or missed_locally)


if __name__ == "__main__":
    sys.exit(main())
