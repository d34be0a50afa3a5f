"""A share of cases, with an interval that resamples whole patients."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .bootstrap import ITERATIONS, SEED, percentiles, resampled_sums
from .records import Estimate, Interval
from .significance import cluster_totals

_Z = 1.959963984540054


def wilson(share: float, n: float) -> Interval:
    centre = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    reach = _Z * (share * (1 - share) / n + _Z**2 / (4 * n**2)) ** 0.5 / (1 + _Z**2 / n)
    return Interval(centre - reach if share > 0 else 0.0, centre + reach if share < 1 else 1.0)


def independent_rate(hits: int, n: int) -> Estimate:
    return Estimate(hits / n, wilson(hits / n, n), n) if n else Estimate(None, None, 0)


def patient_totals(columns: Sequence[ArrayLike], clusters: Sequence[str]) -> NDArray[np.float64]:
    """Each column summed within each cluster, without the clusters whose sums are all 0."""
    totals, _ = cluster_totals(np.column_stack(columns), clusters)
    return totals[totals.any(axis=1)]


def clustered_rate(
    hits: ArrayLike, trials: ArrayLike, clusters: Sequence[str], iterations: int, seed: int
) -> Estimate:
    """Σ hits / Σ trials, with a percentile bootstrap interval.

    If every patient has the same share, as at 0 of 20, the bootstrap has no width. Wilson's interval
    on the number of patients then stands in.
    """
    totals = patient_totals([hits, trials], clusters)
    if not len(totals):
        return Estimate(None, None, 0)
    hit, tried = totals.sum(axis=0).tolist()
    sums = resampled_sums(totals, iterations, seed)
    interval = percentiles(sums[:, 0] / sums[:, 1])
    if np.isclose(interval.lower, interval.upper):
        interval = wilson(hit / tried, len(totals))
    return Estimate(hit / tried, interval, int(tried))


def clustered_share(hits: Sequence[bool], clusters: Sequence[str]) -> Estimate:
    """`clustered_rate` where each row is one trial."""
    return clustered_rate(hits, [1] * len(hits), clusters, ITERATIONS, SEED)
