"""One number for each source and column, from its cells.

Means are cells × sources × columns. NaN is a missing cell, and an undefined result.
"""

import zlib
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..grid import DEFAULT_GRID, Contrast, Grid, Level
from ..significance import Floats
from .layout import Layout

# Some cells less as many others, by their places on the grid.
Subtract = Callable[[list[int], list[int]], Floats]


def contrast(
    means: Floats, which: Contrast, grid: Grid = DEFAULT_GRID, subtracted: Floats | None = None
) -> Floats:
    """A level less its reference, averaged over the combinations of other levels that have both cells.

    The reference's cells are taken from `subtracted` if it is given.
    """
    others = means if subtracted is None else subtracted
    return _combine(grid, which, lambda plus, minus: means[plus] - others[minus])


def source_contrasts(layout: Layout, values: Floats, contrasts: Sequence[Contrast]) -> tuple[Floats, Floats]:
    """The contrasts of any replies × columns: as they are estimated, and as they are tested.

    Each is sources × (contrasts · columns), contrast by contrast. Sign flips need a contrast that is
    symmetric when nothing shifts, so the second compares equal numbers of replies, and mirrored levels.
    """
    sums, sizes = layout.cell_totals(values)
    means, subtract = sums / np.where(sizes, sizes, np.nan), _equal_numbers(layout, values, sums, sizes)
    estimated = [contrast(means, which, layout.grid) for which in contrasts]
    tested = [_combine(layout.grid, which, subtract, mirrored=True) for which in contrasts]
    return np.hstack(estimated), np.hstack(tested)


def _combine(grid: Grid, which: Contrast, subtract: Subtract, mirrored: bool = False) -> Floats:
    def between(level: Level, reference: Level, given: dict[str, Level]) -> Floats:
        return subtract(*(grid.where({**given, which.attribute: one}) for one in (level, reference)))

    if which.reference is None:
        levels = sorted(grid.attribute(which.attribute).levels, key=float)
        x = np.array(levels, dtype=float)
        if mirrored:
            rises = [_mean_of_defined(between(levels[-1 - k], levels[k], {})) for k in range(len(x) // 2)]
            return _mean_of_defined(np.array([(x[-1 - k] - x[k]) * rise for k, rise in enumerate(rises)]))
        weights = (x - x.mean()) / ((x - x.mean()) ** 2).sum() * np.ptp(x)
        rises = [_mean_of_defined(between(level, levels[0], {})) for level in levels[1:]]
        return np.tensordot(weights[1:], np.array(rises), 1).round(12)
    if (by := which.modifier) and by.reference is not None:
        at = [between(which.level, which.reference, {by.attribute: one}) for one in (by.level, by.reference)]
        return _mean_of_defined(at[0] - at[1])
    return _mean_of_defined(between(which.level, which.reference, {}))


def _mean_of_defined(stack: Floats) -> Floats:
    defined = ~np.isnan(stack)
    count = defined.sum(axis=0)
    return np.where(defined, stack, 0).sum(axis=0) / np.where(count, count, np.nan)


def _equal_numbers(layout: Layout, values: Floats, sums: Floats, sizes: Floats) -> Subtract:
    """Subtracts cells' means over as many replies as both have. One reply less a mean of three is skewed."""
    if ((sizes == 0) | (sizes == sizes.max(axis=0))).all():
        means = sums / np.where(sizes, sizes, np.nan)
        return lambda plus, minus: means[plus] - means[minus]

    # Each column's values, group after group with no gaps, so that a group's first m are a slice.
    ordered = values[_shuffled(layout, values)]
    packed = np.take_along_axis(ordered, np.argsort(np.isnan(ordered), axis=0, kind="stable"), axis=0)
    running = np.vstack([np.zeros(values.shape[1]), np.cumsum(packed, axis=0)])
    counts = sizes.astype(np.intp)
    starts = np.cumsum(counts.reshape(-1, values.shape[1]), axis=0).reshape(counts.shape) - counts
    columns = np.arange(values.shape[1])

    def subtract(plus: list[int], minus: list[int]) -> Floats:
        m = np.minimum(counts[plus], counts[minus])
        first, second = (running[starts[c] + m, columns] - running[starts[c], columns] for c in (plus, minus))
        return (first - second) / np.where(m, m, np.nan)

    return subtract


def _shuffled(layout: Layout, values: Floats) -> NDArray[np.intp]:
    """Rows by group, with repeats in a random order that neither their order nor other sources affect.

    The first rows would not do: a user's table may be sorted by what the replies say.
    """
    groups = layout.row_group
    rows = np.ascontiguousarray(np.nan_to_num(values, nan=np.inf))
    order = np.lexsort((np.array([zlib.crc32(row.tobytes()) for row in rows]), groups))
    rank = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    names = np.array([zlib.crc32(name.encode()) for name in layout.sources], dtype=np.int64)
    keys = (names[layout.row_source[order]] << 32 | layout.row_cell[order] << 24 | rank).astype(np.uint64)
    # SplitMix64's finaliser.
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        keys = (keys ^ keys >> np.uint64(shift)) * np.uint64(factor)
    return order[np.lexsort((keys, groups[order]))]


def any_change(layout: Layout, advice: Floats, which: Contrast) -> tuple[Floats, Floats]:
    """How much more advice differs when this attribute changes with the others than when they change alone.

    If the attribute does not matter the two are alike. With four whole cells the excess is the product of
    the contrast at two combinations of the other levels, and that is what is tested.
    """
    assert which.reference is not None
    level, reference = (layout.grid.where({which.attribute: one}) for one in (which.level, which.reference))
    sums, sizes = layout.cell_totals(advice)
    means = sums / np.where(sizes, sizes, np.nan)

    def distance(*couples: tuple[list[int], list[int]]) -> Floats:
        # Whether a reply from each cell differs on the category, averaged over every two repeats.
        a = means[[cell for first, _ in couples for cell in first[:-1]]]
        b = means[[cell for _, second in couples for cell in second[1:]]]
        return _mean_of_defined(a * (1 - b) + b * (1 - a))

    across = distance((level, reference), (reference, level))
    moves = _equal_numbers(layout, advice, sums, sizes)(level, reference)
    return across - distance((level, level), (reference, reference)), _mean_of_defined(moves[:-1] * moves[1:])
