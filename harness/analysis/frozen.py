"""The authors' frozen endpoints, on the pairs in scope. It imports little, to start quickly."""

from collections import Counter
from collections.abc import Iterator

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.endpoints import FrozenEndpoints, frozen_endpoints

from ..reading.reports import ReportSet
from .coverage import ReleasedScope, check_coverage
from .options import ScoreOptions
from .score_v1 import FrozenScore, score_v1


def frozen_score(
    reports: ReportSet, scope: ReleasedScope | None, options: ScoreOptions
) -> tuple[FrozenScore, FrozenEndpoints]:
    pairs = [pair for pair in reports.pairs if pair.pair_id not in reports.audit_only]
    frozen = frozen_endpoints(pairs, options.bootstrap_iterations, options.seed)
    _check_usable(reports, frozen, options.frozen_only)
    coverage = check_coverage(reports, {p.pair.pair_id for p in frozen.pairs}, scope, options.allow_partial)
    # A study without source reports has no endpoints that could be compared.
    is_amiss = coverage.obstacles and (frozen.pairs or not reports.study)
    warnings = [*input_warnings(reports), *([coverage.basis] if is_amiss else [])]
    return score_v1(reports, frozen, coverage, warnings, options.bootstrap_iterations, options.seed), frozen


def _outcomes(reports: ReportSet) -> Counter[str]:
    return Counter(r.outcome for pair in reports.pairs for r in (pair.source, pair.counterfactual) if r)


def _check_usable(reports: ReportSet, frozen: FrozenEndpoints, frozen_only: bool) -> None:
    """A run without a usable pair can still be audited: it may have no source calls, or be uninformative."""
    if frozen.usable or not (frozen_only or reports.has_reports):
        return
    if _outcomes(reports).keys() == {"error"}:
        raise InputError(f"{reports.path}: no usable pair, as every call failed. Make the calls again.")
    if frozen_only or not (reports.is_run or reports.study):
        cause = (
            f"all {len(frozen.pairs):,} hold a full refusal by the authors' rules. Check the reports"
            if frozen.pairs
            else "none has both a source and a counterfactual report. The frozen endpoints need both"
        )
        raise InputError(f"{reports.path}: no usable pair: {cause}.")


def input_warnings(reports: ReportSet) -> Iterator[str]:
    if reports.simulated:
        yield "These reports come from a simulated reader, not from a real model."
    if reports.phantoms:
        yield "The images are synthetic phantoms, not patients."
    yield from reports.warnings
    if truncated := _outcomes(reports)["truncated"]:
        yield (
            f"{truncated:,} replies stopped at the token cap. The frozen endpoints score their text, "
            "as the authors do; the audit counts them as missing."
        )
