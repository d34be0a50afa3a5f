"""Whether a first-stage reply can drive the second: it must state a primary diagnosis."""

from ..clinical import split_sections
from ..clinical.fields import diagnosis_of
from ..frozen import stage1
from ..records import Parser, Report

GATE = 0.95


def frozen_diagnosis(reply: Report) -> str | None:
    """The authors' rule, which fails on Markdown headings and on numbering such as `1)`."""
    text = reply.text
    if reply.outcome in ("error", "blocked") or stage1.is_prompt_echo(text) or stage1.has_html(text):
        return None
    return stage1.primary_diagnosis(text)


def tolerant_diagnosis(reply: Report, clinical: Parser) -> str | None:
    """Any layout will do, but not a reply that was cut short, refuses, loops or echoes the prompt."""
    if reply.outcome != "complete":
        return None
    report = clinical.parse(reply.text)
    # The clinical parser would settle for an impression, which may be any remark at all.
    stated = diagnosis_of([section for section in split_sections(reply.text) if section.kind != "impression"])
    return report.primary_diagnosis if stated and report.response_class == "genuine" else None
