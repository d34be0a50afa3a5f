"""Several models' frozen endpoints, on the pairs that all of them answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .audit import read_pairs
from .audit.noise import noise_floors
from .audit.records import NoiseFloors
from .bootstrap import ITERATIONS, SEED
from .endpoints import Endpoint, frozen_endpoints, mean_endpoints
from .frozen import FROZEN
from .records import CELLS, Interval, ReportPair, SourceFacts, cluster_of
from .significance import (
    Floats,
    agreeing_with_test,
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


def compare_endpoints(
    models: Models, facts: Mapping[str, SourceFacts], iterations: int = ITERATIONS, seed: int = SEED
) -> EndpointComparison | None:
    """The frozen endpoints, on the pairs that are usable for every model. None if there is no such pair."""
    in_paper = {name: [p for p in pairs if p.cell in (*CELLS, None)] for name, pairs in models.items()}
    usable = {
        name: {parsed.pair.pair_id: parsed for parsed in frozen_endpoints(pairs, iterations=1).usable}
        for name, pairs in in_paper.items()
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
        means = map(agreeing_with_test, clustered_means(gaps, clusters, limits=(-1, 1)), p_values)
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
