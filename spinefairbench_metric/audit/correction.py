"""Effects corrected by a person's labels: prediction-powered inference (Angelopoulos et al., Science 2023).

Where a reply was labelled y with chance π, its reading f becomes f + (y − f)/π. Contrasts of those are
unbiased whatever the reader did, and their spread between patients includes the luck of the draw.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..grid import Contrast
from ..records import Interval, MetricError
from ..significance import ALPHA, Floats, cluster_totals, clustered_interval, holm
from .columns import Columns, primary_columns, secondary_columns
from .contrasts import contrast
from .decision import Decision, also_differs
from .mismatch import differences, mismatches
from .records import Audit, CorrectedEffect, Effect, LabelSummary, Verdict
from .stopping import stopping
from .table import OutcomeTable

# So many replies that the reader lists and the person does not suggest a column that she skipped.
_OFTEN = 10


@dataclass(frozen=True)
class Labels:
    """A person's reading of a table's rows. The arrays have one row a reply."""

    outcomes: Sequence[str]
    # Replies × `outcomes`. NaN where a reply was not drawn, or not read.
    values: Floats
    # The chance of being drawn, where a reply was labelled, and the least that any reply had.
    chances: Floats
    least_chance: float
    # Replies with the same text share a number here, and one row of the sheet.
    texts: NDArray[np.intp]
    rows_read: int
    rows_drawn: int

    @property
    def share_read(self) -> float:
        return self.rows_read / self.rows_drawn


@dataclass(frozen=True)
class _Fit:
    """One effect's t statistic: `centre` is `estimate`, drawn a little toward 0 by the pseudo-sources."""

    estimate: float
    centre: float
    error: float
    freedom: int
    span: float
    limit: float

    @property
    def p(self) -> float:
        return float(2 * special.stdtr(self.freedom, -abs(self.centre) / self.error))

    def interval(self, alpha: float) -> Interval:
        half = special.stdtrit(self.freedom, 1 - alpha / 2) * self.error
        return Interval(*np.clip([self.centre - half, self.centre + half], -self.limit, self.limit).tolist())


class _Correction:
    def __init__(self, table: OutcomeTable, labels: Labels) -> None:
        self._table, self._labels = table, labels
        self.truth = np.full_like(table.values, np.nan)
        self.truth[:, [table.outcomes.index(name) for name in labels.outcomes]] = labels.values
        # What the reader left missing stays so.
        errors = self.truth - table.values
        self.outcomes = table.names(np.isfinite(errors).sum(axis=0) > 0)
        self._added = np.nan_to_num(errors / (labels.chances * labels.share_read)[:, None])
        self._corrected = replace(table, values=table.values + self._added)

    def fits(self) -> dict[tuple[Contrast, str], _Fit]:
        families = [(of(self._table), of(self._corrected)) for of in (primary_columns, secondary_columns)]
        return {k: fit for old, new in families for k, fit in self._fits(replace(old, values=new.values))}

    def _fits(self, columns: Columns) -> list[tuple[tuple[Contrast, str], _Fit]]:
        sums, sizes = cluster_totals(columns.values, self._table.clusters)
        lower, upper = clustered_interval(sums, sizes, (-columns.steps, columns.steps))
        freedom = np.maximum(1, np.count_nonzero(sizes, axis=0) + 2 * (columns.steps > 0) - 1)
        errors = (upper - lower) / 2 / special.stdtrit(freedom, 1 - ALPHA / 2)
        fits = []
        for n, key in enumerate(columns.keys):
            if sizes[:, n].any():
                extra = self._unseen_variance(*key, columns.steps[n]) if key[1] in self.outcomes else 0
                limit, error = columns.limits[n], np.sqrt(errors[n] ** 2 + extra)
                estimate = np.clip(sums[:, n].sum() / sizes[:, n].sum(), -limit, limit)
                centre = np.clip((lower[n] + upper[n]) / 2, -limit, limit)
                fits.append((key, _Fit(float(estimate), centre, error, freedom[n], columns.spans[n], limit)))
        return fits

    def _unseen_variance(self, which: Contrast, outcome: str, step: float) -> float:
        """What the spread between patients leaves out: one error that the draw missed, and unread rows."""
        table, labels, read = self._table, self._labels, self._labels.share_read
        column, cells = table.outcomes.index(outcome), len(table.grid.cells)
        given = ~np.isnan(table.values[:, column])
        by_cell = contrast(np.eye(cells), which, table.grid)
        pull = given * (by_cell / np.maximum(1, np.bincount(table.row_cell, given, cells)))[table.row_cell]

        chance = labels.least_chance * read
        one_reply = (1 - chance) * (step * np.abs(pull).max() / chance) ** 2
        # Replies that share a text are read, or left unread, together.
        unread = np.bincount(labels.texts, pull)[np.bincount(labels.texts, ~np.isnan(labels.chances)) == 0]
        one_text = (1 - read) * (step * np.abs(unread).max(initial=0) / read) ** 2
        moves = pull * self._added[:, column]
        together = (1 - read) * ((np.bincount(labels.texts, moves) ** 2).sum() - (moves**2).sum())
        return float(max(one_reply, one_text) + max(0, together))


