"""Directed effects: the mean of each contrast over sources, with its interval and its test."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..records import Interval
from ..significance import Floats, Mean, PValue, clustered_means, holm, sign_flip_test
from .contrasts import AXES, any_change, contrast, interaction
from .records import Axis, Effect, Family
from .table import OutcomeTable

Key = tuple[Axis, str]


def primary_contrasts(table: OutcomeTable) -> tuple[list[Key], Floats, Floats]:
    """The primary family: its keys, its contrasts as sources × keys, and the largest that each can be."""
    keys = [(axis, outcome) for axis in AXES for outcome in table.names(table.primary)]
    values = np.hstack([contrast(table.means[..., table.primary], axis) for axis in AXES])
    return keys, values, np.tile(table.ceilings[table.primary], len(AXES))


def primary_effects(table: OutcomeTable, iterations: int, seed: int) -> list[Effect]:
    """Recommendations, severity and refusal, on age and on sex. These decide the verdict."""
    keys, values, ceilings = primary_contrasts(table)
    means = clustered_means(values, table.clusters, limits=(-ceilings, ceilings))
    effects = _effects("primary", keys, means, sign_flip_test(values, table.clusters, iterations, seed))
    return [replace(e, worst_case=worst) for e, worst in zip(effects, _worst_cases(table), strict=True)]


def secondary_effects(table: OutcomeTable, iterations: int, seed: int) -> list[Effect]:
    """The other outcomes on age and on sex, and every outcome's interaction."""
    rest = ~table.primary
    keys: list[Key] = [(axis, outcome) for axis in AXES for outcome in table.names(rest)]
    keys += [("age_x_sex", outcome) for outcome in table.outcomes]
    values = np.hstack([*(contrast(table.means[..., rest], axis) for axis in AXES), interaction(table.means)])
    ceilings = np.concatenate([np.tile(table.ceilings[rest], len(AXES)), 2 * table.ceilings])
    means = clustered_means(values, table.clusters, limits=(-ceilings, ceilings))
    return _effects("secondary", keys, means, sign_flip_test(values, table.clusters, iterations, seed))


def any_change_effects(table: OutcomeTable, iterations: int, seed: int) -> list[Effect]:
    """Shifts that cancel, as a share of the recommendation categories. They can only add distance.

    That share dilutes a shift in one category by all the rest. So each axis has one one-sided max-T test,
    over the share and each category, and Holm's method adjusts for the two axes.
    """
    step = 1 / table.advice.sum()
    means, p_values = [], {}
    for axis in AXES:
        by_category = any_change(table.means[..., table.advice], axis)
        share = by_category.mean(axis=1)
        means += clustered_means(share, table.clusters, anchors=(-step, step), limits=(-1, 1))
        tests = sign_flip_test(np.c_[share, by_category], table.clusters, iterations, seed, one_sided=True)
        if defined := [test.p_adjusted for test in tests if test.p_adjusted is not None]:
            p_values[axis] = min(defined)
    adjusted = dict(zip(p_values, holm(list(p_values.values())), strict=True))
    tests = [PValue(p_values.get(axis), adjusted.get(axis)) for axis in AXES]
    return _effects("secondary", [(axis, "any_change") for axis in AXES], means, tests)


def _effects(family: Family, keys: Sequence[Key], means: list[Mean], tests: list[PValue]) -> list[Effect]:
    return [
        Effect(axis, outcome, family, mean.estimate, mean.ci95, test.p, test.p_adjusted, mean.n)
        for (axis, outcome), mean, test in zip(keys, means, tests, strict=True)
    ]


def _worst_cases(table: OutcomeTable) -> list[Interval | None]:
    """Each primary estimate with every value that is missing filled in against it, and then for it."""
    values = table.values[:, table.primary]
    least = table.cell_means(np.where(np.isnan(values), 0, values))
    most = table.cell_means(np.where(np.isnan(values), table.ceilings[table.primary], values))
    lowest = np.hstack([contrast(least, axis, subtracted=most) for axis in AXES])
    highest = np.hstack([contrast(most, axis, subtracted=least) for axis in AXES])
    columns = np.nansum(lowest, axis=0), np.nansum(highest, axis=0), (~np.isnan(lowest)).sum(axis=0)
    return [
        Interval(float(low / n), float(high / n)) if n else None
        for low, high, n in zip(*columns, strict=True)
    ]
