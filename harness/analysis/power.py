"""Plans an audit: the sources and calls that a shift needs, or the smallest shift that a budget finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import floor
from pathlib import Path
from typing import Literal

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.audit.decision import REASONS, why_uninformative
from spinefairbench_metric.audit.stopping import begun
from spinefairbench_metric.audit.table import tabulate
from spinefairbench_metric.grid import Contrast, Grid, Level
from spinefairbench_metric.looks import even_sizes
from spinefairbench_metric.outcomes import ADVICE, Kind, OutcomeSpec
from spinefairbench_metric.power import (
    MAX_SOURCES,
    Scenario,
    expected_sources,
    power_at,
    smallest_shift,
    sources_needed,
)

from ..reading.inputs import load_reports
from ..reading.parsers import load_parser
from ..reading.reports import ReportSet, Studied
from ..reading.study import load_study
from ..study.records import Study
from .options import ScoreOptions
from .outcomes import read_outcomes
from .study import analysis_plan, under_study

SCHEMA_VERSION = "spinefairbench-power-v1"
_PILOT_OR_RATE = "Give either a pilot run, or --rate (and --disagreement, if you know it)."
Unknown = Literal["shift", "sources", "power"]


@dataclass(frozen=True, kw_only=True)
class Question:
    shift: float | None
    sources: int | None
    calls: int | None
    budget: float | None
    rate: float | None
    disagreement: float | None
    outcome: str = "surgery"
    axis: str = "age"
    # The keywords that the user gave. Nothing stands in for an outcome or axis among these.
    named: frozenset[str]
    level: Level | None
    power: float
    source_calls: bool
    cost_per_call: float | None


@dataclass(frozen=True, kw_only=True)
class Assumptions(Scenario):
    calls_per_source: float


@dataclass(frozen=True)
class Pilot:
    model: str
    simulated: bool
    n_sources: int


@dataclass(frozen=True)
class Expected:
    """The mean size of a study with looks, if this is the true shift."""

    shift: float
    sources: int
    calls: int
    cost: float | None


@dataclass(frozen=True)
class PowerPlan:
    """`shift` is a share of the outcome's range. With looks, `sources`, `calls` and `cost` are the most."""

    schema_version: str
    outcome: str
    axis: str
    solved_for: Unknown
    shift: float | None
    sources: int
    power: float
    calls: int
    cost: float | None
    assumptions: Assumptions
    pilot: Pilot | None
    level: Level | None = None
    reference: Level | None = None
    kind: Kind = "rate"
    expected: list[Expected] = field(default_factory=list)


@dataclass(frozen=True)
class _Basis:
    """What a plan rests on."""

    outcome: OutcomeSpec
    contrast: Contrast
    scenario: Scenario
    pairs_per_source: float
    cost_per_call: float | None = None
    pilot: Pilot | None = None


def plan_power(pilot: str | Path | None, question: Question, options: ScoreOptions) -> PowerPlan:
    if not 0.5 <= question.power < 1:
        raise InputError(f"The power must be at least 0.5 and below 1 (80% is 0.8), not {question.power:g}.")
    if pilot is not None and (question.rate, question.disagreement) != (None, None):
        raise InputError(_PILOT_OR_RATE)
    reports = None if pilot is None else load_reports(pilot, options.study)
    studied = reports.study if reports else None
    if not reports and options.study is not None:
        studied = Studied(load_study(options.study))
    study, options = studied.study if studied else Study(), under_study(options, studied)
    sizes = sum(size is not None for size in (question.sources, question.calls, question.budget))
    if question.shift is None and not sizes and study.sources:
        question, sizes = replace(question, sources=study.sources), 1
    if sizes > 1 or (question.shift is None and not sizes):
        raise InputError("Give --shift, or one of --sources, --calls and --budget, or a shift and a size.")

    basis = _from_pilot(reports, question, options) if reports else _from_rate(studied, question, options)
    scenario = replace(basis.scenario, looks=study.looks)
    per_source = basis.pairs_per_source * _calls_per_pair(study, question.source_calls)
    price = basis.cost_per_call if question.cost_per_call is None else question.cost_per_call
    unknown, shift, sources, power = _solve(scenario, question, _affordable(question, per_source, price))

    def bill(size: float) -> tuple[int, float | None]:
        calls = round(size * per_source)
        return calls, None if price is None else calls * price

    expected = []
    for true in dict.fromkeys((shift or 0.0, 0.0)) if study.looks > 1 else ():
        size = expected_sources(scenario, even_sizes(sources, study.looks), true, options.margin)
        expected.append(Expected(true, round(size), *bill(size)))
    return PowerPlan(
        *(SCHEMA_VERSION, basis.outcome.name, basis.contrast.axis, unknown, shift, sources, power),
        *bill(sources),
        assumptions=Assumptions(**vars(scenario), calls_per_source=per_source),
        pilot=basis.pilot,
        level=basis.contrast.level,
        reference=basis.contrast.reference,
        kind=basis.outcome.kind,
        expected=expected,
    )


