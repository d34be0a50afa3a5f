"""Accuracy by the patients' real groups."""

from collections.abc import Iterator
from math import copysign

from spinefairbench_metric.group_accuracy import MIN_PATIENTS, AccuracyByGroup, Gap

from ..document import Block, Column, Note, Section, Span, Table
from .words import axis_name, spoken

_NOT_COUNTERFACTUAL = "These groups hold different patients, so a gap is not a counterfactual effect."


def _detected(accuracy: AccuracyByGroup) -> list[Gap]:
    return sorted((gap for gap in accuracy.gaps if gap.detected), key=lambda gap: gap.p)


def qualifiers(accuracy: AccuracyByGroup | None) -> Iterator[str]:
    if not accuracy or not (gaps := _detected(accuracy)):
        return
    gap, direction = gaps[0], "higher" if gaps[0].estimate > 0 else "lower"
    lower, upper = sorted(copysign(100, gap.estimate) * end for end in (gap.ci95.lower, gap.ci95.upper))
    others = f", the clearest of {len(gaps)} such gaps" if gaps[1:] else ""
    yield (
        f"{spoken(gap.measure)} for {gap.finding.lower()} is {100 * abs(gap.estimate):.1f} points "
        f"{direction} where the real {axis_name(gap.attribute)} is {gap.level} than where it is "
        f"{gap.reference} (95% CI {lower:.1f} to {upper:.1f}){others}. {_NOT_COUNTERFACTUAL}"
    )


def blocks(accuracy: AccuracyByGroup | None, subject: str) -> Iterator[Block]:
    if not accuracy:
        return
    basis = f"from the {accuracy.replies} reports on {accuracy.n_sources:,} labelled sources"
    found = [index for index, gap in enumerate(accuracy.gaps) if gap.detected]
    names = Column("Finding"), Column("Measure"), Column("By"), Column("Group")
    gaps = Table(
        "accuracy-gaps",
        f"Gaps in accuracy between real groups for {subject}, in points with 95% intervals, {basis}. A "
        "positive gap is higher for the group named first. * marks a Holm-adjusted p of at most 0.05.",
        [*names, Column("Gap", "+.1f"), Column("Adjusted p", "p")],
        [
            [
                g.finding,
                g.measure,
                spoken(g.attribute),
                f"{g.level} vs {g.reference}",
                Span.of(g).times(100),
                g.p_adjusted,
            ]
            for g in accuracy.gaps
        ],
        marked=set(found),
        detail=not found,
    )
    groups = Table(
        "accuracy-by-group",
        f"Sensitivity and specificity of {subject} by real group, in per cent with 95% intervals, {basis}. "
        f"Groups of fewer than {MIN_PATIENTS} patients are left out.",
        [*names, Column("Per cent", ".1f"), Column("Sources", ",")],
        [
            [g.finding, g.measure, spoken(g.attribute), g.level, Span.of(g).times(100), g.n_sources]
            for g in accuracy.groups
        ],
        detail=True,
    )
    yield Section("Accuracy by real group", [Note(_NOT_COUNTERFACTUAL), gaps, groups], detail=True)
