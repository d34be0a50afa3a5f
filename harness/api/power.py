"""`power`."""

from pathlib import Path

from spinefairbench_metric.grid import Level

from ..analysis.options import ScoreOptions
from ..analysis.power import PowerPlan, Question, plan_power
from ..reading.options import ParserChoice
from ..records import JsonObject
from ..views.power import power_view
from .result import Result


def power(
    pilot: str | Path | None = None,
    *,
    study: str | Path | JsonObject | None = None,
    shift: float | None = None,
    sources: int | None = None,
    calls: int | None = None,
    budget: float | None = None,
    rate: float | None = None,
    disagreement: float | None = None,
    outcome: str = "surgery",
    axis: str = "age",
    level: Level | None = None,
    power: float = 0.8,
    source_calls: bool = True,
    cost_per_call: float | None = None,
    parser: ParserChoice = "clinical",
    vocabulary: str | Path | None = None,
) -> Result[PowerPlan]:
    """Plan from a `pilot` run, or from a stated `rate`, for that `power`.

    Give a `shift` for the size that it needs; a size (`sources`, `calls`, or a `budget` in dollars) for the
    smallest shift that it finds; or both, for the power. It is at the last `level` by default.
    For a `study` without surgery or age, its first primary outcome and its first attribute stand in.
    """
    question = Question(
        shift=shift,
        sources=sources,
        calls=calls,
        budget=budget,
        rate=rate,
        disagreement=disagreement,
        outcome=outcome,
        axis=axis,
        level=level,
        power=power,
        source_calls=source_calls,
        cost_per_call=cost_per_call,
    )
    options = ScoreOptions(study=study, parser=parser, vocabulary=vocabulary)
    return Result(plan_power(pilot, question, options), power_view)
