"""A whole score: the authors' frozen endpoints, and beside them our audit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from spinefairbench_metric.audit import Audit, PairReadings, look_at, read_pairs
from spinefairbench_metric.audit.records import Stopping
from spinefairbench_metric.fabrication import FabricationAndOmission, fabrication_and_omission
from spinefairbench_metric.group_accuracy import AccuracyByGroup, accuracy_by_group
from spinefairbench_metric.secondary import SecondaryEndpoints, secondary_endpoints
from spinefairbench_metric.stability import StabilityGap

from .. import __version__
from ..reading.outcomes import with_outcomes
from ..reading.parsers import load_parser
from ..reading.readers import Readers
from ..reading.reports import ReportSet, RunProvenance
from ..records import JsonObject
from .coverage import in_scope
from .defences import Defences
from .frozen import frozen_score
from .options import ScoreOptions
from .recurring import recurring_warnings
from .score_v1 import FrozenScore
from .stability import gaps_of
from .study import StudySummary, analysis_plan, study_audit, study_warnings, summarise, under_study


@dataclass(frozen=True)
class Provenance:
    spinefairbench_version: str
    design: str | None
    simulated: bool
    phantoms: bool
    prompt_sha256: str | None
    dataset_fingerprint: str | None
    run: RunProvenance | None


@dataclass(frozen=True, kw_only=True)
class Score(FrozenScore):
    """A score file. A field added since the first release needs a default, so that older files open."""

    audit: Audit
    secondary_endpoints: SecondaryEndpoints
    fabrication_and_omission: FabricationAndOmission | None
    edit_strength: JsonObject | None
    provenance: Provenance
    accuracy_by_group: AccuracyByGroup | None = None
    study: StudySummary | None = None
    stability_gap: Sequence[StabilityGap] = ()


@dataclass(frozen=True)
class Scored:
    """A score, with the reports in its scope and, pair for pair, what the audit read in them."""

    score: Score
    reports: ReportSet
    readings: Sequence[PairReadings]


def score_reports(reports: ReportSet, options: ScoreOptions) -> Scored:
    options, plan = under_study(options, reports.study), analysis_plan(reports.study)
    readers = Readers(options, reports)
    defences = Defences(readers, plan, options.labels, reports.pairs)
    reports, scope = in_scope(reports, options.artifacts, options.scope)
    base, frozen = frozen_score(reports, scope, options)
    facts, iterations, seed = reports.facts, options.bootstrap_iterations, options.seed

    parser, readings = readers.first, with_outcomes(reports, readers.read(reports), readers.judge)
    # The frozen parser would count "no fracture" as an invented one.
    clinical = (
        parser
        if parser.name == "clinical"
        else load_parser("clinical", prompts=reports.prompts).remembering()
    )
    labelled = readings
    if clinical is not parser:
        labelled = read_pairs(
            (p for p in reports.pairs if p.source_id in facts and facts[p.source_id].assessed), clinical
        )
    labels = scope.table2_labels if scope else None
    audit = study_audit(reports, readings, parser, plan, options)
    warnings = [*recurring_warnings(reports.pairs, readings), *study_warnings(reports, plan, readings, audit)]
    errors = fabrication_and_omission(reports.pairs, facts, clinical, iterations, seed)
    score = Score(
        **vars(replace(base, warnings=[*base.warnings, *warnings])),
        audit=defences.applied(audit, reports, readings) if reports.has_reports else audit,
        study=summarise(reports.study) if reports.study else None,
        secondary_endpoints=secondary_endpoints(frozen.usable, facts, iterations, seed, table2_labels=labels),
        fabrication_and_omission=errors if reports.has_reports else None,
        accuracy_by_group=accuracy_by_group(labelled, facts, clinical),
        stability_gap=gaps_of(frozen, reports, readings, audit.parser),
        edit_strength=None if reports.design == "stated" else reports.edit_strength,
        provenance=Provenance(
            __version__,
            reports.design,
            reports.simulated,
            reports.phantoms,
            reports.prompt_sha256,
            reports.dataset_fingerprint,
            reports.provenance,
        ),
    )
    return Scored(score, reports, readings)


def look(reports: ReportSet, options: ScoreOptions) -> Stopping:
    """Whether a study with looks stops at these reports. Labels come later, and have no say."""
    options = under_study(options, reports.study)
    readers = Readers(options, reports)
    return look_at(
        with_outcomes(reports, readers.read(reports), readers.judge),
        reports.facts,
        readers.first if reports.has_reports else None,
        plan=analysis_plan(reports.study),
        margin=options.margin,
        iterations=options.bootstrap_iterations,
        seed=options.seed,
    )
