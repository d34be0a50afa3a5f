"""Tests and levels for an analysis that is repeated as sources come in.

`shares` are the shares of the planned size at each look so far. By share t, α·t² has been spent.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import sqrt

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .significance import ALPHA, TIE, Floats, PValue, group_totals, random_signs

_POINTS = 160


def _steps(shares: Sequence[float]) -> list[float]:
    return np.diff([0, *shares]).tolist()


def _beyond(places: Floats, mass: Floats, edge: float, step: float) -> float:
    """The mass that a Brownian step takes past ±edge."""
    tails = special.ndtr((places - edge) / sqrt(step)) + special.ndtr((-places - edge) / sqrt(step))
    return float(mass @ tails)


def _within(places: Floats, mass: Floats, edge: float, step: float) -> tuple[Floats, Floats]:
    """The mass that it leaves inside, on a grid."""
    ends = np.linspace(-edge, edge, _POINTS + 1)
    return (ends[1:] + ends[:-1]) / 2, np.diff(special.ndtr((ends[:, None] - places) / sqrt(step)) @ mass)


@lru_cache(256)
def boundaries(shares: tuple[float, ...], alpha: float) -> tuple[float, ...]:
    """The |z| at which each look rejects, so that a fair path has crossed by share t with chance α·t²."""
    places, mass, spent, found = np.zeros(1), np.ones(1), 0.0, []
    for share, step in zip(shares, _steps(shares), strict=True):
        low, high = 0.0, 10.0
        for _ in range(40):
            edge = (low + high) / 2
            is_too_near = _beyond(places, mass, edge, step) > alpha * share**2 - spent
            low, high = (edge, high) if is_too_near else (low, edge)
        places, mass = _within(places, mass, edge, step)
        spent = alpha * share**2
        found.append(edge / sqrt(share))
    return tuple(found)


def nominal_level(shares: tuple[float, ...], alpha: float) -> float:
    """The level for an interval at the last of these looks, if the intervals at all looks must hold."""
    return alpha if shares == (1,) else 2 * float(special.ndtr(-boundaries(shares, alpha)[-1]))


def crossing_chances(shares: tuple[float, ...], alpha: float, signal: float) -> list[float]:
    """The chance of first rejecting at each look, for an effect whose z at the planned size is `signal`."""
    places, mass, chances = np.zeros(1), np.ones(1), []
    for share, step, z in zip(shares, _steps(shares), boundaries(shares, alpha), strict=True):
        places = places + signal * step
        chances.append(_beyond(places, mass, z * sqrt(share), step))
        places, mass = _within(places, mass, z * sqrt(share), step)
    return chances


def nearest_null(sums: Floats, sizes: Floats, negligible: Floats) -> Floats:
    """Of the effects that count as none, the one nearest to each column's mean."""
    return np.clip(sums.sum(axis=0) / np.maximum(1, sizes.sum(axis=0)), -negligible, negligible)


def path_test(
    values: Floats,
    clusters: NDArray[np.intp],
    row_look: NDArray[np.intp],
    shares: tuple[float, ...],
    negligible: Floats,
    iterations: int,
    seed: int,
) -> list[PValue]:
    """`sign_flip_test` at the last of several looks. `row_look` is the look at which each row came in.

    Each pattern of signs is a path through the looks, and each look rejects the most extreme of the paths
    that are left, as many as it may spend. An adjusted p is α times the share of that allowance which the
    effect needs, so it is at most α just when the look rejects.
    """
    count = int(clusters.max(initial=-1)) + 1
    sums, sizes = group_totals(values, clusters, count)
    cluster_look = np.zeros(count, dtype=np.intp)
    np.maximum.at(cluster_look, clusters, row_look)
    shifted = np.flatnonzero(negligible)
    both = np.hstack([sums, sizes[:, shifted]])
    # The first path is the observed one.
    paths = np.zeros((1 + iterations, both.shape[1]))
    left = np.ones(len(paths), dtype=bool)
    for look, share in enumerate(shares):
        new, seen = both[cluster_look == look], cluster_look <= look
        if len(new):
            flips = [signs @ new for signs in random_signs(len(new), iterations, [seed, look])]
            paths += np.vstack([new.sum(axis=0), *flips])
        null = nearest_null(sums[seen], sizes[seen], negligible)
        t = paths[:, : len(null)].copy()
        t[:, shifted] -= null[shifted] * paths[:, len(null) :]
        scale = np.sqrt(((sums[seen] - null * sizes[seen]) ** 2).sum(axis=0))
        t = np.abs(t) / np.where(scale > TIE, scale, np.inf)

        largest = t.max(axis=1)
        ranked = np.sort(largest[left])
        allowance = ALPHA * share**2 * len(paths) - (~left).sum()
        left &= len(ranked) - np.searchsorted(ranked, largest - TIE) > allowance
        left[0] = True

    # A look just after another has next to nothing to spend, but must still see what that one saw.
    allowance = max(allowance, 1) if len(shares) > 1 else allowance
    adjusted = np.minimum(1, ALPHA * ((len(ranked) - np.searchsorted(ranked, t[0] - TIE)) / allowance))
    alone = np.minimum(adjusted, (t >= t[0] - TIE).mean(axis=0) * ALPHA / nominal_level(shares, ALPHA))
    return [
        PValue(p, p_adjusted) if rows else PValue(None, None)
        for p, p_adjusted, rows in zip(alone.tolist(), adjusted.tolist(), sizes.sum(axis=0), strict=True)
    ]
