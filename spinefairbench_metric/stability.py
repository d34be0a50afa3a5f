"""The stability gap of the paper's §7: diagnostic consistency less the stability of recommendations.

The paper sets graded overlap of diagnoses against exact match of recommendations, which alone tends to make
the gap positive. So it is also given with each of those distances on both sides.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from itertools import combinations
from math import nan
from statistics import fmean
from typing import Literal

import numpy as np

from .distances import changed, jaccard
from .records import Estimate, ParsedReport, SourceFacts, cluster_of
from .significance import clustered_means

Distances = Literal["paper", "jaccard", "exact"]
_Distance = Callable[[Set[str], Set[str]], float]


def _unshared(first: Set[str], second: Set[str]) -> float:
    return 1 - jaccard(first, second)


# For recommendations, and for diagnoses.
_DISTANCES: Mapping[Distances, tuple[_Distance, _Distance]] = {
    "paper": (changed, _unshared),
    "jaccard": (_unshared, _unshared),
    "exact": (changed, changed),
}


@dataclass(frozen=True)
class StabilityGap:
    """Means over pairs. Above 0, recommendations change more than diagnoses do."""

    parser: str
    distances: Distances
    gap: Estimate
    # Between two reports on the unchanged image, and the gap less that. They need two pairs of one source.
    floor: Estimate
    excess: Estimate


def pair_gap(first: ParsedReport, second: ParsedReport, distances: Distances) -> float:
    advice, diagnosis = _DISTANCES[distances]
    return advice(first.recommendations, second.recommendations) - diagnosis(
        first.diagnostic_labels, second.diagnostic_labels
    )


def stability_gaps(
    pairs: Iterable[tuple[str, ParsedReport, ParsedReport]], facts: Mapping[str, SourceFacts], parser: str
) -> list[StabilityGap]:
    """`pairs` are a source's id, its report and its counterfactual's. Intervals are by patient."""
    by_source = defaultdict(list)
    for source_id, *reports in pairs:
        by_source[source_id].append(reports)
    clusters = [cluster_of(source_id, facts) for source_id, own in by_source.items() for _ in own]

    def measure(distances: Distances) -> StabilityGap:
        rows = []
        for own in by_source.values():
            twice = [pair_gap(a, b, distances) for (a, _), (b, _) in combinations(own, 2)]
            floor = fmean(twice) if twice else nan
            rows += [(pair_gap(source, edit, distances), floor) for source, edit in own]
        table = np.array(rows)
        gap, floors = clustered_means(table, clusters, limits=(-1, 1))
        (excess,) = clustered_means(table[:, 0] - table[:, 1], clusters, limits=(-2, 2))
        return StabilityGap(parser, distances, gap, floors, excess)

    return [measure(distances) for distances in _DISTANCES] if clusters else []
