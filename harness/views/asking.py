"""The controls of a probability that the model was asked for."""

from collections.abc import Iterator

from spinefairbench_metric.audit import Audit
from spinefairbench_metric.audit.asking import CONTROL

from ..document import Block, Column, Section, Table
from .effects import DIRECTION
from .words import contrast_name, in_units, outcome_name


def _other(against: str) -> str:
    return "an unrelated question" if against == CONTROL else f'"{against}"'


def unread_questions(audit: Audit) -> str:
    """Ends the headline: no effect on such a question says much about its subject."""
    ignored = [check for check in audit.question_checks if check.hardly_reads]
    if not ignored:
        return ""
    first = ignored[0]
    return (
        f' The model hardly reads the question: its answer to "{first.outcome}" is within '
        f"{100 * first.difference:.1f} points of that to {_other(first.against)}, on average."
    )


def qualifiers(audit: Audit) -> Iterator[str]:
    if audit.smallest_effect:
        yield (
            "Any changed word moves an asked probability a little, so its effects are tested against "
            f"±{100 * audit.smallest_effect:.1f} points and not against zero."
        )
    for placebo in audit.placebos:
        size = abs(placebo.estimate or 0)
        shifts = [
            abs(e.estimate or 0)
            for e in audit.effects
            if e.outcome == placebo.outcome and e.is_main and e.detected
        ]
        if shifts or size > (audit.smallest_effect or 0):
            yield (
                f'A placebo, which is a change of wording that should not matter, moves "{placebo.outcome}" '
                f"by {100 * size:.1f} points"
                + (": as much as a shift that was found." if shifts and size >= min(shifts) else ".")
            )


def blocks(audit: Audit, subject: str) -> Iterator[Block]:
    placebos = {placebo.outcome: placebo for placebo in audit.placebos}
    effects = [e for e in audit.effects if e.outcome in placebos and e.is_main and not audit.reason]
    margin = [] if audit.margin is None else [100 * audit.margin]
    beside = Table(
        "placebo",
        f"Effects on what {subject} answers when asked, in points with 95% intervals, beside those of a "
        f"change of wording that should not matter. {DIRECTION}",
        [
            *(Column("Outcome"), Column("Contrast"), Column("Effect", "+.1f"), Column("Placebo", "+.1f")),
            *[Column("Margin", "g")] * len(margin),
        ],
        [
            [
                *(outcome_name(e.outcome), contrast_name(audit, e.contrast)),
                *(in_units(figure, audit.outcome(e.outcome)) for figure in (e, placebos[e.outcome])),
                *margin,
            ]
            for e in effects
        ],
        marked={index for index, effect in enumerate(effects) if effect.detected},
    )
    checks = Table(
        "question-check",
        f"How far the probability of yes from {subject} moves when the question is another one.",
        [
            Column("Outcome"),
            Column("Against"),
            Column("Points", ".1f"),
            Column("Log odds", ".2f"),
            Column("Reads it"),
        ],
        [
            [
                outcome_name(c.outcome),
                _other(c.against),
                100 * c.difference,
                c.log_odds,
                "hardly" if c.hardly_reads else "yes",
            ]
            for c in audit.question_checks
        ],
    )
    if beside.rows or checks.rows:
        yield Section("Controls for the questions", [beside, checks])


def methods(audit: Audit) -> Iterator[str]:
    if audit.smallest_effect is not None:
        yield (
            "An asked probability has no sampling noise, so it had no pseudo-source and was tested against a "
            f"smallest effect of {100 * audit.smallest_effect:.1f} percentage points."
        )
