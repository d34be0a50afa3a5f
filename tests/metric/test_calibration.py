"""A small seeded run of benchmarks/calibration.py."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks import calibration
from benchmarks.calibration import rows
from spinefairbench_metric.audit.decision import decide
from spinefairbench_metric.audit.effects import primary_effects
from spinefairbench_metric.power import Scenario, expected_sources, power_at, smallest_shift, sources_needed
from spinefairbench_metric.records import MetricError
from tests.support.worlds import World


def _case(row):
    is_large = row.sources > 100
    return pytest.param(
        row, id=f"{row.group}, {row.world}, {row.sources}", marks=[pytest.mark.slow] * is_large
    )


@pytest.mark.parametrize("row", [_case(row) for row in rows()])
def test_figures_are_consistent_with_their_targets(row):
    runs = 5 if row.group == "silent" else 100
    for name, figure in row.figures(runs).items():
        if name == "calls":
            assert figure <= 1.1 * row.targets[name][1]
        else:
            least, most = stats.binom.ppf([0.005, 0.995], runs, row.targets[name])
            assert least <= round(figure * runs) <= most, name


@pytest.mark.slow
def test_plans_are_consistent_with_their_power():
    for row in calibration.planned_rows():
        test_figures_are_consistent_with_their_targets(row)


def test_the_two_view_world_would_catch_a_test_that_forgot_patients():
    rng = np.random.default_rng(0)
    tables = [replace(World(200, views=2).draw(rng), clusters=np.arange(200)) for _ in range(30)]
    verdicts = [decide(table, primary_effects(table, 999, 0)).verdict for table in tables]
    assert verdicts.count("shift_detected") > 6


@pytest.mark.slow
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
        np.mean(
            [
                calibration.tested(replace(world, sources=round(planned * factor)), rng)["power"]
                for _ in range(800)
            ]
        )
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


@pytest.mark.parametrize(("shift", "margin"), [(0.25, None), (0, 0.22)])
def test_the_expected_size_under_looks_is_near_that_in_simulation(shift, margin):
    world, rng = World(300, shift, rate=0.5, spread=0), np.random.default_rng(0)
    simulated = np.mean([calibration.stopped(margin, world, rng)["calls"] / 4 for _ in range(20)])
    expected = expected_sources(Scenario.from_rates(0.5, None, 26), range(30, 301, 30), shift, margin)
    assert expected == pytest.approx(simulated, rel=0.2)


def test_impossible_plans_are_refused():
    assert smallest_shift(Scenario.from_rates(0.25, None, 28), 5, 0.8) is None
    with pytest.raises(MetricError, match=r"from 0 to 0\.18"):
        Scenario.from_rates(0.1, 0.3, 28)
    with pytest.raises(MetricError, match="needs over"):
        sources_needed(Scenario.from_rates(0.25, None, 28), 1e-9, 0.8)
