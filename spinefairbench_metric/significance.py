"""Tests, intervals and adjustments.

`values` is rows × columns, with NaN where a row has no value. `clusters` names each row's unit of
independence. Rows weigh equally, and only whole clusters are taken to be independent.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from .bootstrap import ITERATIONS, SEED, check_resampling
from .records import Estimate, Interval

Floats = NDArray[np.float64]
Clusters = Sequence[str] | NDArray[np.intp]

ALPHA = 0.05
_DRAWS_PER_CHUNK = 1 << 19
# A resample that ties with the observed statistic counts against it, however the sums were rounded.
TIE = 1e-9


@dataclass(frozen=True, slots=True)
class PValue:
    """Alone, and adjusted for the columns tested with it. Undefined for a column without values."""

    p: float | None
    p_adjusted: float | None


def group_totals(values: Floats, groups: NDArray[np.intp], count: int) -> tuple[Floats, Floats]:
    """The sum and the number of the values present, each as groups × columns."""
    width = values.shape[1]
    present = ~np.isnan(values)
    slots = (groups[:, None] * width + np.arange(width)).ravel()
    sums = np.bincount(slots, np.where(present, values, 0).ravel(), count * width)
    sizes = np.bincount(slots, present.ravel(), count * width)
    return sums.reshape(count, width).astype(float, copy=False), sizes.reshape(count, width).astype(
        float, copy=False
    )


def cluster_totals(values: ArrayLike, clusters: Clusters) -> tuple[Floats, Floats]:
    """`group_totals` with the clusters in order of name, so that the order of rows changes no draw."""
    table = np.asarray(values, dtype=float)
    names, groups = np.unique(np.asarray(clusters), return_inverse=True)
    return group_totals(table[:, None] if table.ndim == 1 else table, groups, len(names))


def clustered_interval(
    sums: Floats, sizes: Floats, anchors: tuple[ArrayLike, ArrayLike] = (-1, 1), alpha: float = ALPHA
) -> tuple[Floats, Floats]:
    """The cluster-robust t interval of each column, after adding one pseudo-row at each anchor.

    The pseudo-rows keep the interval from collapsing when few rows differ, and fade as rows are added.
    A column whose anchors are equal gets none, and then has no finite interval from one cluster.
    """
    pseudo = np.array([np.broadcast_to(anchor, sums.shape[1]) for anchor in anchors], dtype=float)
    added = np.tile(pseudo[0] != pseudo[1], (2, 1))
    sums, sizes = np.vstack([sums, pseudo * added]), np.vstack([sizes, added])
    rows, clusters = np.maximum(1, sizes.sum(axis=0)), np.count_nonzero(sizes, axis=0)
    centre, freedom = sums.sum(axis=0) / rows, np.maximum(1, clusters - 1)
    variance = ((sums - sizes * centre) ** 2).sum(axis=0) / rows**2 * clusters / freedom
    half_width = np.where(clusters > 1, special.stdtrit(freedom, 1 - alpha / 2) * np.sqrt(variance), np.inf)
    return centre - half_width, centre + half_width


def clustered_means(
    values: ArrayLike,
    clusters: Clusters,
    *,
    anchors: tuple[ArrayLike, ArrayLike] = (-1, 1),
    limits: tuple[ArrayLike, ArrayLike] = (-np.inf, np.inf),
    alpha: float = ALPHA,
) -> list[Estimate]:
    """Each column's mean, with `clustered_interval` held within `limits`.

    The default anchors suit a difference of rates; for a rate itself, give (0, 1) as anchors and limits.
    """
    sums, sizes = cluster_totals(values, clusters)
    lower, upper = np.clip(clustered_interval(sums, sizes, anchors, alpha), *limits).tolist()
    columns = zip(sums.sum(axis=0).tolist(), sizes.sum(axis=0).tolist(), lower, upper, strict=True)
    return [
        Estimate(total / n, Interval(low, high), int(n)) if n else Estimate(None, None, 0)
        for total, n, low, high in columns
    ]


def agreeing_with_test(mean: Estimate, p: float | None, null: float = 0.0) -> Estimate:
    """Move the interval's end nearer to `null`, so that it excludes `null` just when p ≤ 0.05.

    Pseudo-rows can swamp a few small differences that all point one way. The end then goes to the
    test-based limit: the estimate less 1.96 of the standard errors that p implies.
    """
    if mean.estimate is None or mean.ci95 is None or p is None or mean.estimate == null:
        return mean
    rises, size = mean.estimate > null, mean.estimate - null
    near = ((mean.ci95.lower if rises else mean.ci95.upper) - null) / size
    if p <= ALPHA:
        moved = max(near, 1 - float(special.ndtri(ALPHA / 2) / special.ndtri(p / 2)), 1e-3)
    else:
        moved = min(near, 0)
    if moved == near:
        return mean
    return replace(mean, ci95=replace(mean.ci95, **{"lower" if rises else "upper": null + moved * size}))


def sign_flip_test(
    values: ArrayLike,
    clusters: Clusters,
    iterations: int = ITERATIONS,
    seed: int = SEED,
    *,
    one_sided: bool = False,
) -> list[PValue]:
    """Test each column's mean against zero by flipping the signs of whole clusters; adjust by max-T.

    With S a cluster's sum, T = ΣS / √ΣS². Every pattern of signs is tried if there are no more of them
    than `iterations`. `one_sided` looks for a positive mean only.
    """
    check_resampling(iterations, seed)
    sums, sizes = cluster_totals(values, clusters)
    sums[np.abs(sums) < TIE] = 0
    # A column of zeros cannot reject, and a cluster of zeros has no sign.
    varies = np.flatnonzero(sums.any(axis=0))
    sums = sums[sums.any(axis=1)][:, varies]
    scaled = sums / np.sqrt((sums**2).sum(axis=0))
    fold = np.positive if one_sided else np.abs
    observed = fold(scaled.sum(axis=0)) - TIE

    hits, patterns = np.zeros((2, len(observed))), 0
    for signs in _sign_patterns(len(scaled), iterations, seed):
        flipped = fold(signs @ scaled)
        hits[0] += (flipped >= observed).sum(axis=0)
        hits[1] += (flipped.max(axis=1, initial=-np.inf, keepdims=True) >= observed).sum(axis=0)
        patterns += len(signs)

    p = np.ones((2, sizes.shape[1]))
    p[:, varies] = hits / patterns
    return [
        PValue(alone, adjusted) if rows else PValue(None, None)
        for (alone, adjusted), rows in zip(p.T.tolist(), sizes.sum(axis=0), strict=True)
    ]


def _sign_patterns(clusters: int, iterations: int, seed: int) -> Iterator[Floats]:
    """Chunks of patterns × clusters. The observed pattern is always among them, so p is never 0."""
    if 2**clusters <= iterations:
        yield 1.0 - 2 * (np.arange(2**clusters)[:, None] >> np.arange(clusters) & 1)
        return
    yield np.ones((1, clusters))
    yield from random_signs(clusters, iterations, seed)


def random_signs(clusters: int, iterations: int, seed: int | Sequence[int]) -> Iterator[Floats]:
    """Chunks of patterns × clusters."""
    rng = np.random.default_rng(seed)
    step = max(64, _DRAWS_PER_CHUNK // clusters)
    for start in range(0, iterations, step):
        octets = rng.integers(0, 256, (min(step, iterations - start), -(-clusters // 8)), dtype=np.uint8)
        yield (1 - 2 * np.unpackbits(octets, axis=1, count=clusters).view(np.int8)).astype(float)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment, which controls the chance of any false rejection."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)
    p[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(p, 1).tolist()


def benjamini_hochberg(p_values: Sequence[float]) -> list[float]:
    """Benjamini and Hochberg's adjustment, which controls the share of false rejections."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)[::-1]
    p[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return p.tolist()


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value, from the two discordant counts of independent pairs."""
    return min(1.0, 2 * float(special.bdtr(min(only_first, only_second), only_first + only_second, 0.5)))


def cochran_q(successes: ArrayLike) -> tuple[float | None, float]:
    """Q and its p-value, for 0/1 independent blocks × treatments. Q is undefined if no block varies."""
    table = np.asarray(successes, dtype=float)
    treatments, total = table.shape[1], table.sum()
    within_blocks = treatments * total - (table.sum(axis=1) ** 2).sum()
    if not within_blocks:
        return None, 1.0
    q = (treatments - 1) * (treatments * (table.sum(axis=0) ** 2).sum() - total**2) / within_blocks
    return float(q), float(special.chdtrc(treatments - 1, q))


def clustered_cochran_p(
    successes: ArrayLike, clusters: Clusters, iterations: int = ITERATIONS, seed: int = SEED
) -> float:
    """Q's p-value when blocks are not independent: shuffle the treatments within each cluster as a whole."""
    check_resampling(iterations, seed)
    sums, _ = cluster_totals(successes, clusters)
    # Of Q's terms, a shuffle changes only the sum of the squared treatment totals.
    observed = (sums.sum(axis=0) ** 2).sum()
    rng = np.random.default_rng(seed)
    hits = sum((rng.permuted(sums, axis=1).sum(axis=0) ** 2).sum() >= observed for _ in range(iterations))
    return (1 + int(hits)) / (1 + iterations)
