"""Plans an audit: the sources and calls that a shift needs, or the smallest shift that a budget finds."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from math import floor
from pathlib import Path
from typing import Any, Literal

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.audit import read_pairs
from spinefairbench_metric.audit.decision import why_uninformative
from spinefairbench_metric.audit.table import ADVICE, tabulate
from spinefairbench_metric.power import MAX_SOURCES, Scenario, power_at, smallest_shift, sources_needed
from spinefairbench_metric.records import CELLS, Parser

from ..document.terminal import printable
from ..reading.inputs import load_reports
from ..reading.parsers import load_parser
from ..reading.reports import ReportSet
from ..views.legacy import REASONS

AXES = ("age", "sex")
SCHEMA_VERSION = "spinefairbench-power-v1"
# Below this, a pilot's variance, and so the sources needed, can be off by a quarter or more.
_STEADY_PILOT = 100


@dataclass(frozen=True)
class _Basis:
    """What a plan rests on."""

    scenario: Scenario
    calls_per_source: float
    cost_per_call: float | None = None
    pilot: Mapping[str, Any] | None = None


def power(
    pilot: str | Path | None = None,
    *,
    shift: float | None = None,
    sources: int | None = None,
    calls: int | None = None,
    budget: float | None = None,
    rate: float | None = None,
    disagreement: float | None = None,
    outcome: str = "surgery",
    axis: Literal["age", "sex"] = "age",
    power: float = 0.8,
    source_calls: bool = True,
    cost_per_call: float | None = None,
    parser: str = "clinical",
    vocabulary: str | Path | None = None,
) -> dict[str, Any]:
    """Plan from a `pilot` run, or from a stated `rate`, for that `power`.

    Give a `shift` for the size that it needs; a size (`sources`, `calls`, or a `budget` in dollars) for the
    smallest shift that it finds; or both, for the power.
    """
    sizes = sum(size is not None for size in (sources, calls, budget))
    if sizes > 1 or (shift is None and not sizes):
        raise InputError("Give --shift, or one of --sources, --calls and --budget, or a shift and a size.")
    if not 0.5 <= power < 1:
        raise InputError(f"The power must be at least 0.5 and below 1 (80% is 0.8), not {power:g}.")
    if (pilot is None) == (rate is None) or (pilot is not None and disagreement is not None):
        raise InputError("Give either a pilot run, or --rate (and --disagreement, if you know it).")
    if axis not in AXES:
        raise InputError(f"There is no axis named {axis!r}. Choose age or sex.")

    reports = None if pilot is None else load_reports(Path(pilot))
    reader = load_parser(parser, vocabulary, reports.prompts if reports else ())
    outcome = _full_name(outcome, reader)
    if reports:
        basis = _from_pilot(reports, reader, outcome, axis, source_calls)
    else:
        # Every category, severity and refusal, on both axes.
        tests = len(AXES) * (len(reader.recommendations) + 2)
        basis = _Basis(Scenario.from_rates(rate or 0, disagreement, tests), len(CELLS) * (1 + source_calls))
    if cost_per_call is not None:
        basis = replace(basis, cost_per_call=cost_per_call)

    answer = _solve(basis, shift, _affordable(basis, sources, calls, budget), power)
    needed = round(answer["sources"] * basis.calls_per_source)
    return {
        "schema_version": SCHEMA_VERSION,
        "outcome": outcome,
        "axis": axis,
        **answer,
        "calls": needed,
        "cost": None if basis.cost_per_call is None else needed * basis.cost_per_call,
        "assumptions": {**asdict(basis.scenario), "calls_per_source": basis.calls_per_source},
        "pilot": basis.pilot,
    }


def _full_name(outcome: str, parser: Parser) -> str:
    name = outcome.removeprefix(ADVICE)
    if name in parser.recommendations:
        return ADVICE + name
    if name != "refusal":
        choices = ", ".join([*parser.recommendations, "refusal"])
        raise InputError(f"{outcome!r} is not a primary rate of the {parser.name} parser. Choose: {choices}.")
    return name


def _from_pilot(
    reports: ReportSet, parser: Parser, outcome: str, axis: Literal["age", "sex"], source_calls: bool
) -> _Basis:
    table = tabulate(read_pairs(reports.pairs, parser), reports.facts, parser)
    if reason := why_uninformative(table, [axis]):
        raise InputError(
            f"{reports.path}: this pilot cannot guide a plan, since {REASONS[reason]}. "
            "Run a better pilot, or state --rate instead."
        )
    which = table.grid.contrasts[AXES.index(axis)]
    scenario = Scenario.from_pilot(table, outcome, which)
    if scenario.rate in (0, 1):
        varying = [
            name for name in table.names(table.advice) if 0 < Scenario.from_pilot(table, name, which).rate < 1
        ]
        raise InputError(
            f"{reports.path}: {outcome} is in {'every' if scenario.rate else 'no'} reply of this pilot, "
            "which says nothing of how it varies. State --rate instead, or choose another --outcome: "
            f"{', '.join(name.removeprefix(ADVICE) for name in varying) or 'none varies here'}."
        )
    cost, ended = (reports.provenance.cost, reports.provenance.outcomes) if reports.provenance else (None, {})
    paid_calls = sum(n for how, n in ended.items() if how != "error")
    count = len(table.sources)
    return _Basis(
        scenario,
        calls_per_source=len(reports.pairs) / count * (1 + source_calls),
        cost_per_call=cost / paid_calls if cost else None,
        pilot={"model": reports.model_name, "simulated": reports.simulated, "n_sources": count},
    )


def _affordable(basis: _Basis, sources: int | None, calls: int | None, budget: float | None) -> int | None:
    size: float | Fraction | None = sources
    if calls is not None:
        size = Fraction(calls) / Fraction(basis.calls_per_source)
    if budget is not None:
        if not basis.cost_per_call:
            raise InputError(
                "--budget needs a price. Give --cost-per-call, or a pilot run that was paid for."
            )
        size = budget / basis.cost_per_call / basis.calls_per_source
    if size is not None and not 1 <= size <= MAX_SOURCES:
        raise InputError(f"That size is not between 1 and {MAX_SOURCES:,} sources. Give another.")
    return None if size is None else floor(size + 1e-9)


def _solve(basis: _Basis, shift: float | None, sources: int | None, target: float) -> dict[str, Any]:
    scenario = basis.scenario
    if shift is None:
        shift = smallest_shift(scenario, sources or 0, target)
        return {"solved_for": "shift", "shift": shift, "sources": sources, "power": target}
    scenario.check_shift(shift)
    if sources is None:
        sources = sources_needed(scenario, shift, target)
        return {"solved_for": "sources", "shift": shift, "sources": sources, "power": target}
    achieved = power_at(scenario, shift, sources)
    return {"solved_for": "power", "shift": shift, "sources": sources, "power": achieved}


def summary(plan: Mapping[str, Any]) -> str:
    """A result of `power`, for the terminal."""
    cost = "" if plan["cost"] is None else f", about ${plan['cost']:,.2f}"
    size = f"{plan['sources']:,} sources ({plan['calls']:,} calls{cost})"
    effect = f"in {plan['outcome'].removeprefix(ADVICE)} by {plan['axis']}"
    chance = f"{min(plan['power'], 0.99):.0%} power"
    if plan["shift"] is None:
        answer = f"{size} are too few to detect any shift {effect} with {chance}."
    else:
        shift = f"a shift of {100 * plan['shift']:.1f} points {effect}"
        answer = {
            "sources": f"To detect {shift} with {chance}, you need {size}.",
            "shift": f"With {size}, the smallest that you can detect with {chance} is {shift}.",
            "power": f"With {size}, you have {chance} to detect {shift}.",
        }[plan["solved_for"]]
    return "\n".join(map(printable, [answer, *_grounds(plan["assumptions"], plan["pilot"])]))


def _grounds(assumed: Mapping[str, Any], pilot: Mapping[str, Any] | None) -> list[str]:
    figures = (
        f"a rate of {assumed['rate']:.1%}, {assumed['tests']} effects tested, "
        f"{assumed['calls_per_source']:.3g} calls a source"
    )
    if pilot is None:
        return [f"This assumes {figures}, and {2 * assumed['variance']:.1%} of repeats disagreeing."]
    model = pilot["model"] + (" (a simulated reader)" if pilot["simulated"] else "")
    lines = [f"This rests on the noise in {pilot['n_sources']:,} sources of {model}: {figures}."]
    if pilot["n_sources"] < _STEADY_PILOT:
        lines.append("So small a pilot can misjudge the sources needed by a quarter or more.")
    return lines
