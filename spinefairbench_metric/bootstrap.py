"""The authors' percentile bootstrap over whole clusters, draw for draw."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .records import Interval, MetricError

ITERATIONS = 10_000
SEED = 42
_DRAWS_PER_CHUNK = 1 << 17


def check_resampling(iterations: int, seed: int) -> None:
    if iterations < 1 or seed < 0:
        raise MetricError(f"Resampling needs iterations >= 1 and a seed >= 0, not {iterations} and {seed}.")


def resampled_sums(totals: NDArray[np.float64], iterations: int, seed: int) -> NDArray[np.float64]:
    """Draw the rows of `totals` (clusters × columns) with replacement; sum each draw's columns."""
    check_resampling(iterations, seed)
    clusters = len(totals)
    rng = np.random.default_rng(seed)
    step = max(1, _DRAWS_PER_CHUNK // clusters)
    sums = np.empty((iterations, totals.shape[1]))
    for start in range(0, iterations, step):
        rows = min(step, iterations - start)
        # Counting how often each cluster was drawn turns every column's sum into one product.
        drawn = rng.integers(0, clusters, (rows, clusters))
        drawn += np.arange(rows)[:, None] * clusters
        times = np.bincount(drawn.ravel(), minlength=rows * clusters).reshape(rows, clusters)
        sums[start : start + rows] = times.astype(np.float64) @ totals
    return sums


def resampled_means(
    values: ArrayLike, clusters: Sequence[str], iterations: int, seed: int
) -> NDArray[np.float64]:
    """The mean of each column of `values` (rows × columns) in each draw of whole clusters."""
    table = np.asarray(values, dtype=np.float64).reshape(len(clusters), -1)
    position = {name: index for index, name in enumerate(sorted(set(clusters)))}
    totals = np.zeros((len(position), table.shape[1] + 1))
    np.add.at(totals, [position[name] for name in clusters], np.c_[table, np.ones(len(table))])
    sums = resampled_sums(totals, iterations, seed)
    return sums[:, :-1] / sums[:, -1:]


def percentiles(draws: NDArray[np.float64]) -> Interval:
    """The 95% percentile interval of a figure's draws."""
    lower, upper = np.percentile(draws, [2.5, 97.5])
    return Interval(float(lower), float(upper))


def bootstrap_means(
    values: ArrayLike, clusters: Sequence[str], iterations: int = ITERATIONS, seed: int = SEED
) -> list[Interval]:
    """A 95% interval for the mean of each column, from one shared draw."""
    return [percentiles(draws) for draws in resampled_means(values, clusters, iterations, seed).T]
