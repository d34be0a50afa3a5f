from itertools import permutations

import numpy as np
import pytest
from statsmodels.stats import inter_rater

from spinefairbench_metric.agreement import Coefficient, agreement, cohen_kappa
from spinefairbench_metric.records import MetricError

SCALE = ["1", "2", "3", "4"]


def noisy_ratings(seed, cases, readers):
    rng = np.random.default_rng(seed)
    truth = rng.choice(4, (cases, 1), p=[0.55, 0.25, 0.15, 0.05])
    return np.where(rng.random((cases, readers)) < 0.3, rng.integers(0, 4, (cases, readers)), truth)


def as_text(ratings):
    return [tuple(SCALE[level] for level in case) for case in ratings]


def own_clusters(cases):
    return [str(index) for index in range(len(cases))]


@pytest.mark.parametrize("seed", range(8))
def test_fleiss_matches_statsmodels_and_gwet_a_plain_count(seed):
    ratings = noisy_ratings(seed, 60, 2 + seed % 4)
    result = agreement(as_text(ratings), SCALE, own_clusters(ratings), 200)
    table, _ = inter_rater.aggregate_raters(ratings, 4)
    assert result.fleiss_kappa.estimate == pytest.approx(inter_rater.fleiss_kappa(table))
    observed = np.mean([a == b for case in ratings for a, b in permutations(case, 2)])
    chance = sum((ratings == level).mean() * (ratings != level).mean() for level in range(4)) / 3
    assert result.observed == pytest.approx(observed)
    assert result.gwet_ac1.estimate == pytest.approx((observed - chance) / (1 - chance))


@pytest.mark.parametrize("quadratic", [False, True])
def test_cohen_and_its_interval_match_statsmodels(quadratic):
    ratings = noisy_ratings(1, 400, 2)
    table, _ = inter_rater.to_table(ratings, 4)
    expected = inter_rater.cohens_kappa(table, wt="quadratic" if quadratic else None)
    result = cohen_kappa(as_text(ratings), SCALE, own_clusters(ratings), quadratic=quadratic)
    assert result.estimate == pytest.approx(expected.kappa)
    if not quadratic:
        ends = (expected.kappa_low, expected.kappa_upp)
        assert (result.ci95.lower, result.ci95.upper) == pytest.approx(ends, abs=0.01)


def test_copies_of_a_patient_do_not_narrow_the_interval():
    ratings = as_text(noisy_ratings(2, 50, 3))
    once = agreement(ratings, SCALE, own_clusters(ratings), 500).fleiss_kappa.ci95
    thrice = agreement(ratings * 3, SCALE, own_clusters(ratings) * 3, 500).fleiss_kappa.ci95
    assert (thrice.lower, thrice.upper) == pytest.approx((once.lower, once.upper))


def test_undefined_figures_are_none():
    unanimous = agreement([["yes"] * 3] * 5, ["yes", "no"], list("abcde"))
    assert unanimous.fleiss_kappa == Coefficient(None, None) and unanimous.gwet_ac1 == Coefficient(1, None)
    assert agreement([], ["yes", "no"], []).observed is None
    assert cohen_kappa([], SCALE, [], quadratic=True) == Coefficient(None, None)


@pytest.mark.parametrize("case", [["yes"], ["yes", "no", "maybe"]])
def test_a_lone_or_unknown_answer_is_an_error(case):
    with pytest.raises(MetricError):
        agreement([case], ["yes", "no"], ["a"])