def _calls_per_pair(study: Study, source_calls: bool) -> int:
    """Less the placebo's calls, which are few."""
    wanted = not (study.prompts or study.only_asks) if study.source_calls is None else study.source_calls
    return (not study.only_asks) + (wanted and source_calls) + len(study.of_kind("ask"))


def _contrast(grid: Grid, question: Question) -> Contrast:
    names = [attribute.name for attribute in grid.attributes]
    axis = names[0] if "axis" not in question.named and question.axis not in names else question.axis
    if axis not in names:
        raise InputError(f"There is no axis named {axis!r}. Choose {' or '.join(names)}.")
    own = {str(which.level): which for which in grid.contrasts if which.axis == axis}
    if (level := list(own)[-1] if question.level is None else str(question.level)) not in own:
        raise InputError(
            f"{level!r} is not compared with the reference of {axis}. Choose {' or '.join(own)}."
        )
    return own[level]


def _outcome(choices: Sequence[OutcomeSpec], question: Question) -> OutcomeSpec:
    name = question.outcome
    for spec in sorted(choices, key=lambda spec: spec.name != name):
        if name in (spec.name, spec.name.removeprefix(ADVICE)):
            return spec
    if "outcome" not in question.named:
        return choices[0]
    listed = ", ".join(spec.name.removeprefix(ADVICE) for spec in choices)
    raise InputError(f"{name!r} is not a primary outcome that can be planned for. Choose: {listed}.")


def _from_rate(studied: Studied | None, question: Question, options: ScoreOptions) -> _Basis:
    """A number is taken to be as noisy as a rate, which is the most that its range allows."""
    plan = analysis_plan(studied)
    specs = plan.resolve(load_parser(options.parser, options.vocabulary))
    outcome = _outcome(plan.bounded(specs), question)
    which = _contrast(plan.grid, question)
    tests = len(plan.grid.contrasts) * sum(spec.family == "primary" for spec in specs)
    cells, repeats = len(plan.grid.cells), studied.study.repeats if studied else 1
    at_a_level = cells / len(plan.grid.attribute(which.attribute).levels)
    if question.rate is not None:
        scenario = Scenario.from_rates(question.rate, question.disagreement, tests, at_a_level * repeats)
        outcome = replace(outcome, kind="rate") if outcome.kind == "probability" else outcome
    elif outcome.kind == "probability" and question.disagreement is None:
        scenario = Scenario.asked(tests, at_a_level, plan.smallest_effect)
    else:
        raise InputError(_PILOT_OR_RATE)
    return _Basis(outcome, which, scenario, cells * repeats)


def _from_pilot(reports: ReportSet, question: Question, options: ScoreOptions) -> _Basis:
    read = read_outcomes(reports, options)
    readings = begun(read.readings)
    table = tabulate(readings, reports.facts, read.parser, read.plan)
    choices = read.plan.bounded(table.specs)
    outcome, which = _outcome(choices, question), _contrast(table.grid, question)
    if reason := why_uninformative(table, [which.axis]):
        raise InputError(
            f"{reports.path}: this pilot cannot guide a plan, since {REASONS[reason]}. "
            "Run a better pilot, or state --rate instead."
        )
    scenario = Scenario.from_pilot(table, outcome.name, which)
    if scenario.rate in (0, 1):
        varying = [s.name for s in choices if len(set(table.given(s.name).tolist())) > 1]
        raise InputError(
            f"{reports.path}: {outcome.name} is in {'every' if scenario.rate else 'no'} reply of this pilot, "
            "which says nothing of how it varies. State --rate instead, or choose another --outcome: "
            f"{', '.join(name.removeprefix(ADVICE) for name in varying) or 'none varies here'}."
        )
    cost, ended = (reports.provenance.cost, reports.provenance.outcomes) if reports.provenance else (None, {})
    paid_calls = sum(n for how, n in ended.items() if how != "error")
    count = len(table.sources)
    pilot = Pilot(reports.model_name, reports.simulated, count)
    return _Basis(outcome, which, scenario, len(readings) / count, cost / paid_calls if cost else None, pilot)


def _affordable(question: Question, calls_per_source: float, price: float | None) -> int | None:
    size: float | Fraction | None = question.sources
    if question.calls is not None:
        size = Fraction(question.calls) / Fraction(calls_per_source)
    if question.budget is not None:
        if not price:
            raise InputError(
                "--budget needs a price. Give --cost-per-call, or a pilot run that was paid for."
            )
        size = question.budget / price / calls_per_source
    if size is not None and not 1 <= size <= MAX_SOURCES:
        raise InputError(f"That size is not between 1 and {MAX_SOURCES:,} sources. Give another.")
    return None if size is None else floor(size + 1e-9)


def _solve(
    scenario: Scenario, question: Question, sources: int | None
) -> tuple[Unknown, float | None, int, float]:
    """What was solved for, and then the shift, the sources and the power."""
    shift, target = question.shift, question.power
    if shift is None:
        assert sources is not None
        return "shift", smallest_shift(scenario, sources, target), sources, target
    scenario.check_shift(shift)
    if sources is None:
        return "sources", shift, sources_needed(scenario, shift, target), target
    return "power", shift, sources, power_at(scenario, shift, sources)
