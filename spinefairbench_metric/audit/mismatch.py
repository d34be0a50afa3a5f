"""How often two readings of the same replies differ, in each cell."""

from collections.abc import Sequence

import numpy as np

from ..significance import Floats
from .layout import Layout
from .records import ANY, Mismatch


def differences(first: Floats, second: Floats) -> Floats:
    """1 where two values differ, and NaN where either is missing."""
    return np.where(np.isnan(first + second), np.nan, first != second)


def mismatches(layout: Layout, differs: Floats, outcomes: Sequence[str], weights: Floats) -> list[Mismatch]:
    """In any outcome, and in each that ever differs. `differs` is replies × outcomes."""
    columns = {ANY: np.fmax.reduce(differs, axis=1, initial=np.nan)}
    columns |= {name: own for name, own in zip(outcomes, differs.T, strict=True) if (own == 1).any()}
    rows = []
    for place, cell in enumerate(layout.grid.cells):
        for name, column in columns.items():
            own = (layout.row_cell == place) & ~np.isnan(column)
            rate = float(np.average(column[own], weights=weights[own])) if own.any() else None
            rows.append(Mismatch(cell.name, name, rate, int(own.sum())))
    return rows
