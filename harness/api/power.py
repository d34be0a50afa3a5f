"""`power`."""

from pathlib import Path
from typing import Unpack, cast

from spinefairbench_metric.grid import Level

from ..analysis.options import ScoreOptions
from ..analysis.power import PowerPlan, Question, plan_power
from ..views.power import power_view
from .keywords import PowerKeywords, StudyKeywords, spelled_out
from .result import Result


@spelled_out(Question, ScoreOptions)
def power(
    pilot: str | Path | None = None,
    *,
    shift: float | None = None,
    sources: int | None = None,
    calls: int | None = None,
    budget: float | None = None,
    rate: float | None = None,
    disagreement: float | None = None,
    level: Level | None = None,
    power: float = 0.8,
    source_calls: bool = True,
    cost_per_call: float | None = None,
    **options: Unpack[PowerKeywords],
) -> Result[PowerPlan]:
    """Plan from a `pilot` run, or from a stated `rate`, for that `power`.

    Give a `shift` for the size that it needs; a size (`sources`, `calls`, or a `budget` in dollars) for the
    smallest shift that it finds; or both, for the power. It is at the last `level` by default.
    If no `outcome` or `axis` is given and the `study` lacks surgery or age, its first primary outcome or
    its first attribute stands in.
    """
    named = frozenset(options)
    question = Question(
        shift=shift,
        sources=sources,
        calls=calls,
        budget=budget,
        rate=rate,
        disagreement=disagreement,
        outcome=options.pop("outcome", Question.outcome),
        axis=options.pop("axis", Question.axis),
        named=named,
        level=level,
        power=power,
        source_calls=source_calls,
        cost_per_call=cost_per_call,
    )
    chosen = ScoreOptions(named=named - {"outcome", "axis"}, **cast(StudyKeywords, options))
    return Result(plan_power(pilot, question, chosen), power_view)
