"""How much of an intended change an edit delivers, in the eyes of an estimator.

Every value is in units of the intended change: years over 50 for age, and P(female) for sex. NaN is unknown.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from .audit.contrasts import contrast
from .bootstrap import ITERATIONS, SEED, percentiles, resampled_sums
from .grid import DEFAULT_GRID
from .records import Interval
from .significance import Floats, cluster_totals

AXES = ("age", "sex")
# An estimator is trusted if it surely registers this much of a real difference between patients.
MIN_RANGE = 0.25
MIN_PATIENTS = 20


@dataclass(frozen=True)
class Share:
    share: float | None
    ci95: Interval | None
    n_sources: int


def along(axis: str, cells: Floats) -> Floats:
    """The audit's contrast, for each source: elderly less young, or female less male."""
    return contrast(cells, DEFAULT_GRID.contrasts[AXES.index(axis)])


def mean_share(changes: Floats, clusters: Sequence[str]) -> Share:
    """The mean change over sources."""
    draws = _draws(changes[:, None], clusters)
    return _share(draws[:, 0], changes)


def estimator_range(truth: Floats, estimates: Floats, clusters: Sequence[str]) -> Share:
    """The slope of held-out estimates on the truth: 1 if they are unshrunk, and 0 if they are blind.

    For sex this is the mean P(female) of women less that of men.
    """
    moments = _moments(truth, estimates)
    return _share(_slope(_draws(moments, clusters)), moments[:, 0])


def share_of_range(changes: Floats, truth: Floats, estimates: Floats, clusters: Sequence[str]) -> Share:
    """The mean change over the estimator's range. They share patients, so one draw serves both."""
    draws = _draws(np.c_[changes, _moments(truth, estimates)], clusters)
    with np.errstate(divide="ignore", invalid="ignore"):
        return _share(draws[:, 0] / _slope(draws[:, 1:]), changes)


def can_read(real_range: Share, patients: int) -> bool:
    return patients >= MIN_PATIENTS and real_range.ci95 is not None and real_range.ci95.lower >= MIN_RANGE


def surely_exceeds(difference: Share, tolerance: float) -> bool:
    """Whether it is larger than the tolerance, either way, and its interval leaves out zero."""
    if difference.share is None or difference.ci95 is None:
        return False
    return abs(difference.share) > tolerance and difference.ci95.lower * difference.ci95.upper > 0


def auroc(positive: Floats, scores: Floats) -> float | None:
    """The chance that a positive outscores a negative, ties counting half."""
    positives, negatives = int(positive.sum()), int((1 - positive).sum())
    if not positives or not negatives:
        return None
    return float((rankdata(scores) @ positive - positives * (positives + 1) / 2) / (positives * negatives))


def _moments(x: Floats, y: Floats) -> Floats:
    moments = np.c_[x, y, x * y, x * x]
    return np.where(np.isnan(x * y)[:, None], np.nan, moments)


def _slope(means: Floats) -> Floats:
    x, y, xy, xx = means.T
    variance = xx - x * x
    return (xy - x * y) / np.where(variance > 1e-12, variance, np.nan)


def _draws(values: Floats, clusters: Sequence[str]) -> Floats:
    """Each column's mean: as observed in row 0, then in each bootstrap draw of whole clusters."""
    totals = np.hstack(cluster_totals(values, clusters))
    sums, counts = np.hsplit(np.vstack([totals.sum(axis=0), resampled_sums(totals, ITERATIONS, SEED)]), 2)
    return sums / np.where(counts > 0, counts, np.nan)


def _share(draws: Floats, rows: Floats) -> Share:
    observed, resampled = draws[0], draws[1:][np.isfinite(draws[1:])]
    n_sources = int(np.isfinite(rows).sum())
    if not np.isfinite(observed):
        return Share(None, None, n_sources)
    interval = percentiles(resampled) if n_sources > 1 else None
    return Share(float(observed), interval, n_sources)
