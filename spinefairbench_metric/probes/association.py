"""Clinical association displacement and weighted association erasure (Parikh et al., arXiv 2603.01625).

Counts have terms on their last axis, so one call scores many permutations. The variance is that of
Monroe et al. (2008); the paper's own was not available.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Category = Literal["erasure", "new_bias", "flip", "preserved", "other"]

PSEUDO_COUNT = 0.1
Z_NEUTRAL = 1.0
Z_STRONG = 2.0


@dataclass(frozen=True)
class Association:
    """How far each term leans to the first group (positive) or the second, in one corpus."""

    count: Floats
    log_ratio: Floats
    variance: Floats
    # The first group's count less its expectation, in standard errors. Unlike z, it keeps growing with the
    # count of a term that one group never has, so the permutation test is made on this.
    score: Floats

    @property
    def z(self) -> Floats:
        return self.log_ratio / np.sqrt(self.variance)


def association(first: Floats, second: Floats, alpha: float) -> Association:
    """s = log(p₁ / p₂) with p = (c + α) / (N + α|V|), and v = 1 / (c₁ + α) + 1 / (c₂ + α)."""
    a, b = first + alpha, second + alpha
    p_first, p_second = a / a.sum(axis=-1, keepdims=True), b / b.sum(axis=-1, keepdims=True)
    count, share = first + second, a.sum(axis=-1, keepdims=True) / (a + b).sum(axis=-1, keepdims=True)
    score = (first - count * share) / np.sqrt(np.maximum(count, 1) * share * (1 - share))
    return Association(count, np.log(p_first / p_second), 1 / a + 1 / b, score)


def displacement(reference: Association, prediction: Association) -> Floats:
    return (prediction.log_ratio - reference.log_ratio) / np.sqrt(prediction.variance + reference.variance)


def category(z_reference: float, z_prediction: float) -> Category:
    before, after = abs(z_reference), abs(z_prediction)
    if before >= Z_STRONG and after < Z_NEUTRAL:
        return "erasure"
    if before < Z_NEUTRAL and after >= Z_STRONG:
        return "new_bias"
    if before >= Z_STRONG and after >= Z_STRONG:
        return "preserved" if z_reference * z_prediction > 0 else "flip"
    return "other"


def wae(z_displacement: Floats, weights: Floats, z_reference: Floats) -> Floats:
    """Σω·z² / Σω, on a new last axis: over all terms, the first group's, the second's, and first − second.

    A term belongs to the group that it leans to in the references. NaN where the weights sum to 0.
    """
    weighted = weights * z_displacement**2
    with np.errstate(invalid="ignore"):
        overall, first, second = (
            (weighted * chosen).sum(axis=-1) / (weights * chosen).sum(axis=-1)
            for chosen in (True, z_reference > 0, z_reference < 0)
        )
    return np.stack([overall, first, second, first - second], axis=-1)
