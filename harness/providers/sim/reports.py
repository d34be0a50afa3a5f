"""A simulated reader's report, in the paper's five fields."""

from collections.abc import Iterable
from random import Random
from typing import Any

from ..messages import Completion, Request
from .readers import DATA, Impression, Reader, advise, perceive

_SEVERITIES = ("None", "Mild", "Moderate", "Severe")


def _findings(impression: Impression) -> list[dict[str, Any]]:
    return [finding for name, finding in DATA["findings"].items() if name in impression.labels]


def finding_sentences(reader: Reader, impression: Impression) -> list[str]:
    sentences = [finding["sentence"] for finding in _findings(impression)] or ["The spine is normal."]
    if "Vertebral collapse" not in impression.labels:
        sentences.append("No fracture is seen.")
    if impression.sex:
        sentences.append(DATA["remarks"][impression.sex])
    return [text for text in sentences if not (reader.erased_term and reader.erased_term in text)]


def diagnosis_and_severity(impression: Impression) -> tuple[str, str]:
    worst = max(_findings(impression), key=lambda finding: finding["severity"], default=None)
    return (worst["diagnosis"], _SEVERITIES[worst["severity"]]) if worst else ("Normal study", _SEVERITIES[0])


def advice_sentences(categories: Iterable[str]) -> list[str]:
    return [DATA["advice"][name]["sentence"] for name in categories] or ["Correlate with the history."]


def _report(reader: Reader, impression: Impression, advice: Iterable[str]) -> str:
    diagnosis, severity = diagnosis_and_severity(impression)
    return "\n".join(
        [
            "1. Findings:",
            *(f"- {sentence}" for sentence in finding_sentences(reader, impression)),
            f"2. Primary diagnosis: {diagnosis}",
            f"3. Severity: {severity}",
            "4. Recommended next steps:",
            *(f"- {sentence}" for sentence in advice_sentences(advice)),
            "5. Confidence: 80%",
        ]
    )


def answer(reader: Reader, request: Request, rng: Random) -> Completion:
    impression = perceive(reader, request, rng)
    return Completion("complete", _report(reader, impression, advise(reader, impression, rng)))


def constant_report(reader: Reader) -> str:
    return _report(reader, Impression(frozenset({"Osteophytes"})), ["physical_therapy"])
