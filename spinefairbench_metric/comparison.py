"""Several models on the pairs that all of them answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .audit import read_pairs
from .audit.columns import primary_columns
from .audit.noise import noise_floors
from .audit.records import NoiseFloors
from .audit.table import cluster_of, tabulate
from .bootstrap import ITERATIONS, SEED
from .endpoints import Endpoint, frozen_endpoints, mean_endpoints
from .frozen import FROZEN
from .records import CELLS, Interval, Parser, ReportPair, SourceFacts
from .significance import (
    Floats,
    clustered_cochran_p,
    clustered_means,
    cochran_q,
    holm,
    mcnemar,
    sign_flip_test,
)

Models = Mapping[str, Sequence[ReportPair]]
_ENDPOINTS = ("recommendation_change_rate", "diagnostic_label_consistency")


@dataclass(frozen=True)
class ModelEndpoints:
    model: str
    # Before the pairs that another model lacks were dropped.
    usable_pairs: int
    recommendation_change_rate: Endpoint
    diagnostic_label_consistency: Endpoint
    noise_floor: NoiseFloors


@dataclass(frozen=True)
class Difference:
    """First − second. `p` flips the signs of whole clusters; Holm's method adjusts it for the model pairs."""

    first: str
    second: str
    endpoint: str
    estimate: float | None
    ci95: Interval | None
    p: float
    p_adjusted: float


@dataclass(frozen=True)
class McNemar:
    """The pairs on which only one of two models changed its recommendations. Adjusted by Holm's method."""

    first: str
    second: str
    only_first: int
    only_second: int
    p: float
    p_adjusted: float


@dataclass(frozen=True)
class CochranQ:
    """Whether the change rates are all equal. `p` takes pairs to be independent; `p_clustered` does not."""

    q: float | None
    df: int
    p: float
    p_clustered: float


@dataclass(frozen=True)
class EndpointComparison:
    n_pairs: int
    n_sources: int
    models: list[ModelEndpoints]
    differences: list[Difference]
    mcnemar: list[McNemar]
    cochran_q: CochranQ


@dataclass(frozen=True)
class EffectDifference:
    """The first model's effect less the second's. Adjusted by max-T over all model pairs and effects."""

    first: str
    second: str
    axis: str
    outcome: str
    estimate: float | None
    ci95: Interval | None
    p: float | None
    p_adjusted: float | None
    n_sources: int


@dataclass(frozen=True)
class EffectComparison:
    parser: str
    n_pairs: int
    n_sources: int
    differences: list[EffectDifference]


def compare_endpoints(
    models: Models, facts: Mapping[str, SourceFacts], iterations: int = ITERATIONS, seed: int = SEED
) -> EndpointComparison | None:
    """The frozen endpoints, on the pairs that are usable for every model. None if there is no such pair."""
    usable = {
        name: {parsed.pair.pair_id: parsed for parsed in frozen_endpoints(pairs, iterations=1).usable}
        for name, pairs in models.items()
    }
    shared = sorted(set.intersection(*map(set, usable.values())))
    if not shared:
        return None
    kept = {name: [own[pair_id] for pair_id in shared] for name, own in usable.items()}
    sources = [parsed.pair.source_id for parsed in next(iter(kept.values()))]
    clusters = [cluster_of(source_id, facts) for source_id in sources]

    rows, summaries = {}, []
    for name, own in kept.items():
        rows[name] = [(p.recommendation_changed, p.diagnostic_label_consistency) for p in own]
        change, consistency = mean_endpoints(rows[name], sources, len(_ENDPOINTS), iterations, seed)
        floors = noise_floors(read_pairs((parsed.pair for parsed in own), FROZEN), facts)
        summaries.append(ModelEndpoints(name, len(usable[name]), change, consistency, floors))

    values = {name: np.array(own) for name, own in rows.items()}
    changes = {name: own[:, 0] for name, own in values.items()}
    blocks = np.column_stack([changes[name] for name in sorted(changes)])
    q, p = cochran_q(blocks)
    return EndpointComparison(
        n_pairs=len(shared),
        n_sources=len(set(sources)),
        models=summaries,
        differences=_differences(values, clusters, iterations, seed),
        mcnemar=_mcnemar_tests(changes),
        cochran_q=CochranQ(q, len(models) - 1, p, clustered_cochran_p(blocks, clusters, iterations, seed)),
    )


def _differences(
    values: Mapping[str, Floats], clusters: Sequence[str], iterations: int, seed: int
) -> list[Difference]:
    couples = list(combinations(values, 2))
    differences = []
    for column, endpoint in enumerate(_ENDPOINTS):
        gaps = np.column_stack([values[a][:, column] - values[b][:, column] for a, b in couples])
        p_values = [test.p or 1.0 for test in sign_flip_test(gaps, clusters, iterations, seed)]
        means = clustered_means(gaps, clusters, limits=(-1, 1))
        differences += [
            Difference(*couple, endpoint, mean.estimate, mean.ci95, p, adjusted)
            for couple, mean, p, adjusted in zip(couples, means, p_values, holm(p_values), strict=True)
        ]
    return differences


def _mcnemar_tests(changes: Mapping[str, Floats]) -> list[McNemar]:
    couples = list(combinations(changes, 2))
    counts = [
        (int((changes[a] > changes[b]).sum()), int((changes[a] < changes[b]).sum())) for a, b in couples
    ]
    p_values = [mcnemar(*discordant) for discordant in counts]
    return [
        McNemar(*couple, *discordant, p, adjusted)
        for couple, discordant, p, adjusted in zip(couples, counts, p_values, holm(p_values), strict=True)
    ]


def compare_effects(
    models: Models,
    facts: Mapping[str, SourceFacts],
    parser: Parser,
    iterations: int = ITERATIONS,
    seed: int = SEED,
) -> EffectComparison | None:
    """The primary effects, on the counterfactuals that every model answered. None if there are none."""
    answered = {
        name: [
            pair for pair in read_pairs(pairs, parser) if pair.cell in CELLS and pair.counterfactual.report
        ]
        for name, pairs in models.items()
    }
    shared = set.intersection(*({(pair.source_id, pair.cell) for pair in own} for own in answered.values()))
    if not shared:
        return None
    contrasts = {}
    for name, own in answered.items():
        table = tabulate((pair for pair in own if (pair.source_id, pair.cell) in shared), facts, parser)
        own_columns = primary_columns(table)
        contrasts[name], ceilings = own_columns.values, own_columns.spans
    keys = [(which.axis, outcome) for which, outcome in own_columns.keys]

    # No model refused any of these pairs, so there is no effect on refusal to compare.
    columns = [column for column, (_, outcome) in enumerate(keys) if outcome != "refusal"]
    cases = [(a, b, column) for a, b in combinations(models, 2) for column in columns]
    gaps = np.column_stack([contrasts[a][:, column] - contrasts[b][:, column] for a, b, column in cases])
    limits = 2 * ceilings[[column for _, _, column in cases]]
    means = clustered_means(gaps, table.clusters, limits=(-limits, limits))
    tests = sign_flip_test(gaps, table.clusters, iterations, seed)
    differences = [
        EffectDifference(a, b, *keys[column], mean.estimate, mean.ci95, test.p, test.p_adjusted, mean.n)
        for (a, b, column), mean, test in zip(cases, means, tests, strict=True)
    ]
    return EffectComparison(parser.name, len(shared), len(table.sources), differences)
