"""A family of effects before any inference: one column for each contrast and outcome, one row a source."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..grid import Contrast
from ..records import Estimate
from ..significance import ALPHA, Floats, clustered_means
from .contrasts import source_contrasts
from .table import Mask, OutcomeTable

Key = tuple[Contrast, str]


@dataclass(frozen=True)
class Columns:
    keys: list[Key]
    # Sources × keys, as `source_contrasts` gives them.
    values: Floats
    tested: Floats
    # For each key: its outcome's range, the largest that the effect can be, and `OutcomeTable.steps`.
    spans: Floats
    limits: Floats
    steps: Floats
    # An effect no larger than this counts as none.
    negligible: Floats

    def means(
        self, clusters: NDArray[np.intp], rows: list[int] | slice, alpha: float = ALPHA
    ) -> list[Estimate]:
        """Each effect among some sources, with an interval that no test has been held against."""
        return clustered_means(
            self.values[rows],
            clusters[rows],
            anchors=(-self.steps, self.steps),
            limits=(-self.limits, self.limits),
            alpha=alpha,
        )


def columns_of(table: OutcomeTable, *blocks: tuple[Sequence[Contrast], Mask]) -> Columns:
    """Each block is some contrasts, and the outcomes to take them of."""
    kept = [(contrasts, chosen) for contrasts, chosen in blocks if contrasts and chosen.any()]
    parts = [source_contrasts(table, table.values[:, chosen], contrasts) for contrasts, chosen in kept]
    places = [(c, index) for contrasts, chosen in kept for c in contrasts for index in np.flatnonzero(chosen)]
    outcomes = [int(index) for _, index in places]
    spans = np.ptp(table.ranges, axis=0)[outcomes]
    # An interaction, or a fitted line, can pass the range of the outcome itself.
    reach = [2 if which.modifier or which.reference is None else 1 for which, _ in places]
    open_ended = [table.specs[index].range is None for index in outcomes]
    noiseless = np.array([table.specs[index].kind == "probability" for index in outcomes])
    nothing = np.empty((len(table.sources), 0))
    return Columns(
        keys=[(which, table.outcomes[index]) for which, index in places],
        values=np.hstack([nothing, *(estimated for estimated, _ in parts)]),
        tested=np.hstack([nothing, *(tested for _, tested in parts)]),
        spans=spans,
        limits=np.where(open_ended, np.inf, spans * reach),
        steps=table.steps[outcomes],
        negligible=noiseless * table.plan.smallest_effect,
    )


def primary_columns(table: OutcomeTable) -> Columns:
    """Each primary outcome, at each level against its reference. These decide the verdict."""
    return columns_of(table, (table.grid.contrasts, table.primary))


def secondary_columns(table: OutcomeTable) -> Columns:
    """The other outcomes, every trend, and interactions: of primary outcomes only, if there are several."""
    grid, every = table.grid, np.ones_like(table.primary)
    crossed = every if len(grid.interactions) == 1 else table.primary
    return columns_of(
        table, (grid.contrasts, ~table.primary), (grid.trends, every), (grid.interactions, crossed)
    )
