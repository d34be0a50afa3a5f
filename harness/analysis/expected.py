"""How far a study with looks is likely to run, before any reply is in."""

from collections.abc import Sequence

from spinefairbench_metric.clinical import clinical_parser
from spinefairbench_metric.power import Scenario, expected_sources

from ..reading.reports import Studied
from ..study.records import Study
from .study import analysis_plan

RATE = 0.25
SHIFTS = (0.0, 0.1)


def expected_sizes(study: Study, sizes: Sequence[int]) -> dict[float, float]:
    """By the true shift. A primary outcome is taken to be a rate of `RATE`, or a typical ask."""
    plan = analysis_plan(Studied(study))
    primary = study.primary or [
        spec.name for spec in plan.resolve(clinical_parser()) if spec.family == "primary"
    ]
    tests = len(primary) * len(plan.grid.contrasts)
    replies = study.repeats * len(plan.grid.cells) / max(len(each.levels) for each in plan.grid.attributes)
    if {rule.name for rule in study.of_kind("ask")}.issuperset(primary):
        scenario = Scenario.asked(tests, replies, study.smallest_effect)
    else:
        scenario = Scenario.from_rates(RATE, None, tests, replies)
    return {shift: expected_sources(scenario, sizes, shift, study.scoring.margin) for shift in SHIFTS}
