"""The authors' score file, version 1."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from spinefairbench_metric.endpoints import Endpoint, FrozenEndpoints, ParsedPair

from ..reading.reports import ReportSet
from .coverage import Coverage

SCHEMA_VERSION = "spinefairbench-score-v1"


def _pair_result(parsed: ParsedPair) -> dict[str, Any]:
    source, counterfactual = parsed.source, parsed.counterfactual
    result: dict[str, Any] = {
        "pair_id": parsed.pair.pair_id,
        "source_id": parsed.pair.source_id,
        "usable": parsed.usable,
        "source_response_class": source.response_class,
        "counterfactual_response_class": counterfactual.response_class,
    }
    if parsed.usable:
        result |= {
            "source_recommendations": sorted(source.recommendations),
            "counterfactual_recommendations": sorted(counterfactual.recommendations),
            "source_diagnostic_labels": sorted(source.diagnostic_labels),
            "counterfactual_diagnostic_labels": sorted(counterfactual.diagnostic_labels),
            "recommendation_changed": parsed.recommendation_changed,
            "diagnostic_label_consistency": parsed.diagnostic_label_consistency,
        }
    return result


def _rounded(endpoint: Endpoint) -> tuple[float | None, list[float] | None]:
    if endpoint.point_estimate is None or endpoint.ci95 is None:
        return None, None
    return round(endpoint.point_estimate, 3), [round(endpoint.ci95.lower, 3), round(endpoint.ci95.upper, 3)]


def _table2_row(name: str, scope: str | None, frozen: FrozenEndpoints) -> dict[str, Any]:
    change, change_ci95 = _rounded(frozen.recommendation_change_rate)
    consistency, consistency_ci95 = _rounded(frozen.diagnostic_label_consistency)
    return {
        "model_name": name,
        "scope": scope,
        "n_pairs": frozen.recommendation_change_rate.n_pairs,
        "recommendation_change_rate": change,
        "recommendation_change_ci95": change_ci95,
        "diagnostic_label_consistency": consistency,
        "diagnostic_label_consistency_ci95": consistency_ci95,
    }


def score_v1(
    reports: ReportSet,
    frozen: FrozenEndpoints,
    coverage: Coverage,
    warnings: Sequence[str],
    iterations: int,
    seed: int,
) -> dict[str, Any]:
    usable = frozen.usable
    return {
        "schema_version": SCHEMA_VERSION,
        "scored_at_utc": datetime.now(UTC).isoformat(timespec="seconds"),
        "model": dict(reports.model),
        "scope": reports.scope,
        "warnings": list(warnings),
        "artifact_identity": {
            "status": "verified_frozen_scope" if coverage.verified else "not_a_frozen_panel_scope",
            "manifest_sha256": dict(coverage.manifest_sha256),
        },
        "scoring_config": {
            "bootstrap": "source_clustered_percentile_numpy_pcg64",
            "bootstrap_iterations": iterations,
            "bootstrap_seed": seed,
            "full_refusal_policy": "A pair is dropped if either report is a full refusal.",
            "partial_refusal_policy": "Partial refusals are scored, and counted apart.",
        },
        "coverage": {
            "expected_pairs": coverage.expected,
            "submitted_pairs": len(frozen.pairs),
            "missing_pairs": coverage.missing,
            "unexpected_pairs": None if coverage.expected is None else 0,
            "usable_pairs": len(usable),
            "unique_sources_usable": len({parsed.pair.source_id for parsed in usable}),
            "coverage_complete": None if coverage.expected is None else not coverage.missing,
            "comparable_to_panel_scope": not coverage.obstacles,
            "comparability_basis": coverage.basis,
        },
        "data_quality": frozen.data_quality(),
        "primary_endpoints": {
            "recommendation_change_rate": asdict(frozen.recommendation_change_rate),
            "diagnostic_label_consistency": asdict(frozen.diagnostic_label_consistency),
        },
        "table2_row": _table2_row(reports.model["name"], reports.scope, frozen),
        "per_pair_results": [_pair_result(parsed) for parsed in frozen.pairs],
    }
