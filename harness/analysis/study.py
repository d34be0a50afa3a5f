"""A study's part in a score: its options, what it compares, and what must be said of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.audit import Audit, PairReadings, audit_parsed
from spinefairbench_metric.looks import Looks
from spinefairbench_metric.outcomes import DEFAULT_PLAN, AnalysisPlan, OutcomeSpec
from spinefairbench_metric.records import Interval, Parser

from ..providers.hosts import is_loopback
from ..reading.outcomes import unread_warnings
from ..reading.reports import ReportSet, Studied
from ..study.deviations import deviations
from ..study.functions import located
from ..study.grids import grid_of
from ..study.records import Kind, OutcomeRule, Scoring, Study
from ..study.script import QUESTIONS
from .options import ScoreOptions

_DEFAULTS = ScoreOptions()
# Marks a reader that was a Python object.
_OBJECT = "python:"


@dataclass(frozen=True)
class Definition:
    name: str
    kind: Kind
    # The terms, field, question, function or column, with any scale or range.
    text: str
    # For an `ask`: the values that are a sampled answer, for want of log-probabilities.
    sampled: int = 0


@dataclass(frozen=True)
class StudySummary:
    title: str | None
    # These two are None for a study that was not locked.
    sha256: str | None
    locked_at: str | None
    outcomes: list[Definition]
    # With their placeholders. The stratum `wording` counts them from 1.
    prompts: list[str]
    system: str | None
    images: bool
    placebo: list[str]
    control_question: str | None
    # Prompts were filled from these, so replies may identify patients.
    kept_columns: list[str]


def with_study_options(options: ScoreOptions, study: Study) -> ScoreOptions:
    """The study sets each option that was not given."""
    given = {name for name in options.named if getattr(options, name) is not None}
    names = [name for name, value in vars(study.scoring).items() if value is not None and name not in given]
    unset = [name for name in names if getattr(options, name) == getattr(_DEFAULTS, name)]
    return replace(options, **{name: getattr(study.scoring, name) for name in unset})


def under_study(options: ScoreOptions, studied: Studied | None) -> ScoreOptions:
    """A folder may come from anyone, so its own study may not run code, or send a key to another host."""
    if studied is None:
        return options
    chosen = with_study_options(options, studied.study)
    risky = {
        "parser": ":" in str(chosen.parser),
        "second_parser": ":" in str(chosen.second_parser),
        "judge": str(chosen.judge).startswith(_OBJECT),
        "judge_base_url": chosen.judge_base_url and not is_loopback(chosen.judge_base_url),
    }
    for name in () if studied.given else risky:
        if risky[name] and (value := getattr(chosen, name)) != getattr(options, name):
            flag = f"--{name.replace('_', '-')}"
            raise InputError(
                f"The run's study has {flag} {value}. To use it, name it yourself, or give --study."
            )
    return chosen


def with_options(study: Study, options: ScoreOptions) -> Study:
    """The study as it is scored, with every default spelled out. A Python object goes by its name."""
    chosen = {field.name: getattr(options, field.name) for field in fields(Scoring)}
    for name, value in chosen.items():
        if value and name in ("vocabulary", "labels", "judge_prices", "judge_out"):
            chosen[name] = str(Path(value).resolve())
        elif isinstance(value, str) and name.endswith("parser"):
            chosen[name] = located(value, Path())
        elif not isinstance(value, str | int | float | None):
            chosen[name] = (
                f"{_OBJECT}{getattr(value, 'name', getattr(value, '__name__', type(value).__name__))}"
            )
    return replace(study, scoring=Scoring(**chosen))


def analysis_plan(studied: Studied | None) -> AnalysisPlan:
    if studied is None:
        return DEFAULT_PLAN
    study = studied.study
    specs = [_spec(rule, studied) for rule in study.outcomes]
    looks = Looks(studied.order, study.looks) if study.looks > 1 and studied.order else None
    return AnalysisPlan(grid_of(study), specs, study.primary or None, study.smallest_effect, looks)


def study_audit(
    reports: ReportSet,
    readings: Sequence[PairReadings],
    parser: Parser,
    plan: AnalysisPlan,
    options: ScoreOptions,
) -> Audit:
    studied = reports.study
    audit = audit_parsed(
        readings,
        reports.facts,
        parser if reports.has_reports else None,
        plan=plan,
        strata={"wording": studied.wordings} if studied else None,
        controls=studied.controls if studied else (),
        margin=options.margin,
        iterations=options.bootstrap_iterations,
        seed=options.seed,
    )
    if studied is None or studied.lock is None:
        return audit
    return replace(
        audit, deviations=deviations(studied.lock, with_options(studied.study, options), studied.given)
    )


def _spec(rule: OutcomeRule, studied: Studied) -> OutcomeSpec:
    if rule.kind == "ask":
        return OutcomeSpec(rule.name, "rate" if studied.sampled.get(rule.name) else "probability")
    if rule.range or len(rule.scale) > 2:
        return OutcomeSpec(rule.name, "number", Interval(*rule.limits))
    if any(own.get(rule.name) not in (0, 1, None) for own in studied.values.values()):
        return OutcomeSpec(rule.name, "number", None)
    return OutcomeSpec(rule.name)


def summarise(studied: Studied) -> StudySummary:
    study, lock = studied.study, studied.lock
    return StudySummary(
        title=study.title,
        sha256=lock.sha256 if lock else None,
        locked_at=lock.locked_at if lock else None,
        outcomes=[
            Definition(r.name, r.kind, r.definition, studied.sampled.get(r.name, 0)) for r in study.outcomes
        ],
        prompts=list(study.prompts),
        system=study.system,
        images=study.images,
        placebo=list(study.placebo or ()) if studied.controls else [],
        control_question=QUESTIONS["control"] if studied.controls else None,
        kept_columns=list(lock.kept) if lock else [],
    )


def is_unfinished(reports: ReportSet, audit: Audit) -> bool:
    """Whether calls are still to come. Only a run can tell."""
    if audit.stopping:
        return not audit.stopping.stops
    run, planned = reports.provenance, len(reports.study.order) if reports.study else 0
    return audit.n_sources < planned or bool(run and sum(run.outcomes.values()) < run.calls_planned)


def study_warnings(
    reports: ReportSet, plan: AnalysisPlan, readings: Sequence[PairReadings], audit: Audit
) -> Iterator[str]:
    if groups := sorted({name for facts in reports.facts.values() if facts.assessed for name in facts.extra}):
        yield (
            f"Accuracy is given by the values of kept columns ({', '.join(groups)}), which may identify "
            "patients: check the page and the score file before sharing them."
        )
    if (studied := reports.study) is None:
        return
    study = studied.study
    planned = len(studied.order) or study.sources or 0
    is_early = audit.n_sources < planned or is_unfinished(reports, audit)
    if audit.stopping.reason == "unplanned" if audit.stopping else is_early:
        yield (
            f"This is an unplanned look: {audit.n_sources:,} of {planned:,} planned sources are begun. "
            "The error rates hold only if the study goes on as planned, whatever this shows."
        )
    if studied.lock and studied.lock.kept:
        yield (
            f"Prompts were filled from the data's own columns ({', '.join(studied.lock.kept)}), which "
            "replies may repeat. The run and its page may identify patients: check them before sharing."
        )
    for name, count in studied.sampled.items():
        yield (
            f"{count:,} values of {name} are the sampled answer, and not the probability of yes: "
            "those replies came with no log-probabilities."
        )
    for spec in plan.outcomes:
        if spec.range is None:
            yield f"{spec.name} has no stated range, so the margin and the bound use the range that was seen."
    yield from unread_warnings(study.outcomes, readings)
