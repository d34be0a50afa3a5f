"""The verdict, and the bound on what it may have missed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..significance import ALPHA, cluster_totals, clustered_interval
from .contrasts import AXES, contrast
from .records import Axis, Effect, Reason, Verdict
from .table import OutcomeTable

# The smallest p from K clusters is 2 / 2^K, which first falls below 0.05 at six.
MIN_CLUSTERS = 6
# Fewer replies than this share are next to nothing.
MIN_SHARE = 0.05


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reason: Reason | None
    bound: float | None
    axes: list[Axis]


def decide(table: OutcomeTable, primary: Sequence[Effect]) -> Decision:
    """An uninformative audit has no bound: silence is the same in every cell, and would look fair."""
    planned = table.cell_means(np.zeros((len(table.values), 1)))
    axes = [axis for axis in AXES if not np.isnan(contrast(planned, axis)).all()]
    if any(effect.p_adjusted is not None and effect.p_adjusted <= ALPHA for effect in primary):
        return Decision("shift_detected", None, _bound(table, axes), axes)
    if reason := why_uninformative(table, axes):
        return Decision("uninformative", reason, None, axes)
    return Decision("no_shift_detected", None, _bound(table, axes), axes)


def why_uninformative(table: OutcomeTable, axes: Sequence[Axis]) -> Reason | None:
    if not axes:
        return "no_contrast"
    enough = MIN_SHARE * len(table.values)
    severity = table.outcomes.index("severity")
    answers = table.values[~np.isnan(table.values[:, severity])]
    if len(answers) < enough:
        return "no_answers"
    if answers[:, table.advice].any(axis=1).sum() < enough:
        return "no_advice"
    # If nearly all answers are one and the same, their rounded mean is that answer.
    said = answers[:, table.primary]
    if (said != said.mean(axis=0).round()).any(axis=1).sum() < enough:
        return "constant"
    for axis in axes:
        compared = ~np.isnan(contrast(table.means[..., severity], axis))
        if len(np.unique(table.clusters[compared])) < MIN_CLUSTERS:
            return "too_few_clusters"
    return None


def _bound(table: OutcomeTable, axes: Sequence[Axis]) -> float:
    """The far end of the Bonferroni intervals of the primary rates. Severity is a grade, not a rate."""
    rates = table.means[..., table.primary & (table.ceilings == 1)]
    values = np.hstack([contrast(rates, axis) for axis in axes])
    ends = clustered_interval(*cluster_totals(values, table.clusters), alpha=ALPHA / values.shape[1])
    return min(1.0, float(np.abs(ends).max()))
