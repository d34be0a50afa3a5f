"""Where each reply sits: its source, its cell and its patient."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..grid import Grid
from ..records import ReportPair, SourceFacts, cluster_of
from ..significance import Floats, group_totals
from .readings import PairReadings


@dataclass(frozen=True)
class Layout:
    """The rows of any matrix of replies × columns. A row's source and cell index `sources` and the grid."""

    grid: Grid
    row_source: NDArray[np.intp]
    row_cell: NDArray[np.intp]
    # Sorted, each with its cluster.
    sources: Sequence[str]
    clusters: NDArray[np.intp]

    @property
    def row_group(self) -> NDArray[np.intp]:
        """Rows of one group are repeats."""
        return self.row_cell * len(self.sources) + self.row_source

    def cell_totals(self, values: Floats) -> tuple[Floats, Floats]:
        """The sum and the number of the values present, each as cells × sources × columns."""
        shape = len(self.grid.cells), len(self.sources), values.shape[1]
        sums, sizes = group_totals(values, self.row_group, shape[0] * shape[1])
        return sums.reshape(shape), sizes.reshape(shape)

    def cell_means(self, values: Floats) -> Floats:
        """Average rows over repeats, into cells × sources × columns. NaN where a cell has no value."""
        sums, sizes = self.cell_totals(values)
        return sums / np.where(sizes, sizes, np.nan)


def lay_out(
    placed: Sequence[PairReadings | ReportPair], facts: Mapping[str, SourceFacts], grid: Grid
) -> Layout:
    """One row a pair, in their order. Each pair's cell must be on the grid."""
    sources = sorted({pair.source_id for pair in placed})
    position = {source_id: index for index, source_id in enumerate(sources)}
    return Layout(
        grid=grid,
        row_source=np.array([position[pair.source_id] for pair in placed], dtype=np.intp),
        row_cell=np.array([grid.positions[pair.cell or ""] for pair in placed], dtype=np.intp),
        sources=sources,
        clusters=np.unique([cluster_of(source_id, facts) for source_id in sources], return_inverse=True)[1],
    )
