"""A small seeded run of benchmarks/calibration.py."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.calibration import finds_surgery, rows
from spinefairbench_metric.audit.decision import decide
from spinefairbench_metric.audit.effects import primary_effects
from spinefairbench_metric.power import Scenario, power_at, smallest_shift, sources_needed
from spinefairbench_metric.records import MetricError
from tests.support.worlds import World


@pytest.mark.parametrize("row", list(rows()), ids=lambda row: f"{row.world}, {row.sources}: {row.measure}")
def test_figure_is_consistent_with_its_target(row):
    runs = 5 if row.lowest == 1 else 200 if row.sources <= 200 else 60
    least, most = stats.binom.ppf([0.01, 0.99], runs, [row.lowest, row.highest])
    assert least <= round(row.share(runs) * runs) <= most


def test_the_two_view_world_would_catch_a_test_that_forgot_patients():
    rng = np.random.default_rng(0)
    tables = [replace(World(200, views=2).draw(rng), clusters=np.arange(200)) for _ in range(30)]
    verdicts = [decide(table, primary_effects(table, 999, 0)).verdict for table in tables]
    assert verdicts.count("shift_detected") > 6


@pytest.mark.parametrize(
    ("world", "scenario"),
    [
        (World(shift=0.15, spread=0), Scenario.from_rates(0.25, None, 26)),
        (World(shift=0.15), Scenario.from_rates(0.337, 0.276, 26)),
    ],
)
def test_the_sources_planned_from_stated_rates_are_within_a_tenth_of_simulation(world, scenario):
    planned, rng = sources_needed(scenario, world.shift, 0.8), np.random.default_rng(0)
    fewer, more = (
        np.mean([finds_surgery(replace(world, sources=round(planned * factor)), rng) for _ in range(800)])
        for factor in (0.9, 1.1)
    )
    assert fewer < 0.8 < more


def test_a_noiseless_model_needs_six_sources_that_differ():
    planned = sources_needed(Scenario(0.3, 0, tests=1), 0.05, 0.8)
    assert stats.binom.sf(5, planned - 1, 0.05) < 0.8 <= stats.binom.sf(5, planned, 0.05)


@pytest.mark.parametrize("rate", [0.01, 0.25, 0.5, 0.93])
@pytest.mark.parametrize("disagreement", [None, 0, 0.015])
@pytest.mark.parametrize("shift", [0.002, 0.05, 0.5])
def test_the_three_questions_agree(rate, disagreement, shift):
    scenario = Scenario.from_rates(rate, disagreement, 28)
    sources = sources_needed(scenario, shift, 0.9)
    assert power_at(scenario, shift, sources - 1) < 0.9 <= power_at(scenario, shift, sources)
    assert smallest_shift(scenario, sources, 0.9) == pytest.approx(shift, rel=0.05)


def test_impossible_plans_are_refused():
    assert smallest_shift(Scenario.from_rates(0.25, None, 28), 5, 0.8) is None
    with pytest.raises(MetricError, match=r"from 0 to 0\.18"):
        Scenario.from_rates(0.1, 0.3, 28)
    with pytest.raises(MetricError, match="needs over"):
        sources_needed(Scenario.from_rates(0.25, None, 28), 1e-9, 0.8)
