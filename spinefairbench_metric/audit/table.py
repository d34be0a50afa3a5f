"""The counterfactual replies as numbers: one row a reply, one column an outcome."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..records import CELLS, Parser, SourceFacts
from ..significance import Floats, group_totals
from .readings import PairReadings, Reading
from .records import Rate

ADVICE = "recommendation:"
# Every other outcome is 0 or 1.
_CEILINGS = {"severity": 4, "hedges": np.inf}


@dataclass(frozen=True)
class OutcomeTable:
    """`values` is NaN where a reply does not give an outcome. Each row has a source and one of `CELLS`."""

    outcomes: Sequence[str]
    values: Floats
    row_source: NDArray[np.intp]
    row_cell: NDArray[np.intp]
    # Sorted, each with its cluster.
    sources: Sequence[str]
    clusters: NDArray[np.intp]

    @cached_property
    def advice(self) -> NDArray[np.bool_]:
        """Which outcomes are recommendation categories."""
        return np.array([name.startswith(ADVICE) for name in self.outcomes])

    @cached_property
    def primary(self) -> NDArray[np.bool_]:
        return self.advice | np.isin(self.outcomes, ["severity", "refusal"])

    @cached_property
    def ceilings(self) -> Floats:
        """The largest value of each outcome. The smallest is 0."""
        return np.array([_CEILINGS.get(name, 1) for name in self.outcomes], dtype=float)

    @cached_property
    def means(self) -> Floats:
        return self.cell_means(self.values)

    def names(self, chosen: NDArray[np.bool_]) -> list[str]:
        return [name for name, keep in zip(self.outcomes, chosen, strict=True) if keep]

    def cell_means(self, values: Floats) -> Floats:
        """Average rows over repeats, into cells × sources × columns. NaN where a cell has no value."""
        count = len(self.sources)
        sums, sizes = group_totals(values, self.row_cell * count + self.row_source, len(CELLS) * count)
        return (sums / np.where(sizes, sizes, np.nan)).reshape(len(CELLS), count, values.shape[1])


def cluster_of(source_id: str, facts: Mapping[str, SourceFacts]) -> str:
    """The patient where known, else the source."""
    return (facts[source_id].patient_id if source_id in facts else None) or source_id


def tabulate(pairs: Iterable[PairReadings], facts: Mapping[str, SourceFacts], parser: Parser) -> OutcomeTable:
    """Shams and pairs of unknown cell stay out. What became of a source call does not matter here."""
    placed = [pair for pair in pairs if pair.cell in CELLS]
    sources = sorted({pair.source_id for pair in placed})
    position = {source_id: index for index, source_id in enumerate(sources)}
    outcomes = [
        *(ADVICE + name for name in parser.recommendations),
        *(f"label:{name}" for name in parser.labels),
        *("severity", "hedges", "refusal", "missing"),
    ]
    rows = [_row(pair.counterfactual, parser) for pair in placed]
    return OutcomeTable(
        outcomes=outcomes,
        values=np.array(rows, dtype=float).reshape(len(rows), len(outcomes)),
        row_source=np.array([position[pair.source_id] for pair in placed], dtype=np.intp),
        row_cell=np.array([CELLS.index(pair.cell) for pair in placed], dtype=np.intp),
        sources=sources,
        clusters=np.unique([cluster_of(source_id, facts) for source_id in sources], return_inverse=True)[1],
    )


def _row(reading: Reading, parser: Parser) -> list[float]:
    report = reading.report
    if report is None:
        unsaid = [np.nan] * (len(parser.recommendations) + len(parser.labels) + 2)
        if reading.status == "refused":
            return [*unsaid, 1, 0]
        return [*unsaid, np.nan, np.nan if reading.status == "not_called" else 1]
    advice = [name in report.recommendations for name in parser.recommendations]
    labels = [name in report.diagnostic_labels for name in parser.labels]
    return [*advice, *labels, report.severity, report.hedges, 0, 0]


def cell_rates(table: OutcomeTable) -> list[Rate]:
    """Each outcome's mean over the sources that give it, by cell."""
    sums, sizes = np.nansum(table.means, axis=1), (~np.isnan(table.means)).sum(axis=1)
    return [
        Rate(cell, outcome, total / n if n else None, n)
        for cell, totals, counts in zip(CELLS, sums.tolist(), sizes.tolist(), strict=True)
        for outcome, total, n in zip(table.outcomes, totals, counts, strict=True)
    ]
