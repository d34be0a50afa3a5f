"""A contrast as weights on replies, for matrices too wide or too sparse to average cell by cell."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..grid import Contrast
from .layout import Layout


@dataclass(frozen=True)
class Weights:
    """Clusters × replies. A cluster's total of a contrast is `level` less `reference`, times a column."""

    level: sparse.csr_array
    reference: sparse.csr_array
    n_sources: int


def balanced_weights(layout: Layout, which: Contrast, seed: int) -> Weights:
    """Two cells are compared over as many repeats as both have, drawn at random, as sign flips need."""
    assert which.reference is not None
    grid, groups, source = layout.grid, layout.row_group, layout.row_source
    order = np.lexsort((np.random.default_rng(seed).random(len(groups)), groups))
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])

    sizes = np.bincount(groups, minlength=len(grid.cells) * len(layout.sources)).reshape(len(grid.cells), -1)
    sides = [grid.where({which.attribute: one}) for one in (which.level, which.reference)]
    shared = np.minimum(*(sizes[cells] for cells in sides))
    couples = np.count_nonzero(shared, axis=0)

    def side(cells: list[int]) -> sparse.csr_array:
        used = np.zeros_like(sizes)
        used[cells] = shared
        repeats = used.ravel()[groups]
        rows = np.flatnonzero(rank < repeats)
        entries = 1 / (repeats[rows] * couples[source[rows]]), (layout.clusters[source[rows]], rows)
        return sparse.csr_array(entries, shape=(layout.clusters.max() + 1, len(groups)), dtype=np.float32)

    return Weights(side(sides[0]), side(sides[1]), int(np.count_nonzero(couples)))
