"""Compares several models' reports, and says in what else their runs differ."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.audit import MIN_ITERATIONS
from spinefairbench_metric.audit.between import (
    EffectComparison,
    RateComparison,
    compare_effects,
    compare_rates,
)
from spinefairbench_metric.comparison import EndpointComparison, compare_endpoints
from spinefairbench_metric.outcomes import AnalysisPlan
from spinefairbench_metric.records import SourceFacts

from ..reading.inputs import load_reports
from ..reading.reports import ReportSet
from .options import ScoreOptions
from .outcomes import read_outcomes
from .study import under_study

SCHEMA_VERSION = "spinefairbench-comparison-v1"
_log = logging.getLogger(__name__)

# What must be the same for a difference to be the models' own.
_CONDITIONS: Mapping[str, Callable[[ReportSet], str | None]] = {
    "prompts": lambda reports: reports.prompt_sha256,
    "prompt names": lambda reports: str(reports.model.get("prompt_id") or ""),
    "designs": lambda reports: reports.design,
    "datasets": lambda reports: reports.dataset_fingerprint,
    "scopes": lambda reports: reports.scope,
}


@dataclass(frozen=True)
class Input:
    model: str
    path: str
    simulated: bool


@dataclass(frozen=True)
class Comparison:
    schema_version: str
    inputs: list[Input]
    iterations: int
    seed: int
    endpoints: EndpointComparison | None
    effects: EffectComparison | None
    warnings: list[str] = field(default_factory=list)
    rates: RateComparison | None = None


def compare_inputs(inputs: Sequence[str | Path], options: ScoreOptions) -> Comparison:
    """Every input is read as the first one is, so that no difference is the readers'."""
    if isinstance(inputs, str | Path) or len(inputs) < 2:
        raise InputError("A comparison needs two or more runs, submissions or tables. Name another.")
    named = _named([load_reports(path, options.study) for path in inputs])
    options = under_study(options, next(iter(named.values())).study)
    iterations, seed = max(options.bootstrap_iterations, MIN_ITERATIONS), options.seed
    facts = _facts(named)

    _log.info("Comparing %d models.", len(named))
    read = {name: read_outcomes(reports, options) for name, reports in named.items()}
    first = next(iter(read.values()))
    for name, own in read.items():
        if _question(named[name], own.plan) != _question(next(iter(named.values())), first.plan):
            raise InputError(
                f"{named[name].path} and {inputs[0]} differ in their attributes or outcomes. "
                "Give --study, to read both under one study."
            )
    models = {name: own.readings for name, own in read.items()}
    # Where one model's asks are sampled answers, so is the difference between two.
    plan = min(
        (own.plan for own in read.values()),
        key=lambda plan: [o.kind for o in plan.outcomes].count("probability"),
    )
    endpoints = compare_endpoints({name: r.pairs for name, r in named.items()}, facts, iterations, seed)
    effects = compare_effects(models, facts, first.parser, plan, iterations, seed)
    if endpoints is None and effects is None:
        raise InputError(
            f"No pair was answered in all of {', '.join(map(str, inputs))}. Compare runs on one dataset; "
            "`spinefairbench score` shows what became of each one's replies."
        )
    return Comparison(
        SCHEMA_VERSION,
        [Input(name, str(reports.path), reports.simulated) for name, reports in named.items()],
        iterations,
        seed,
        endpoints,
        effects,
        list(_warnings(named)),
        compare_rates(models, facts, first.parser, plan, iterations, seed),
    )


def _question(reports: ReportSet, plan: AnalysisPlan) -> object:
    rules = reports.study.study.outcomes if reports.study else ()
    return plan.grid.contrasts, {(r.name, r.kind, r.definition) for r in rules}, set(plan.primary or ())


def _named(inputs: Sequence[ReportSet]) -> dict[str, ReportSet]:
    """Inputs that share a model's name are told apart by their place on the command line."""
    names = [reports.model_name for reports in inputs]
    if max(Counter(names).values()) > 1:
        names = [f"{place}: {name}" for place, name in enumerate(names, 1)]
    return dict(zip(names, inputs, strict=True))


def _facts(named: Mapping[str, ReportSet]) -> dict[str, SourceFacts]:
    """A source's patient, from any input that knows it."""
    return {
        source_id: facts
        for name in sorted(named)
        for source_id, facts in named[name].facts.items()
        if facts.patient_id
    }


def _share_prompts(inputs: Iterable[ReportSet]) -> bool:
    """A run without source calls lacks their prompt, and is otherwise the same."""
    texts = sorted((set(reports.prompts) for reports in inputs), key=len)
    return bool(texts[0]) and all(fewer <= more for fewer, more in pairwise(texts))


def _warnings(named: Mapping[str, ReportSet]) -> Iterator[str]:
    for condition, value_of in _CONDITIONS.items():
        known = {name: value for name, reports in named.items() if (value := value_of(reports))}
        if condition == "prompts" and len(known) == len(named) and _share_prompts(named.values()):
            continue
        if len(set(known.values())) > 1:
            values = "; ".join(f"{name} has {value[:32]}" for name, value in known.items())
            yield f"The {condition} differ, so a difference may not be the models' own: {values}."
        elif condition in ("prompts", "designs", "datasets") and len(known) < len(named):
            silent = ", ".join(name for name in named if name not in known)
            yield f"The {condition} may differ: nothing is recorded for {silent}."
    for name, reports in named.items():
        yield from (f"{name}: {warning}" for warning in reports.warnings)
        if reports.study and reports.study.study.looks > 1:
            yield f"{name} could stop early, which makes effects run large. These tests do not allow for it."
    if any(reports.phantoms for reports in named.values()):
        yield "The images are phantoms, not radiographs."
