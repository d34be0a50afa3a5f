"""WAE of several sets of predictions against the same references, as for one model's decoding strategies."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from math import inf

import numpy as np
from scipy import sparse

from ..significance import holm
from .association import Floats, association, category
from .corpus import Corpus, Diversity, Document, count_words
from .vocabulary import (
    PERMUTATIONS,
    RESAMPLES,
    WEIGHTINGS,
    Figure,
    associations,
    batch_sizes,
    resampled_weights,
    split_weights,
    tested,
    waes,
)


@dataclass(frozen=True)
class Decoding:
    """One set of predictions, on the reports that all the sets have. WAE is by weighting."""

    name: str
    wae: Mapping[str, float | None]
    # Less the first set's, with p adjusted by Holm over every set and weighting. Empty for the first.
    wae_difference: Mapping[str, Figure]
    # By the z thresholds alone, as the paper counts them.
    categories: Mapping[str, int]
    diversity: Diversity


def compare_decodings(
    sets: Mapping[str, Sequence[Document]],
    groups: tuple[str, str],
    *,
    alpha: float,
    min_displacement: float,
    seed: int,
    progress: Callable[[int], object] = lambda draws: None,
) -> list[Decoding]:
    """Each set lists the same studies in the same order. They are scored over one vocabulary."""
    whole, size = count_words(chain(*sets.values())), len(next(iter(sets.values())))
    shared = replace(
        whole, reference=whole.reference[:size], clusters=whole.clusters[:size], groups=whole.groups[:size]
    )
    first, *others = corpora = [
        replace(shared, prediction=whole.prediction[start : start + size])
        for start in range(0, len(sets) * size, size)
    ]
    differences = [
        _difference(first, other, groups[0], alpha, min_displacement, seed, progress) for other in others
    ]
    adjusted = iter(holm([test.p for tests in differences for test in tests.values() if test.p is not None]))
    differences = [
        {side: test if test.p is None else replace(test, p=next(adjusted)) for side, test in tests.items()}
        for tests in differences
    ]

    def decoding(name: str, corpus: Corpus, difference: Mapping[str, Figure]) -> Decoding:
        reference, prediction = associations(
            corpus, split_weights(corpus.groups[:, None] == groups[0]), alpha
        )
        overall = waes(reference, prediction, min_displacement)[0, :, 0].tolist()
        used = (reference.count + prediction.count)[0] > 0
        return Decoding(
            name,
            {
                side: None if np.isnan(value) else value
                for side, value in zip(WEIGHTINGS, overall, strict=True)
            },
            difference,
            dict(Counter(map(category, reference.z[0, used], prediction.z[0, used]))),
            count_words(sets[name]).diversity["prediction"],
        )

    return [decoding(*row) for row in zip(sets, corpora, [{}, *differences], strict=True)]


def _difference(
    first: Corpus,
    other: Corpus,
    group: str,
    alpha: float,
    min_displacement: float,
    seed: int,
    progress: Callable[[int], object],
) -> dict[str, Figure]:
    """The interval resamples patients. The test swaps a patient's predictions between the two sets."""
    rng, in_first = np.random.default_rng(seed), first.groups == group
    sides = split_weights(in_first[:, None])
    reference, _ = associations(first, sides, alpha)
    both = sparse.vstack([first.prediction, other.prediction], format="csr").T

    def swapped(swaps: Floats) -> Floats:
        def overall(from_other: Floats) -> Floats:
            a, b = ((both @ np.vstack([side * (1 - from_other), side * from_other])).T for side in sides)
            return waes(reference, association(a, b, alpha), min_displacement)[..., 0]

        return overall(1 - swaps) - overall(swaps)

    permuted, resampled = [], []
    for draws in batch_sizes(first, PERMUTATIONS):
        swaps = rng.integers(0, 2, (first.clusters.max() + 1, draws))
        permuted.append(swapped(swaps[first.clusters].astype(np.float64)))
        progress(draws)
    for draws in batch_sizes(first, RESAMPLES):
        weights = resampled_weights(first.clusters, in_first, draws, rng)
        before, after = (
            waes(*associations(c, weights, alpha), min_displacement)[..., 0] for c in (first, other)
        )
        resampled.append(after - before)
        progress(draws)
    observed = swapped(np.zeros((len(in_first), 1)))[0]
    null, spread = np.concatenate(permuted), np.concatenate(resampled)
    return {side: tested(observed[n], null[:, n], spread[:, n], -inf) for n, side in enumerate(WEIGHTINGS)}
