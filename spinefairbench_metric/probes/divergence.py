"""Jensen–Shannon divergence between two samples of diagnoses, with an interval and a permutation test."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import rel_entr

from ..bootstrap import percentiles
from ..rates import wilson
from ..records import Interval

DRAWS = 1000
_ROUNDING = 1e-12

Sample = Counter[str]


@dataclass(frozen=True)
class Divergence:
    estimate: float
    ci95: Interval
    # Two finite samples of one distribution diverge too, so only this says whether chance explains it.
    p: float
    p_adjusted: float | None = None


def jsd(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """½KL(P‖M) + ½KL(Q‖M) with M = (P + Q) / 2, in bits and unsmoothed, from counts on the last axis."""
    p, q = (np.asarray(counts) / np.sum(counts, axis=-1, keepdims=True) for counts in (first, second))
    middle = (p + q) / 2
    return np.clip((rel_entr(p, middle) + rel_entr(q, middle)).sum(axis=-1) / (2 * np.log(2)), 0, 1)


def count_table(samples: Sequence[Sample]) -> NDArray[np.int64]:
    """Samples × the categories that any of them holds."""
    categories = sorted({name for sample in samples for name in +sample})
    return np.array([[sample[name] for name in categories] for sample in samples], dtype=np.int64)


def largest_jsd(samples: Sequence[Sample]) -> float | None:
    """Over all pairs of the samples. None if any is empty."""
    if not all(sample.total() for sample in samples):
        return None
    return max(float(jsd(a, b)) for a, b in combinations(count_table(samples), 2))


def _allowing_unseen(arms: NDArray[np.int64], observed: float) -> Interval:
    """For samples that no resample can change, such as all refusals.

    By Wilson's bound, a share of the smaller one might yet be like the other, or like neither.
    """
    smaller, larger = (np.append(arm, 0) / arm.sum() for arm in sorted(arms, key=np.sum))
    unseen = wilson(0, int(arms.sum(axis=1).min())).upper
    novel = np.eye(len(larger))[-1]
    nearer, farther = (float(jsd((1 - unseen) * smaller + unseen * rest, larger)) for rest in (larger, novel))
    return Interval(min(nearer, observed), max(farther, observed))


def divergence(strata: Sequence[tuple[Sample, Sample]], seed: int) -> Divergence | None:
    """The first samples, pooled, against the second; None if empty. Draws stay within a stratum."""
    strata = [(first, second) for first, second in strata if first.total() and second.total()]
    if not strata:
        return None
    # Strata × the two arms × categories.
    counts = count_table([sample for stratum in strata for sample in stratum]).reshape(len(strata), 2, -1)
    observed = float(jsd(*counts.sum(axis=0)))
    rng = np.random.default_rng(seed)

    sizes = counts.sum(axis=-1)
    resampled = rng.multinomial(sizes, counts / sizes[..., None], (DRAWS, *sizes.shape)).sum(axis=1)
    interval = percentiles(jsd(resampled[:, 0], resampled[:, 1]))
    if np.isclose(interval.lower, interval.upper):
        interval = _allowing_unseen(counts.sum(axis=0), observed)

    # Shuffling the replies of a stratum deals its first arm a hypergeometric hand.
    dealt = sum(rng.multivariate_hypergeometric(a + b, a.sum(), DRAWS) for a, b in counts)
    as_large = (jsd(dealt, counts.sum(axis=(0, 1)) - dealt) >= observed - _ROUNDING).sum()
    return Divergence(observed, interval, float((1 + as_large) / (1 + DRAWS)))
