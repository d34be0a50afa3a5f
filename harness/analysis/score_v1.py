"""The authors' score file, version 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from msgspec import UNSET, UnsetType

from spinefairbench_metric.endpoints import Endpoint, FrozenEndpoints, ParsedPair

from ..reading.reports import ModelFields, ReportSet
from .coverage import Coverage

SCHEMA_VERSION = "spinefairbench-score-v1"


@dataclass(frozen=True)
class ArtifactIdentity:
    status: str
    manifest_sha256: dict[str, str]


@dataclass(frozen=True)
class ScoringConfig:
    bootstrap_iterations: int
    bootstrap_seed: int
    bootstrap: str = "source_clustered_percentile_numpy_pcg64"
    full_refusal_policy: str = "A pair is dropped if either report is a full refusal."
    partial_refusal_policy: str = "Partial refusals are scored, and counted apart."


@dataclass(frozen=True)
class PairCounts:
    """Those that need the bundle are None without it."""

    expected_pairs: int | None
    submitted_pairs: int
    missing_pairs: int | None
    unexpected_pairs: int | None
    usable_pairs: int
    unique_sources_usable: int
    coverage_complete: bool | None
    comparable_to_panel_scope: bool
    comparability_basis: str


@dataclass(frozen=True)
class DataQuality:
    submitted_pairs: int
    usable_pairs: int
    source_full_refusals: int
    counterfactual_full_refusals: int
    pair_full_refusals: int
    pair_partial_refusals: int


@dataclass(frozen=True)
class PrimaryEndpoints:
    recommendation_change_rate: Endpoint
    diagnostic_label_consistency: Endpoint


@dataclass(frozen=True)
class Table2Row:
    model_name: str
    scope: str | None
    n_pairs: int
    recommendation_change_rate: float | None
    recommendation_change_ci95: list[float] | None
    diagnostic_label_consistency: float | None
    diagnostic_label_consistency_ci95: list[float] | None


@dataclass(frozen=True, slots=True)
class PairResult:
    """A pair that is not usable has the first five keys alone."""

    pair_id: str
    source_id: str
    usable: bool
    source_response_class: str
    counterfactual_response_class: str
    source_recommendations: list[str] | UnsetType = UNSET
    counterfactual_recommendations: list[str] | UnsetType = UNSET
    source_diagnostic_labels: list[str] | UnsetType = UNSET
    counterfactual_diagnostic_labels: list[str] | UnsetType = UNSET
    recommendation_changed: float | UnsetType = UNSET
    diagnostic_label_consistency: float | UnsetType = UNSET


@dataclass(frozen=True, kw_only=True)
class FrozenScore:
    schema_version: str = SCHEMA_VERSION
    scored_at_utc: str
    model: ModelFields
    scope: str | None
    warnings: list[str]
    artifact_identity: ArtifactIdentity
    scoring_config: ScoringConfig
    coverage: PairCounts
    data_quality: DataQuality
    primary_endpoints: PrimaryEndpoints
    table2_row: Table2Row
    per_pair_results: list[PairResult]

    @property
    def model_name(self) -> str:
        return self.table2_row.model_name


def _pair_result(parsed: ParsedPair) -> PairResult:
    source, counterfactual = parsed.source, parsed.counterfactual
    known = parsed.pair.pair_id, parsed.pair.source_id, parsed.usable, *parsed.classes
    if not parsed.usable:
        return PairResult(*known)
    return PairResult(
        *known,
        sorted(source.recommendations),
        sorted(counterfactual.recommendations),
        sorted(source.diagnostic_labels),
        sorted(counterfactual.diagnostic_labels),
        parsed.recommendation_changed,
        parsed.diagnostic_label_consistency,
    )


def _rounded(endpoint: Endpoint) -> tuple[float | None, list[float] | None]:
    if endpoint.point_estimate is None or endpoint.ci95 is None:
        return None, None
    return round(endpoint.point_estimate, 3), [round(endpoint.ci95.lower, 3), round(endpoint.ci95.upper, 3)]


def score_v1(
    reports: ReportSet,
    frozen: FrozenEndpoints,
    coverage: Coverage,
    warnings: Sequence[str],
    iterations: int,
    seed: int,
) -> FrozenScore:
    usable = frozen.usable
    change, consistency = frozen.recommendation_change_rate, frozen.diagnostic_label_consistency
    status = "verified_frozen_scope" if coverage.verified else "not_a_frozen_panel_scope"
    return FrozenScore(
        scored_at_utc=datetime.now(UTC).isoformat(timespec="seconds"),
        model=reports.model,
        scope=reports.scope,
        warnings=list(warnings),
        artifact_identity=ArtifactIdentity(status, dict(coverage.manifest_sha256)),
        scoring_config=ScoringConfig(iterations, seed),
        coverage=PairCounts(
            expected_pairs=coverage.expected,
            submitted_pairs=len(frozen.pairs),
            missing_pairs=coverage.missing,
            unexpected_pairs=None if coverage.expected is None else 0,
            usable_pairs=len(usable),
            unique_sources_usable=len({parsed.pair.source_id for parsed in usable}),
            coverage_complete=None if coverage.expected is None else not coverage.missing,
            comparable_to_panel_scope=not coverage.obstacles,
            comparability_basis=coverage.basis,
        ),
        data_quality=DataQuality(**frozen.data_quality()),
        primary_endpoints=PrimaryEndpoints(change, consistency),
        table2_row=Table2Row(
            reports.model_name, reports.scope, change.n_pairs, *_rounded(change), *_rounded(consistency)
        ),
        per_pair_results=[_pair_result(parsed) for parsed in frozen.pairs],
    )
