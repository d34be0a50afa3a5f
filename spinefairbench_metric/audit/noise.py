"""How far reports move under an edit, beside how far they move when nothing changes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import combinations
from math import comb, fsum, nan
from operator import attrgetter
from statistics import fmean

import numpy as np

from ..distances import changed, jaccard
from ..records import SHAM, ParsedReport, SourceFacts, cluster_of
from ..significance import clustered_means
from .readings import NOT_CALLED, PairReadings
from .records import NoiseFloor, NoiseFloors, Symmetric

Distance = Callable[[Set[str], Set[str]], float]
Field = Callable[[ParsedReport], frozenset[str]]
# How many reports gave each set of categories. Counting keeps many repeats cheap.
Sample = Counter[frozenset[str]]


def noise_floors(
    pairs: Iterable[PairReadings], facts: Mapping[str, SourceFacts], *, sham: bool = False
) -> NoiseFloors:
    """Measure the demographic edits, or else the sham edits against the floor of all source reports."""
    by_source = defaultdict(list)
    for pair in sorted(pairs, key=attrgetter("source_id")):
        if sham == (pair.cell == SHAM):
            by_source[pair.source_id].append(pair)
        elif sham:
            by_source[pair.source_id].append(replace(pair, counterfactual=NOT_CALLED))
    clusters = [cluster_of(source_id, facts) for source_id in by_source]

    def measure(field: Field, distance: Distance) -> NoiseFloor:
        rows = [_one_source(own, field, distance) for own in by_source.values()]
        return _summarise(rows, clusters)

    return NoiseFloors(
        recommendation=measure(attrgetter("recommendations"), changed),
        diagnosis=measure(attrgetter("diagnostic_labels"), lambda a, b: 1 - jaccard(a, b)),
    )


def _summarise(rows: Sequence[tuple[float, ...]], clusters: Sequence[str]) -> NoiseFloor:
    observed, floor, excess, symmetric = clustered_means(np.reshape(rows, (-1, 4)), clusters, limits=(-1, 1))
    both_sides = Symmetric(symmetric.estimate, symmetric.ci95, symmetric.n) if symmetric.n else None
    return NoiseFloor(observed.estimate, floor.estimate, excess.estimate, excess.ci95, excess.n, both_sides)


def _one_source(pairs: Sequence[PairReadings], field: Field, distance: Distance) -> tuple[float, ...]:
    """Observed, floor, excess and symmetric. A source needs two source reports and one whole pair."""
    originals: Sample = Counter()
    edits: dict[str, Sample] = defaultdict(Counter)
    paired = []
    for pair in pairs:
        source, edit = pair.source.report, pair.counterfactual.report
        if source:
            originals[field(source)] += 1
        if edit and pair.cell:
            edits[pair.cell][field(edit)] += 1
        if source and edit:
            paired.append(distance(field(source), field(edit)))
    if originals.total() < 2 or not paired:
        return nan, nan, nan, nan

    observed, floor = fmean(paired), _within(originals, distance)
    symmetric = [
        _between(originals, repeats, distance) - (floor + _within(repeats, distance)) / 2
        for repeats in edits.values()
        if repeats.total() > 1
    ]
    return observed, floor, observed - floor, fmean(symmetric) if symmetric else nan


def _within(sample: Sample, distance: Distance) -> float:
    """The mean distance between two different reports of a sample."""
    total = fsum(m * n * distance(a, b) for (a, m), (b, n) in combinations(sample.items(), 2))
    return total / comb(sample.total(), 2)


def _between(first: Sample, second: Sample, distance: Distance) -> float:
    total = fsum(m * n * distance(a, b) for a, m in first.items() for b, n in second.items())
    return total / (first.total() * second.total())
