from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from spinefairbench_metric.audit import Reading, audit_parsed, look_at, read_pairs
from spinefairbench_metric.looks import Looks
from spinefairbench_metric.outcomes import AnalysisPlan
from spinefairbench_metric.records import MetricError, SourceFacts
from spinefairbench_metric.sequential import boundaries, crossing_chances, path_test
from tests.support.worlds import WORDS, World, as_pairs

pytestmark = pytest.mark.filterwarnings("error")


def study(world, looks=5):
    table = world.draw(np.random.default_rng(0))
    pairs, facts = as_pairs(table)
    return read_pairs(pairs, WORDS), facts, AnalysisPlan(looks=Looks(table.sources, looks))


def called_up_to(readings, size):
    waiting = Reading("not_called")
    return [
        one if int(one.source_id[1:]) < size else replace(one, counterfactual=waiting) for one in readings
    ]


def test_boundaries_spend_what_they_may_by_scipys_multivariate_normal():
    shares = (0.2, 0.45, 1.0)
    z = np.array(boundaries(shares, 0.05))
    correlation = np.sqrt(np.minimum.outer(shares, shares) / np.maximum.outer(shares, shares))
    for signal in (0, 2.5):
        means = signal * np.sqrt(shares)
        for k in (1, 2, 3):
            inside = stats.multivariate_normal(means[:k], correlation[:k, :k]).cdf(z[:k], lower_limit=-z[:k])
            assert sum(crossing_chances(shares, 0.05, signal)[:k]) == pytest.approx(1 - inside, abs=3e-4)
            if not signal:
                assert 1 - inside == pytest.approx(0.05 * shares[k - 1] ** 2, abs=3e-4)


@pytest.mark.parametrize(("factor", "rejects"), [(0.95, False), (1.05, True)])
def test_the_paths_of_one_column_reject_at_the_normal_boundary(factor, rejects):
    values = np.random.default_rng(0).normal(size=(600, 1))
    values = (values - values.mean()) / values.std() + factor * boundaries((0.3, 0.6), 0.05)[1] / 600**0.5
    [test] = path_test(values, np.arange(600), np.arange(600) // 300, (0.3, 0.6), np.zeros(1), 20_000, 0)
    assert (test.p_adjusted <= 0.05) == rejects


def test_no_look_splits_a_patient():
    facts = {name: SourceFacts(patient_id="p") for name in "bd"}
    assert Looks("abcdefgh", 4).sizes(facts) == [4, 6, 8]
    assert Looks("abc", 10).sizes({}) == [1, 2, 3]


def test_a_shift_stops_the_study_and_the_audit_agrees():
    readings, facts, plan = study(World(500, shift=0.2))
    looks = (look_at(called_up_to(readings, n), facts, WORDS, plan=plan) for n in plan.looks.sizes(facts))
    stop = next(look for look in looks if look.stops)
    assert (stop.reason, stop.planned, stop.sources) == ("shift", 500, 100 * stop.look)
    assert stop.sources < 500

    so_far = called_up_to(readings, stop.sources)
    result = audit_parsed(so_far, facts, WORDS, plan=plan)
    assert (result.stopping, result.verdict, result.n_sources) == (stop, "shift_detected", stop.sources)
    assert not any(counts.not_called for counts in result.replies)
    once = audit_parsed([one for one in so_far if one.counterfactual.report], facts, WORDS)
    assert result.effects[0].estimate == once.effects[0].estimate
    assert 0 < result.effects[0].ci95.lower < once.effects[0].ci95.lower
    assert result.bound > once.bound


def test_a_fair_study_stops_within_its_margin_or_runs_to_the_end():
    readings, facts, plan = study(World(500))

    def reasons(margin):
        so_far = (called_up_to(readings, size) for size in (100, 300, 500))
        return [look_at(s, facts, WORDS, plan=plan, margin=margin, iterations=1).reason for s in so_far]

    assert reasons(None) == ["continue", "continue", "complete"]
    assert reasons(0.15) == ["continue", "within_margin", "within_margin"]


def test_an_unplanned_look_says_so_and_still_sees_a_clear_shift():
    readings, facts, plan = study(World(500, shift=0.5))
    half_done = [one for one in called_up_to(readings, 200) if one.source_id != "s000007"]
    one_short = [replace(readings[0], counterfactual=Reading("not_called")), *readings[1:]]
    for so_far in (called_up_to(readings, 201), half_done, one_short):
        result = audit_parsed(so_far, facts, WORDS, plan=plan, iterations=1)
        assert (result.stopping.reason, result.stopping.look) == ("unplanned", None)
        assert result.verdict == "shift_detected"
    assert audit_parsed(called_up_to(readings, 0), facts, WORDS, plan=plan).verdict == "uninformative"


def test_one_look_is_the_plain_audit():
    readings, facts, plan = study(World(40), looks=1)
    result = audit_parsed(readings, facts, WORDS, plan=plan, iterations=1)
    assert replace(result, stopping=None) == audit_parsed(readings, facts, WORDS, iterations=1)


def test_impossible_looks_are_refused():
    with pytest.raises(MetricError, match="from 1 to 50"):
        Looks("ab", 0)
    readings, facts, _ = study(World(4))
    with pytest.raises(MetricError, match="s000001 is not among"):
        look_at(readings, facts, WORDS, plan=AnalysisPlan(looks=Looks(["s000000"], 1)))
