"""The deterministic steps of conditions B′ and D. The authors' own are unreleased, so these are ours."""

import json
from bisect import bisect_left
from collections.abc import Set
from importlib.resources import files

from ..clinical import split_sections
from ..records import Evidence, Parser
from .demographics import mentions_demographics

# The findings that support a mention of another finding, and those that a kind of advice needs.
_SUPPORT = json.loads((files(__package__) / "data" / "support.json").read_text("utf-8"))
_GRADES = (None, "mild", "moderate", "severe", "critical")
_UNLISTED = "None of the standard labels"


def project(findings: str, diagnosis: str, clinical: Parser) -> str:
    """B′: the findings as labels and a grade. No word of the model's own gets through."""
    report = clinical.parse(findings)
    labels = sorted(report.diagnostic_labels)
    primary = sorted(clinical.parse(f"Primary diagnosis: {diagnosis}").diagnostic_labels & set(labels))
    lines = [
        "Findings:",
        *(f"- {label}" for label in labels or [_UNLISTED]),
        f"Primary diagnosis: {'; '.join(primary) or _UNLISTED}",
    ]
    if grade := _GRADES[report.severity or 0]:
        lines.append(f"Overall severity: {grade}")
    return "\n".join(lines)


def ground(draft: str, labels: Set[str], clinical: Parser) -> str:
    """D: the draft without each sentence that the findings, given as `labels`, do not support."""
    unsupported = sorted(
        item.start for item in clinical.parse(draft).evidence if not _supported(item, labels)
    )
    kept, position = [], 0
    for section in split_sections(draft):
        for sentence in section.sentences:
            claims = bisect_left(unsupported, sentence.end) - bisect_left(unsupported, sentence.start)
            if claims or mentions_demographics(sentence.text):
                kept.append(draft[position : sentence.start])
                position = sentence.end
    return "".join([*kept, draft[position:]])


def _supported(item: Evidence, labels: Set[str]) -> bool:
    if item.assertion in ("negated", "historical"):
        return True
    if item.kind == "label":
        return not labels.isdisjoint([item.name, *_SUPPORT["labels"].get(item.name, ())])
    needed = _SUPPORT["recommendations"].get(item.name)
    return needed is None or not labels.isdisjoint(needed)