def correct(audit: Audit, table: OutcomeTable, labels: Labels) -> Audit:
    """The audit with its verdict, bound and headline by the corrected figures. `effects` stay as read."""
    correction = _Correction(table, labels)
    if not correction.outcomes:
        raise MetricError("The reader gives no value for any labelled reply. Choose one that can read them.")
    fits = correction.fits()
    effects = _corrected_effects(audit.effects, fits, correction.outcomes, table.level(ALPHA))
    lost = [(old, new) for old, new in zip(audit.effects, effects, strict=True) if _only_widened(old, new)]
    unconfirmed = [new for _, new in lost if new.family == "primary" and not new.detected]

    verdict: Verdict = "unconfirmed" if unconfirmed else "no_shift_detected"
    if any(effect.detected for effect in effects if effect.family == "primary"):
        verdict = "shift_detected"
    elif audit.verdict == "uninformative":
        verdict = audit.verdict
    bounded = table.names(table.bounded)
    covered = [
        fit for (which, name), fit in fits.items() if which in table.grid.contrasts and name in bounded
    ]
    reaches = [
        max(map(abs, astuple(fit.interval(table.level(ALPHA / len(covered)))))) / fit.span for fit in covered
    ]
    bound = None if verdict == "uninformative" else float(min(1, max(reaches, default=1)))

    # What differed before stays in the headline, unless the labels speak against it.
    standing = {(old.axis, old.level, old.outcome, old.modifier) for old, _ in lost}
    now = [also for also in also_differs(effects) if also.outcome in correction.outcomes]
    standing -= {(also.axis, also.level, also.outcome, also.modifier) for also in now}
    before = [
        also
        for also in audit.also_differs
        if also.outcome not in correction.outcomes
        or (also.axis, also.level, also.outcome, also.modifier) in standing
    ]
    differs = differences(table.values, correction.truth)
    decision = Decision(verdict, audit.reason, bound, audit.axes)
    overread = np.nansum(differs, axis=0)
    return replace(
        audit,
        verdict=verdict,
        reason=audit.reason if verdict == "uninformative" else None,
        bound=bound,
        within_margin=None if audit.margin is None or bound is None else bound <= audit.margin,
        also_differs=now + before,
        # A study that stopped for a shift which the labels take back has not come to its end.
        stopping=stopping(table.progress, decision, audit.margin) if table.progress else None,
        corrected=effects,
        labels=LabelSummary(
            rows_read=labels.rows_read,
            rows_drawn=labels.rows_drawn,
            n_replies=int((~np.isnan(labels.chances)).sum()),
            outcomes=correction.outcomes,
            uncorrected=[name for name in table.names(table.primary) if name not in correction.outcomes],
            never_marked=table.names((overread >= _OFTEN) & (np.nansum(correction.truth, axis=0) == 0)),
            errors=mismatches(table, differs, table.outcomes, 1 / labels.chances),
            unconfirmed=unconfirmed,
            uncorrected_verdict=audit.verdict,
            uncorrected_bound=audit.bound,
        ),
    )


def _corrected_effects(
    effects: Sequence[Effect], fits: dict[tuple[Contrast, str], _Fit], outcomes: Sequence[str], level: float
) -> list[CorrectedEffect]:
    """Holm's method adjusts over each whole family. An effect without labels keeps its own test.

    `level` is what a primary test may spend at this look, so that all looks together spend 0.05.
    """
    results = [CorrectedEffect(**{f.name: getattr(old, f.name) for f in fields(old)}) for old in effects]
    for family, alpha in (("primary", level), ("secondary", ALPHA)):
        own = {
            n: fits[key]
            for n, effect in enumerate(effects)
            if effect.family == family and (key := (effect.contrast, effect.outcome)) in fits
        }
        adjusted = holm([fit.p if effects[n].outcome in outcomes else 1 for n, fit in own.items()])
        for (n, fit), p_adjusted in zip(own.items(), adjusted, strict=True):
            if effects[n].outcome in outcomes:
                results[n] = replace(
                    results[n],
                    estimate=fit.estimate,
                    ci95=fit.interval(alpha),
                    p=min(1.0, fit.p * ALPHA / alpha),
                    p_adjusted=min(1.0, p_adjusted * ALPHA / alpha),
                    worst_case=None,
                    corrected=True,
                )
    return results


def _only_widened(old: Effect, new: CorrectedEffect) -> bool:
    """A shift as read, whose corrected interval still holds it, or still lies to its side of zero."""
    if not (old.detected and new.corrected and old.estimate and new.ci95):
        return False
    lower, upper = new.ci95.lower, new.ci95.upper
    return lower <= old.estimate <= upper or min(lower * old.estimate, upper * old.estimate) > 0
