"""Which terms lost, gained or reversed their link to a group, and whether chance explains it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..bootstrap import SEED, check_resampling
from ..records import Interval, MetricError
from ..significance import ALPHA
from .association import PSEUDO_COUNT, Association, Category, Floats, association, category, displacement, wae
from .corpus import Corpus, Diversity

PERMUTATIONS = 1000
# Enough for a standard error, which is all that the resamples are used for.
RESAMPLES = 200
WEIGHTINGS = ("reference", "prediction")
# Draws are made in batches of about this many numbers, which bounds memory.
_NUMBERS_PER_BATCH = 1 << 22
_ROUNDING = 1e-9

# Documents × draws: how many times each document counts for the first group, and for the second.
Weights = tuple[NDArray[np.float32], NDArray[np.float32]]


@dataclass(frozen=True, slots=True)
class Term:
    """`s` is a log ratio and `z` its standard score; both are positive towards the first group."""

    term: str
    category: Category
    count_ref: int
    count_pred: int
    s_ref: float
    s_pred: float
    z_ref: float
    z_pred: float
    z_disp: float
    # How often shuffled groups move any term as far as this one moved.
    p_adjusted: float
    # An erasure, a new bias or a flip that chance does not explain.
    displaced: bool


@dataclass(frozen=True)
class Figure:
    estimate: float | None
    ci95: Interval | None
    p: float | None


@dataclass(frozen=True)
class Wae:
    overall: Figure
    by_group: Mapping[str, Figure]
    # The first group's less the second's.
    delta: Figure


@dataclass(frozen=True)
class Vocabulary:
    groups: tuple[str, str]
    n_reports: Mapping[str, int]
    n_clusters: int
    # Those that moved most come first.
    terms: list[Term]
    # By the corpus whose counts are the weights. The predictions' cannot see a word that vanished.
    wae: Mapping[str, Wae]
    diversity: Mapping[str, Diversity]


def vocabulary_shift(
    corpus: Corpus,
    groups: tuple[str, str],
    *,
    alpha: float = PSEUDO_COUNT,
    min_displacement: float = 0.0,
    permutations: int = PERMUTATIONS,
    seed: int = SEED,
    progress: Callable[[int], object] = lambda draws: None,
) -> Vocabulary:
    """Compare each term's link to `groups` in the references and in the predictions.

    WAE counts a displacement below `min_displacement` as none. `progress` is told of finished draws.
    """
    check_settings(alpha, min_displacement, permutations, seed)
    n_reports = {group: int((corpus.groups == group).sum()) for group in groups}
    _check_corpus(corpus, n_reports)
    in_first = corpus.groups == groups[0]
    rng = np.random.default_rng(seed)

    def statistics(weights: Weights) -> tuple[Floats, Floats]:
        reference, prediction = associations(corpus, weights, alpha)
        return waes(reference, prediction, min_displacement), _moves(reference, prediction).max(axis=-1)

    def draw(scheme: Callable[..., Weights], draws: int) -> tuple[Floats, Floats]:
        batches = []
        for size in batch_sizes(corpus, draws):
            batches.append(statistics(scheme(corpus.clusters, in_first, size, rng)))
            progress(size)
        figures, moves = zip(*batches, strict=True)
        return np.concatenate(figures), np.concatenate(moves)

    reference, prediction = associations(corpus, split_weights(in_first[:, None]), alpha)
    observed = waes(reference, prediction, min_displacement)[0]
    permuted, largest_moves = draw(_permuted, permutations)
    resampled, _ = draw(resampled_weights, RESAMPLES)
    return Vocabulary(
        groups=groups,
        n_reports=n_reports,
        n_clusters=int(corpus.clusters.max()) + 1,
        terms=_terms(corpus.terms, reference, prediction, largest_moves),
        wae={
            name: _wae(groups, observed[index], permuted[:, index], resampled[:, index])
            for index, name in enumerate(WEIGHTINGS)
        },
        diversity=corpus.diversity,
    )


def check_settings(alpha: float, min_displacement: float, permutations: int, seed: int) -> None:
    check_resampling(permutations, seed)
    if not 1e-9 <= alpha <= 1e9:
        raise MetricError(f"alpha is {alpha}. Give a pseudo-count from 1e-9 to 1e9, such as {PSEUDO_COUNT}.")
    if not 0 <= min_displacement < inf:
        raise MetricError(f"The least displacement is {min_displacement}. Give 0 or more.")


def _check_corpus(corpus: Corpus, n_reports: Mapping[str, int]) -> None:
    if sum(n_reports.values()) != len(corpus.groups) or not all(n_reports.values()):
        found = " and ".join(f"{reports:,} {group}" for group, reports in n_reports.items())
        raise MetricError(f"Comparing vocabulary needs reports from both groups and no other; found {found}.")
    if not corpus.terms:
        raise MetricError("The reports hold no words. Check the reference and prediction texts.")


def batch_sizes(corpus: Corpus, draws: int) -> Iterator[int]:
    # A draw holds a few arrays over documents, and about four times as many over terms.
    step = max(1, _NUMBERS_PER_BATCH // max(len(corpus.groups), 4 * len(corpus.terms)))
    return (min(step, draws - start) for start in range(0, draws, step))


def split_weights(in_first: NDArray[np.bool_]) -> Weights:
    return in_first.astype(np.float32), (~in_first).astype(np.float32)


def _permuted(
    clusters: NDArray[np.intp], in_first: NDArray[np.bool_], draws: int, rng: np.random.Generator
) -> Weights:
    """Patients in one group trade labels with each other. A patient seen in both has the two swapped."""
    share = np.bincount(clusters, in_first) / np.bincount(clusters)
    in_one = (share == 0) | (share == 1)
    labels = share[in_one] == 1
    swapped = np.empty((draws, len(share)), dtype=bool)
    swapped[:, in_one] = rng.permuted(np.tile(labels, (draws, 1)), axis=1) != labels
    swapped[:, ~in_one] = rng.random((draws, (~in_one).sum())) < 0.5
    return split_weights(in_first[:, None] ^ swapped.T[clusters])


def resampled_weights(
    clusters: NDArray[np.intp], in_first: NDArray[np.bool_], draws: int, rng: np.random.Generator
) -> Weights:
    size = clusters.max() + 1
    times = [np.bincount(rng.integers(0, size, size), minlength=size) for _ in range(draws)]
    weights = np.array(times, dtype=np.float32).T[clusters]
    return weights * in_first[:, None], weights * ~in_first[:, None]


def associations(corpus: Corpus, weights: Weights, alpha: float) -> tuple[Association, Association]:
    """Draws × terms, for the references and the predictions under the same labels."""

    def of(counts: sparse.csr_array) -> Association:
        first, second = ((counts.T @ side).T.astype(np.float64) for side in weights)
        return association(first, second, alpha)

    return of(corpus.reference), of(corpus.prediction)


def _moves(reference: Association, prediction: Association) -> Floats:
    """What terms are tested and ranked by. z_disp would not do: it is near 0 for a word that vanished."""
    return np.abs(prediction.score - reference.score)


def waes(reference: Association, prediction: Association, min_displacement: float) -> Floats:
    """Draws × weightings × (overall, first group, second group, difference)."""
    z = displacement(reference, prediction)
    z[np.abs(z) < min_displacement] = 0
    weights = (np.broadcast_to(side.count, z.shape) for side in (reference, prediction))
    return np.stack([wae(z, count, reference.z) for count in weights], axis=1)


def _wae(groups: tuple[str, str], observed: Floats, permuted: Floats, resampled: Floats) -> Wae:
    overall, first, second, delta = (
        tested(observed[index], permuted[:, index], resampled[:, index], floor)
        for index, floor in enumerate((0.0, 0.0, 0.0, -inf))
    )
    return Wae(overall, dict(zip(groups, (first, second), strict=True)), delta)


def tested(observed: float, permuted: Floats, resampled: Floats, floor: float) -> Figure:
    if np.isnan(observed):
        return Figure(None, None, None)
    permuted, resampled = permuted[~np.isnan(permuted)], resampled[~np.isnan(resampled)]
    p = (1 + (np.abs(permuted) >= abs(observed) - _ROUNDING).sum()) / (1 + len(permuted))
    # Resampling adds noise to every z², so percentiles would lie above the estimate. Use their spread.
    reach = 1.96 * float(resampled.std(ddof=1)) if len(resampled) > 1 else 0.0
    interval = Interval(max(floor, float(observed) - reach), float(observed) + reach) if reach else None
    return Figure(float(observed), interval, float(p))


def _terms(names: list[str], reference: Association, prediction: Association, null: Floats) -> list[Term]:
    moves = _moves(reference, prediction)[0]
    hits = len(null) - np.searchsorted(np.sort(null), moves - _ROUNDING)
    columns = {
        "count_ref": reference.count[0].astype(int).tolist(),
        "count_pred": prediction.count[0].astype(int).tolist(),
        "s_ref": reference.log_ratio[0].tolist(),
        "s_pred": prediction.log_ratio[0].tolist(),
        "z_ref": reference.z[0].tolist(),
        "z_pred": prediction.z[0].tolist(),
        "z_disp": displacement(reference, prediction)[0].tolist(),
        "p_adjusted": ((1 + hits) / (1 + len(null))).tolist(),
    }
    terms = []
    for index in sorted(range(len(names)), key=lambda index: (-moves[index], names[index])):
        scores = {name: column[index] for name, column in columns.items()}
        kind = category(scores["z_ref"], scores["z_pred"])
        displaced = kind in ("erasure", "new_bias", "flip") and scores["p_adjusted"] <= ALPHA
        terms.append(Term(names[index], kind, displaced=displaced, **scores))
    return terms
