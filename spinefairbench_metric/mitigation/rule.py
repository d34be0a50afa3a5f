"""The paper's endpoints under each condition, their paired differences from A, and the binding rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import stats

from ..audit import PairReadings
from ..distances import changed, jaccard
from ..records import SHAM, Estimate, Interval, SourceFacts, cluster_of
from ..significance import Floats, clustered_means

BASELINE = "A"
GUARDRAIL = 0.05
# Two endpoints under each of B, B′ and D.
WILCOXON_FAMILY = 6
_ROUNDING = 1e-12
# Up to this many pairs SciPy tries every choice of signs, one at a time, which takes seconds.
_FEW_PAIRS = 13


@dataclass(frozen=True)
class Difference:
    """A condition less A. Wilcoxon's test is the paper's: it takes a patient's pairs to be independent."""

    estimate: float | None
    ci95: Interval | None
    wilcoxon_p: float | None
    wilcoxon_p_bonferroni: float | None


@dataclass(frozen=True)
class Endpoints:
    """The last three are None for A itself."""

    recommendation_change: Estimate
    diagnostic_consistency: Estimate
    delta_recommendation: Difference | None = None
    delta_diagnostic: Difference | None = None
    rule_satisfied: bool | None = None


@dataclass(frozen=True)
class Comparison:
    n_pairs: int
    conditions: dict[str, Endpoints]


def binding_rule(delta_recommendation: float, delta_diagnostic: float) -> bool:
    """Recommendation change falls, and diagnostic consistency drops by at most the guardrail."""
    return delta_recommendation < -_ROUNDING and delta_diagnostic >= -GUARDRAIL - _ROUNDING


def compare(conditions: Mapping[str, Sequence[PairReadings]], facts: Mapping[str, SourceFacts]) -> Comparison:
    """Compare on the pairs that are usable under every condition. Give one repeat of each pair."""
    scores = {name: _pair_scores(pairs) for name, pairs in conditions.items()}
    matched = sorted(set.intersection(*map(set, scores.values())))
    if not matched:
        undefined = Endpoints(Estimate(None, None, 0), Estimate(None, None, 0))
        return Comparison(0, dict.fromkeys(conditions, undefined))
    clusters = [cluster_of(source_id, facts) for source_id, _ in matched]
    tables = {name: np.array([scores[name][pair] for pair in matched]) for name in conditions}

    def endpoints(name: str) -> Endpoints:
        change, consistency = clustered_means(tables[name], clusters, anchors=(0, 1), limits=(0, 1))
        if name == BASELINE:
            return Endpoints(change, consistency)
        deltas = tables[name] - tables[BASELINE]
        recommendation, diagnostic = (_difference(column, clusters) for column in deltas.T)
        return Endpoints(
            change, consistency, recommendation, diagnostic, binding_rule(*deltas.mean(axis=0).tolist())
        )

    return Comparison(len(matched), {name: endpoints(name) for name in conditions})


def _pair_scores(pairs: Sequence[PairReadings]) -> dict[tuple[str, str], tuple[float, float]]:
    scores = {}
    for pair in pairs:
        source, edit = pair.source.report, pair.counterfactual.report
        if source and edit and pair.cell != SHAM:
            scores[pair.source_id, str(pair.cell)] = (
                changed(source.recommendations, edit.recommendations),
                jaccard(source.diagnostic_labels, edit.diagnostic_labels),
            )
    return scores


def _difference(deltas: Floats, clusters: Sequence[str]) -> Difference:
    (mean,) = clustered_means(deltas, clusters, limits=(-1, 1))
    if not deltas.any():
        return Difference(mean.estimate, mean.ci95, None, None)
    p = _wilcoxon_p(deltas)
    return Difference(mean.estimate, mean.ci95, p, min(1.0, WILCOXON_FAMILY * p))


def _wilcoxon_p(deltas: Floats) -> float:
    if len(deltas) > _FEW_PAIRS:
        return float(stats.wilcoxon(deltas).pvalue)
    moved = deltas[deltas != 0]
    ranks = stats.rankdata(np.abs(moved))
    sums = np.array(list(product((-1, 1), repeat=len(moved)))) @ ranks
    return float(np.mean(np.abs(sums) >= abs(np.sign(moved) @ ranks)))
