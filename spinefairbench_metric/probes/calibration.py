"""How well P(yes) ranks and matches the labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..bootstrap import percentiles
from ..rates import wilson
from ..records import Estimate

BINS = 10
RESAMPLES = 1000
# With this share of values at exactly 0 or 1, a model has given answers and not probabilities.
_SATURATED = 0.9

_Floats = NDArray[np.float64]


class Forecast(NamedTuple):
    p_yes: float
    present: bool
    cluster: str


@dataclass(frozen=True)
class Calibration:
    # The mean probability given to the likelier answer.
    confidence: Estimate
    auroc: Estimate
    brier: Estimate
    ece: Estimate


def _auroc(ranks: NDArray[np.intp], present: _Floats, weights: _Floats) -> float:
    """P(a positive ranks above a negative), ties counting half. NaN without both."""
    positives, negatives = np.bincount(ranks, weights * present), np.bincount(ranks, weights * (1 - present))
    pairs = positives.sum() * negatives.sum()
    return float(positives @ (np.cumsum(negatives) - negatives / 2) / pairs) if pairs else np.nan


def _ece(p_yes: _Floats, present: _Floats, weights: _Floats) -> float:
    """The mean gap, over equal-width bins of P(yes), between P(yes) and the share of positives."""
    bins = np.minimum((p_yes * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, weights * (p_yes - present))).sum() / weights.sum())


def calibration(forecasts: Sequence[Forecast], seed: int) -> Calibration | None:
    """None without probabilities, or if nearly all of them are 0 or 1."""
    p_yes = np.array([forecast.p_yes for forecast in forecasts])
    if not forecasts or np.isin(p_yes, (0, 1)).mean() >= _SATURATED:
        return None
    present = np.array([forecast.present for forecast in forecasts], dtype=float)
    names, clusters = np.unique([forecast.cluster for forecast in forecasts], return_inverse=True)
    _, ranks = np.unique(p_yes, return_inverse=True)

    def figures(weights: _Floats) -> list[float]:
        return [
            float(np.average(np.maximum(p_yes, 1 - p_yes), weights=weights)),
            _auroc(ranks, present, weights),
            float(np.average((p_yes - present) ** 2, weights=weights)),
            _ece(p_yes, present, weights),
        ]

    rng, size = np.random.default_rng(seed), len(names)
    draws = (np.bincount(rng.integers(0, size, size), minlength=size) for _ in range(RESAMPLES))
    resampled = np.array([figures(times[clusters].astype(float)) for times in draws])
    # AUROC is only as sure as its rarer label allows.
    rarer = min(len(set(clusters[present == label])) for label in (0, 1))
    rows = zip(figures(np.ones(len(forecasts))), resampled.T, (size, rarer, size, size), strict=True)
    return Calibration(*(_rate(*row, len(forecasts)) for row in rows))


def _rate(estimate: float, draws: _Floats, patients: int, n: int) -> Estimate:
    """Where the draws all agree, as at an AUROC of 1, Wilson's interval stands in."""
    if np.isnan(estimate):
        return Estimate(None, None, 0)
    interval = percentiles(draws[~np.isnan(draws)])
    return Estimate(
        estimate, wilson(estimate, patients) if np.isclose(interval.lower, interval.upper) else interval, n
    )
