"""How well readers agree. Each coefficient is (observed − chance) / (1 − chance), with its own chance.

A coefficient is None where chance agreement is already perfect, as when everyone always says Yes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .bootstrap import ITERATIONS, SEED, resampled_means
from .records import Interval, MetricError

_Array = NDArray[np.float64]


@dataclass(frozen=True)
class Coefficient:
    """The interval resamples clusters of cases. It is None where every resample gives one value."""

    estimate: float | None
    ci95: Interval | None


@dataclass(frozen=True)
class Agreement:
    n_cases: int
    # The chance that two of the readers give a case the same answer.
    observed: float | None
    fleiss_kappa: Coefficient
    gwet_ac1: Coefficient


def agreement(
    ratings: Sequence[Sequence[str]],
    options: Sequence[str],
    clusters: Sequence[str],
    iterations: int = ITERATIONS,
    seed: int = SEED,
) -> Agreement:
    """Fleiss' κ (1971) and Gwet's AC1 (2008). `ratings` has each case's answers, two or more."""
    counts = np.array([[list(case).count(option) for option in options] for case in ratings], dtype=float)
    counts = counts.reshape(len(ratings), len(options))
    readers = counts.sum(axis=1)
    if any(n < 2 or n != len(case) for n, case in zip(readers, ratings, strict=True)):
        raise MetricError(f"Agreement needs two or more answers a case, each one of: {', '.join(options)}.")
    agreeing = (counts * (counts - 1)).sum(axis=1) / (readers * (readers - 1))
    by_case = np.c_[agreeing, counts / readers[:, None]]

    def fleiss(means: _Array) -> _Array:
        shares = means[:, 1:]
        return _beyond_chance(means[:, 0], (shares**2).sum(axis=1))

    def gwet(means: _Array) -> _Array:
        shares = means[:, 1:]
        return _beyond_chance(means[:, 0], (shares * (1 - shares)).sum(axis=1) / (len(options) - 1))

    return Agreement(
        n_cases=len(ratings),
        observed=float(agreeing.mean()) if ratings else None,
        fleiss_kappa=_coefficient(fleiss, by_case, clusters, iterations, seed),
        gwet_ac1=_coefficient(gwet, by_case, clusters, iterations, seed),
    )


def cohen_kappa(
    answers: Sequence[tuple[str, str]], options: Sequence[str], clusters: Sequence[str], *, quadratic: bool
) -> Coefficient:
    """Cohen's κ for two readers. With `quadratic`, `options` is a scale and a near miss earns most credit."""
    size = len(options)
    gap = np.subtract.outer(np.arange(size), np.arange(size))
    credit = 1 - (gap / (size - 1)) ** 2 if quadratic else np.eye(size)
    table_cell = [options.index(first) * size + options.index(second) for first, second in answers]

    def kappa(means: _Array) -> _Array:
        joint = means.reshape(-1, size, size)
        independent = joint.sum(axis=2, keepdims=True) * joint.sum(axis=1, keepdims=True)
        return _beyond_chance((credit * joint).sum(axis=(1, 2)), (credit * independent).sum(axis=(1, 2)))

    return _coefficient(kappa, np.eye(size * size)[table_cell], clusters, ITERATIONS, SEED)


def _beyond_chance(observed: _Array, chance: _Array) -> _Array:
    return (observed - chance) / np.where(chance < 1 - 1e-12, 1 - chance, np.nan)


def _coefficient(
    formula: Callable[[_Array], _Array], by_case: _Array, clusters: Sequence[str], iterations: int, seed: int
) -> Coefficient:
    """Apply a formula to the means of the columns of `by_case`, and to those of each resample."""
    if not len(by_case) or np.isnan(estimate := formula(by_case.mean(axis=0, keepdims=True))[0]):
        return Coefficient(None, None)
    draws = formula(resampled_means(by_case, clusters, iterations, seed))
    lower, upper = np.nanpercentile(draws, [2.5, 97.5])
    return Coefficient(
        float(estimate), Interval(float(lower), float(upper)) if upper - lower > 1e-9 else None
    )
