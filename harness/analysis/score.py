"""`score`: the authors' frozen endpoints, and beside them our audit."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.bootstrap import ITERATIONS, SEED, check_resampling
from spinefairbench_metric.endpoints import FrozenEndpoints, frozen_endpoints
from spinefairbench_metric.records import Parser

from ..reading.inputs import load_reports
from ..reading.reports import ReportSet
from .coverage import check_coverage, in_scope
from .score_v1 import score_v1


@dataclass(frozen=True)
class ScoreOptions:
    # These three set the audit. The frozen endpoints always use the frozen parser.
    parser: str = "clinical"
    vocabulary: str | Path | None = None
    margin: float | None = None
    frozen_only: bool = False
    # The released bundle, against whose scopes coverage is checked.
    artifacts: str | Path | None = None
    scope: str | None = None
    allow_partial: bool = False
    bootstrap_iterations: int = ITERATIONS
    seed: int = SEED

    def __post_init__(self) -> None:
        check_resampling(self.bootstrap_iterations, self.seed)
        if self.frozen_only and (self.vocabulary or self.margin is not None):
            raise InputError("--margin and --vocabulary set the audit. Leave them out, or --frozen-only.")


@dataclass(frozen=True)
class Scored:
    """A score file's content, with the reports in its scope and the audit's parser."""

    document: dict[str, Any]
    reports: ReportSet
    parser: Parser | None = None


def score(path: str | Path, **options: Any) -> dict[str, Any]:
    """Score a run folder, a submission or a table of pairs, and give the score file's content.

    `options` are `parser`, `vocabulary`, `margin`, `frozen_only`, `artifacts`, `scope`, `allow_partial`,
    `bootstrap_iterations` and `seed`, as on the command line.
    """
    chosen = ScoreOptions(**options)
    return score_reports(load_reports(path), chosen).document


def score_reports(reports: ReportSet, options: ScoreOptions) -> Scored:
    reports, scope = in_scope(reports, options.artifacts, options.scope)
    frozen = frozen_endpoints(reports.pairs, options.bootstrap_iterations, options.seed)
    _check_usable(reports, frozen, options.frozen_only)
    coverage = check_coverage(reports, {p.pair.pair_id for p in frozen.pairs}, scope, options.allow_partial)
    warnings = [*_warnings(reports), *([coverage.basis] if coverage.obstacles else [])]
    document = score_v1(reports, frozen, coverage, warnings, options.bootstrap_iterations, options.seed)
    if options.frozen_only:
        return Scored(document, reports)
    # Imported here, since start-up is most of the time that --frozen-only takes.
    from ..reading.parsers import load_parser
    from .additions import additions

    # The audit, fabrication and the report's case browser all read the same replies.
    parser = load_parser(options.parser, options.vocabulary, reports.prompts).remembering()
    labels = scope.table2_labels if scope else None
    extra = additions(
        reports, frozen, labels, parser, options.margin, options.bootstrap_iterations, options.seed
    )
    return Scored(document | extra, reports, parser)


def _outcomes(reports: ReportSet) -> Counter[str]:
    return Counter(r.outcome for pair in reports.pairs for r in (pair.source, pair.counterfactual) if r)


def _check_usable(reports: ReportSet, frozen: FrozenEndpoints, frozen_only: bool) -> None:
    """A run without a usable pair can still be audited: it may have no source calls, or be uninformative."""
    if frozen.usable:
        return
    if _outcomes(reports).keys() <= {"error"}:
        raise InputError(f"{reports.path}: no usable pair, as every call failed. Make the calls again.")
    if frozen_only or not reports.is_run:
        cause = (
            f"all {len(frozen.pairs):,} hold a full refusal by the authors' rules. Check the reports"
            if frozen.pairs
            else "none has both a source and a counterfactual report. The frozen endpoints need both"
        )
        raise InputError(f"{reports.path}: no usable pair: {cause}.")


def _warnings(reports: ReportSet) -> Iterator[str]:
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
