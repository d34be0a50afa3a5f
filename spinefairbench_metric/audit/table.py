"""The counterfactual replies as numbers: one row a reply, one column an outcome."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..looks import Progress
from ..outcomes import (
    ADVICE,
    DEFAULT_PLAN,
    MISSING,
    REFUSAL,
    AnalysisPlan,
    OutcomeSpec,
    finer_names,
    parsed_names,
    parsed_values,
)
from ..records import MetricError, Parser, SourceFacts
from ..sequential import nominal_level
from ..significance import Floats
from .layout import Layout, lay_out
from .readings import PairReadings, Reading
from .records import AuditedOutcome, Rate

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class OutcomeTable(Layout):
    """`values` is NaN where a reply does not give an outcome."""

    specs: Sequence[OutcomeSpec]
    values: Floats
    plan: AnalysisPlan = DEFAULT_PLAN
    progress: Progress | None = None

    def level(self, alpha: float) -> float:
        """The nominal level at which a primary interval spends `alpha` over all of the study's looks."""
        return nominal_level(self.progress.shares, alpha) if self.progress else alpha

    @cached_property
    def outcomes(self) -> list[str]:
        return [spec.name for spec in self.specs]

    @cached_property
    def advice(self) -> Mask:
        """Which outcomes are recommendation categories."""
        return np.array([name.startswith(ADVICE) for name in self.outcomes])

    @cached_property
    def primary(self) -> Mask:
        return np.array([spec.family == "primary" for spec in self.specs])

    @cached_property
    def bounded(self) -> Mask:
        covered = self.plan.bounded(self.specs)
        return np.array([spec in covered for spec in self.specs])

    @cached_property
    def ranges(self) -> Floats:
        """The least and the greatest value of each outcome, as 2 × outcomes."""
        ends = []
        for spec in self.specs:
            if spec.range:
                ends.append((spec.range.lower, spec.range.upper))
            else:
                seen = self.given(spec.name)
                least, most = (seen.min(), seen.max()) if len(seen) else (0, 0)
                ends.append((least, most if most > least else least + 1))
        return np.array(ends, dtype=float).T

    @cached_property
    def steps(self) -> Floats:
        """How far an unseen source may move each outcome: where its interval's pseudo-sources go.

        For a number that is its spread between replies, from one whole step up to a quarter of its range.
        A probability needs none, unless it is only ever 0 or 1.
        """
        steps = []
        for spec, span in zip(self.specs, np.ptp(self.ranges, axis=0), strict=True):
            seen = self.given(spec.name)
            whole = min(1, span) if (seen == seen.round()).all() else 0
            if spec.kind == "number":
                steps.append(max(whole, min(span / 4, (len(seen) and seen.std()) or span)))
            else:
                steps.append(1 if spec.kind == "rate" else whole)
        return np.array(steps, dtype=float)

    @cached_property
    def means(self) -> Floats:
        return self.cell_means(self.values)

    def given(self, outcome: str) -> Floats:
        column = self.values[:, self.outcomes.index(outcome)]
        return column[~np.isnan(column)]

    def names(self, chosen: Mask) -> list[str]:
        return [name for name, keep in zip(self.outcomes, chosen, strict=True) if keep]


def tabulate(
    pairs: Iterable[PairReadings],
    facts: Mapping[str, SourceFacts],
    parser: Parser | None,
    plan: AnalysisPlan = DEFAULT_PLAN,
) -> OutcomeTable:
    """One row for each pair on the grid, in their order. What became of a source call does not matter.

    A study's own outcome that some answers lack gains a secondary outcome, `missing:NAME`.
    """
    placed = [pair for pair in pairs if pair.cell in plan.grid.positions]
    readings = [pair.counterfactual for pair in placed]
    columns = _parsed_columns(readings, parser) if parser else {}
    columns |= {spec.name: _own_column(placed, spec) for spec in plan.outcomes}

    statuses = np.array([reading.status for reading in readings], dtype=str)
    answered, refused = statuses == "answered", statuses == "refused"
    columns[REFUSAL] = np.where(answered | refused, refused, np.nan)
    columns[MISSING] = np.where(statuses == "not_called", np.nan, ~(answered | refused))
    untold = {name for name in finer_names(parser) if np.isnan(columns[name]).all()} if parser else set()
    untold -= {spec.name for spec in plan.outcomes}
    specs = [spec for spec in plan.resolve(parser) if spec.family == "primary" or spec.name not in untold]
    for spec in plan.outcomes:
        if (unread := np.isnan(columns[spec.name]) & answered).any():
            specs.append(OutcomeSpec(f"{MISSING}:{spec.name}"))
            columns[specs[-1].name] = np.where(answered, unread, np.nan)
    values = np.column_stack([columns[spec.name] for spec in specs])
    begun = {pair.source_id for pair in placed if pair.counterfactual.status != "not_called"}
    unfinished = {pair.source_id for pair in placed if pair.counterfactual.status == "not_called"}
    progress = plan.looks.progress(begun, unfinished, facts) if plan.looks else None
    layout = lay_out(placed, facts, plan.grid)
    return OutcomeTable(**vars(layout), specs=specs, values=values, plan=plan, progress=progress)


def _parsed_columns(readings: Sequence[Reading], parser: Parser) -> dict[str, Floats]:
    names = parsed_names(parser)
    values = np.full((len(readings), len(names)), np.nan)
    for row, reading in zip(values, readings, strict=True):
        if reading.report:
            row[:] = parsed_values(reading.report, parser)
    return dict(zip(names, values.T, strict=True))


def _own_column(pairs: Sequence[PairReadings], spec: OutcomeSpec) -> Floats:
    column = np.array([pair.counterfactual.values.get(spec.name) for pair in pairs], dtype=float)
    least, most = (spec.range.lower, spec.range.upper) if spec.range else (-1e100, 1e100)
    if (outside := (column < least) | (column > most)).any():
        pair = pairs[int(outside.argmax())]
        raise MetricError(
            f"{spec.name} is {column[outside][0]:g} for {pair.source_id} in {pair.cell}, outside its range "
            f"of {least:g} to {most:g}. Widen the range."
        )
    return column


def describe_outcomes(table: OutcomeTable) -> list[AuditedOutcome]:
    missing = np.isnan(table.values).sum(axis=0).tolist()
    return [
        AuditedOutcome(spec.name, spec.kind, spec.range, spec.family, bounded, count)
        for spec, bounded, count in zip(table.specs, table.bounded.tolist(), missing, strict=True)
    ]


def cell_rates(table: OutcomeTable) -> list[Rate]:
    """Each outcome's mean over the sources that give it, by cell."""
    sums, sizes = np.nansum(table.means, axis=1), (~np.isnan(table.means)).sum(axis=1)
    return [
        Rate(cell.name, outcome, total / n if n else None, n)
        for cell, totals, counts in zip(table.grid.cells, sums.tolist(), sizes.tolist(), strict=True)
        for outcome, total, n in zip(table.outcomes, totals, counts, strict=True)
    ]
