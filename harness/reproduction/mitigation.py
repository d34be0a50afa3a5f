"""Table 3, from the stored replies of the authors' mitigation runs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from spinefairbench_dataset.records import split_pair_id
from spinefairbench_dataset.release import Bundle
from spinefairbench_dataset.release.mitigation import STEPS, StoredMitigation
from spinefairbench_metric.audit import PairReadings, Reading
from spinefairbench_metric.audit.readings import NOT_CALLED
from spinefairbench_metric.frozen.stage1 import primary_diagnosis
from spinefairbench_metric.mitigation.gate import GATE
from spinefairbench_metric.mitigation.readings import paper_single, paper_staged
from spinefairbench_metric.mitigation.rule import BASELINE, WILCOXON_FAMILY, Comparison, compare
from spinefairbench_metric.records import Report

from ..document import Span, shown
from .figures import Figure
from .follow_up import Models
from .published import Value, published_figures

Conditions = Mapping[str, Sequence[PairReadings]]

_COLUMNS = {
    "stage1_parse_rate": "stage 1",
    "status": "status",
    "recommendation_change_a": "rec. A",
    "recommendation_change_b": "rec. B",
    "delta_recommendation": "Δ rec.",
    "diagnostic_consistency_a": "diag. A",
    "diagnostic_consistency_b": "diag. B",
    "delta_diagnostic": "Δ diag.",
}


def figures(bundle: Bundle, main_panel: Models) -> list[Figure]:
    """Empty if the bundle lacks the mitigation's replies."""
    stored = StoredMitigation(bundle)
    if not stored.exists:
        return []
    readings = _readings(stored, main_panel)
    found, interpreted = [], {}
    for model, published in published_figures().table3.models.items():
        ours = _gate(stored, model)
        # A model that stops at the gate has no pairs to match, so its A is over all of its pairs.
        matched = readings[model] if ours["status"] == "passed" else {BASELINE: readings[model][BASELINE]}
        comparison = compare(matched, {})
        ours |= _endpoints(comparison)
        if comparison.n_pairs and len(matched) > 1:
            interpreted[model] = comparison
        found += [
            Figure("Table 3: mitigation", model, name, ours.get(key), published[key])
            for key, name in _COLUMNS.items()
        ]
    return [*found, *_unpublished(interpreted)]


def _gate(stored: StoredMitigation, model: str) -> dict[str, Value]:
    if model in stored.excluded_models:
        return {"status": "excluded"}
    if not (sample := stored.gate_sample(model)):
        return {"status": None}
    rate = sum(primary_diagnosis(text or "") is not None for text in sample) / len(sample)
    return {"stage1_parse_rate": rate, "status": "passed" if rate >= GATE else "below_gate"}


def _endpoints(comparison: Comparison) -> dict[str, Value]:
    single, staged = comparison.conditions[BASELINE], comparison.conditions.get("B")
    row: dict[str, Value] = {
        "recommendation_change_a": single.recommendation_change.estimate,
        "diagnostic_consistency_a": single.diagnostic_consistency.estimate,
    }
    if staged and staged.delta_recommendation and staged.delta_diagnostic:
        row |= {
            "status": "rule_satisfied" if staged.rule_satisfied else "rule_not_satisfied",
            "recommendation_change_b": staged.recommendation_change.estimate,
            "diagnostic_consistency_b": staged.diagnostic_consistency.estimate,
            "delta_recommendation": staged.delta_recommendation.estimate,
            "delta_diagnostic": staged.delta_diagnostic.estimate,
        }
    return row


def _unpublished(interpreted: Mapping[str, Comparison]) -> Iterator[Figure]:
    tests = WILCOXON_FAMILY * len(interpreted)
    section = f"Beyond Table 3: each condition less A, with our 95% CI and Wilcoxon p × {tests}"
    for model, comparison in interpreted.items():
        for condition, endpoints in comparison.conditions.items():
            row = f"{model} {condition.replace('_prime', '′')}"
            for name, delta in (
                ("rec.", endpoints.delta_recommendation),
                ("diag.", endpoints.delta_diagnostic),
            ):
                if delta and delta.ci95:
                    text = shown(Span.of(delta), "+.3f")
                    p = None if delta.wilcoxon_p is None else min(1.0, tests * delta.wilcoxon_p)
                    yield Figure(section, row, "pairs", comparison.n_pairs, None, 0)
                    yield Figure(section, row, f"Δ {name}", text, None)
                    yield Figure(section, row, f"p, {name}", p, None)


def _readings(stored: StoredMitigation, main_panel: Models) -> dict[str, Conditions]:
    """By model and condition. A is the main panel's, unless the mitigation's own panel repeats it."""
    calls: defaultdict[tuple[str, str], dict[str, dict[str, Reading]]] = defaultdict(dict)
    for call in stored.calls():
        if call.text is not None:
            reply, diagnosis = Report(call.text), primary_diagnosis(call.findings or "")
            reading = paper_single(reply) if call.condition == BASELINE else paper_staged(diagnosis, reply)
            calls[call.model, call.condition].setdefault(call.pair_id, {})[call.role] = reading

    def pairs(model: str, condition: str) -> list[PairReadings]:
        return [
            PairReadings(
                *split_pair_id(pair_id), roles.get("source", NOT_CALLED), roles.get("generated", NOT_CALLED)
            )
            for pair_id, roles in calls[model, condition].items()
        ]

    readings = {}
    for model in published_figures().table3.models:
        conditions = {condition: pairs(model, condition) for condition in STEPS.values()}
        conditions[BASELINE] = conditions[BASELINE] or [
            PairReadings(
                pair.source_id, pair.cell, paper_single(pair.source), paper_single(pair.counterfactual)
            )
            for pair in main_panel[model]
        ]
        readings[model] = conditions
    return dict(readings)
