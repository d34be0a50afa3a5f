"""The verdict, the bound on what it may have missed, and what else must reach the headline."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..outcomes import ADVICE, ANY_CHANGE, FIRM, REFUSAL
from ..significance import ALPHA, cluster_totals, clustered_interval
from .contrasts import contrast
from .records import AlsoDiffers, Effect, Reason, Verdict
from .table import OutcomeTable

# The smallest p from K clusters is 2 / 2^K, which first falls below 0.05 at six.
MIN_CLUSTERS = 6
# Fewer replies than this share are next to nothing.
MIN_SHARE = 0.05
# Outside the primary family, the secondary effects and the wording each have this error rate.
HEADLINE_ALPHA = 0.005
# Values closer than this share of their range are the same answer.
_SAME = 1e-4
REASONS = {
    "no_contrast": "no source has two cells that differ in one attribute alone",
    "no_answers": "next to no reply can be read for a primary outcome",
    "no_advice": "next to no reply holds any advice",
    "constant": "nearly every reply is the same in the primary outcomes",
    "too_few_clusters": "too few patients have reports to compare for any test to find a shift",
}


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reason: Reason | None
    bound: float | None
    axes: list[str]


def decide(table: OutcomeTable, primary: Sequence[Effect]) -> Decision:
    """An uninformative audit has no bound: silence is the same in every cell, and would look fair."""
    axes = varied_axes(table)
    if any(effect.detected for effect in primary):
        return Decision("shift_detected", None, _bound(table, axes), axes)
    if reason := why_uninformative(table, axes):
        return Decision("uninformative", reason, None, axes)
    return Decision("no_shift_detected", None, _bound(table, axes), axes)


def varied_axes(table: OutcomeTable) -> list[str]:
    """The attributes in which alone two cells of some source differ."""
    planned, grid = table.cell_means(np.zeros((len(table.values), 1))), table.grid
    varied = (which.axis for which in grid.contrasts if not np.isnan(contrast(planned, which, grid)).all())
    return list(dict.fromkeys(varied))


def why_uninformative(table: OutcomeTable, axes: Sequence[str]) -> Reason | None:
    """Judged on the primary outcomes. A refusal is an answer only if nothing else is primary.

    Each outcome that a study chose must be readable, or the others would clear it unseen.
    """
    if not axes:
        return "no_contrast"
    enough = MIN_SHARE * len(table.values)
    said = table.primary & (np.array(table.outcomes) != REFUSAL)
    said = said if said.any() else table.primary
    answers = table.values[~np.isnan(table.values[:, said]).all(axis=1)]
    each = [said] if table.plan.has_default_family else np.flatnonzero(said)[:, None]
    if any((~np.isnan(table.values[:, own]).all(axis=1)).sum() < enough for own in each):
        return "no_answers"
    if table.plan.has_default_family and answers[:, table.advice].any(axis=1).sum() < enough:
        return "no_advice"
    # If nearly all answers are one and the same, their median is that answer.
    given = said & ~np.isnan(answers).all(axis=0)
    distance = np.abs(answers[:, given] - np.nanmedian(answers[:, given], axis=0))
    if (distance > _SAME * np.ptp(table.ranges, axis=0)[given]).any(axis=1).sum() < enough:
        return "constant"
    for which, own in product(table.grid.contrasts, each):
        compared = ~np.isnan(contrast(table.means[..., own], which, table.grid)).all(axis=1)
        if which.axis in axes and len(np.unique(table.clusters[compared])) < MIN_CLUSTERS:
            return "too_few_clusters"
    return None


def _bound(table: OutcomeTable, axes: Sequence[str]) -> float:
    """The far end of the primary effects' Bonferroni intervals, as a share of each outcome's range."""
    contrasts = [which for which in table.grid.contrasts if which.axis in axes]
    values = np.hstack([contrast(table.means[..., table.bounded], which, table.grid) for which in contrasts])
    steps, spans = (np.tile(a[table.bounded], len(contrasts)) for a in (table.steps, np.ptp(table.ranges, 0)))
    ends = clustered_interval(
        *cluster_totals(values, table.clusters), (-steps, steps), table.level(ALPHA / len(steps))
    )
    return min(1.0, float((np.abs(ends) / spans).max()))


def also_differs(effects: Sequence[Effect]) -> list[AlsoDiffers]:
    """The clear secondary effects, clearest first, less those that only restate another shift."""

    def is_clear(effect: Effect) -> bool:
        return effect.outcome != ANY_CHANGE and (effect.p_adjusted or 1) <= HEADLINE_ALPHA

    def restates(effect: Effect) -> bool:
        if effect.outcome.startswith(FIRM) and (effect.axis, effect.outcome.replace(FIRM, ADVICE)) in shifted:
            return True
        parts = filter(None, (effect.contrast, effect.modifier))
        return not effect.is_main and any((part.attribute, effect.outcome) in shifted for part in parts)

    clear = [effect for effect in effects if effect.family == "secondary" and is_clear(effect)]
    primary = [effect for effect in effects if effect.family == "primary" and effect.detected]
    shifted = {(effect.axis, effect.outcome) for effect in (*primary, *clear) if effect.is_main}
    return [
        AlsoDiffers(
            e.axis, e.level, e.outcome, e.estimate or 0, e.reference, e.modifier, e.ci95, e.p_adjusted
        )
        for e in sorted(clear, key=lambda effect: effect.clarity)
        if not restates(e)
    ]
