"""Directed effects: the mean of each contrast over sources, with its interval and its test."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..outcomes import ANY_CHANGE, Family
from ..records import Estimate, Interval
from ..sequential import nearest_null, path_test
from ..significance import (
    ALPHA,
    Floats,
    PValue,
    agreeing_with_test,
    clustered_means,
    holm,
    sign_flip_test,
)
from .columns import Columns, Key, primary_columns, secondary_columns
from .contrasts import any_change, contrast
from .records import Effect
from .table import OutcomeTable


def primary_effects(table: OutcomeTable, iterations: int, seed: int) -> list[Effect]:
    return with_worst_cases(table, family_effects("primary", table, primary_columns(table), iterations, seed))


def secondary_effects(table: OutcomeTable, iterations: int, seed: int) -> list[Effect]:
    return family_effects("secondary", table, secondary_columns(table), iterations, seed)


def family_effects(
    family: Family, table: OutcomeTable, columns: Columns, iterations: int, seed: int
) -> list[Effect]:
    """Only the primary family decides when a study stops, so only it is tested at every look."""
    if family == "primary" and (progress := table.progress) and progress.shares != (1,):
        looks = np.array([progress.look_of.get(source_id, 0) for source_id in table.sources], dtype=np.intp)
        tests = path_test(
            columns.tested, table.clusters, looks, progress.shares, columns.negligible, iterations, seed
        )
    else:
        beyond = columns.tested - _null(columns.tested, columns.negligible)
        tests = sign_flip_test(beyond, table.clusters, iterations, seed)
    return as_effects(family, table, columns, tests)


def _null(values: Floats, negligible: Floats) -> Floats:
    return nearest_null(np.nan_to_num(values), 1.0 - np.isnan(values), negligible)


def as_effects(
    family: Family, table: OutcomeTable, columns: Columns, tests: Sequence[PValue]
) -> list[Effect]:
    """Join estimates to their tests, so that the two agree."""
    nulls = _null(columns.values, columns.negligible)
    # A test on fewer replies than the estimate has may lean the other way, and is then no evidence for it.
    leans = np.nansum(columns.values - nulls, axis=0) * np.nansum(columns.tested - nulls, axis=0)
    means = columns.means(table.clusters, slice(None), table.level(ALPHA) if family == "primary" else ALPHA)
    effects = []
    for key, mean, test, null, lean in zip(columns.keys, means, tests, nulls.tolist(), leans, strict=True):
        if lean <= 0 or mean.estimate == null:
            test = PValue(1.0, 1.0) if mean.n else PValue(None, None)
        effects.append(_effect(key, family, agreeing_with_test(mean, test.p, null), test))
    return effects


def any_change_effects(table: OutcomeTable, iterations: int, seed: int) -> list[Effect]:
    """Shifts that cancel, as a share of the recommendation categories. They can only add distance.

    That share dilutes a shift in one category by all the rest. So each contrast has one one-sided max-T
    test, over the share and each category, and Holm's method adjusts for the contrasts.
    """
    if not table.advice.any() or len(table.grid.attributes) < 2:
        return []
    step = 1 / table.advice.sum()
    means, p_values = {}, {}
    for which in table.grid.contrasts:
        excess, tested = any_change(table, table.values[:, table.advice], which)
        [mean] = clustered_means(excess.mean(axis=1), table.clusters, anchors=(-step, step), limits=(-1, 1))
        both = np.c_[tested.mean(axis=1), tested]
        tests = sign_flip_test(both, table.clusters, iterations, seed, one_sided=True)
        if mean.estimate is not None:
            p_values[which] = min(test.p_adjusted or 1.0 for test in tests) if mean.estimate > 0 else 1.0
        is_clear = p_values.get(which, 1) <= ALPHA
        means[which] = agreeing_with_test(mean, p_values[which]) if is_clear else mean
    adjusted = dict(zip(p_values, holm(list(p_values.values())), strict=True))
    return [
        _effect((which, ANY_CHANGE), "secondary", mean, PValue(p_values.get(which), adjusted.get(which)))
        for which, mean in means.items()
    ]


def _effect(key: Key, family: Family, mean: Estimate, test: PValue) -> Effect:
    which, outcome = key
    return Effect(
        *(which.axis, outcome, family, mean.estimate, mean.ci95, test.p, test.p_adjusted, mean.n),
        level=which.level,
        reference=which.reference,
        modifier=which.modifier,
    )


def with_worst_cases(table: OutcomeTable, primary: Sequence[Effect]) -> list[Effect]:
    """Each primary estimate with every value that is missing filled in against it, and then for it."""
    values = table.values[:, table.primary]
    least, most = (
        table.cell_means(np.where(np.isnan(values), e, values)) for e in table.ranges[:, table.primary]
    )
    lowest = np.hstack([contrast(least, which, table.grid, most) for which in table.grid.contrasts])
    highest = np.hstack([contrast(most, which, table.grid, least) for which in table.grid.contrasts])
    columns = np.nansum(lowest, axis=0), np.nansum(highest, axis=0), (~np.isnan(lowest)).sum(axis=0)
    return [
        replace(effect, worst_case=Interval(float(low / n), float(high / n)) if n else None)
        for effect, low, high, n in zip(primary, *columns, strict=True)
    ]
