import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from spinefairbench_metric.edit_strength import auroc, can_read, estimator_range, mean_share, share_of_range

RNG = np.random.default_rng(0)
PATIENTS = [f"p{n}" for n in range(200)]
TRUTH = RNG.uniform(0.4, 1.7, 200)
SHRUNK = 0.5 + 0.6 * TRUTH + RNG.normal(0, 0.1, 200)


def width(share):
    return share.ci95.upper - share.ci95.lower


def test_the_range_is_the_least_squares_slope_over_known_rows():
    truth = np.where(np.arange(200) < 20, np.nan, TRUTH)
    found, expected = estimator_range(truth, SHRUNK, PATIENTS), stats.linregress(TRUTH[20:], SHRUNK[20:])
    assert (found.share, found.n_sources) == (pytest.approx(expected.slope), 180)
    assert width(found) == pytest.approx(2 * 1.96 * expected.stderr, rel=0.2)


def test_for_sex_the_range_is_the_gap_between_women_and_men():
    female = TRUTH > 1
    gap = SHRUNK[female].mean() - SHRUNK[~female].mean()
    assert estimator_range(female.astype(float), SHRUNK, PATIENTS).share == pytest.approx(gap)


def test_a_whole_edit_is_all_of_a_shrunken_range_and_carries_its_uncertainty():
    found = share_of_range(np.full(200, 0.6), TRUTH, SHRUNK, PATIENTS)
    assert found.ci95.lower < 1 < found.ci95.upper < 1.15


def test_a_second_copy_of_each_patient_does_not_narrow_the_interval():
    once, twice = mean_share(SHRUNK, PATIENTS), mean_share(np.tile(SHRUNK, 2), PATIENTS * 2)
    assert width(once) == pytest.approx(2 * 1.96 * stats.sem(SHRUNK), rel=0.05)
    assert width(twice) == pytest.approx(width(once))


def test_blind_or_barely_checked_estimators_cannot_read():
    good = estimator_range(TRUTH, SHRUNK, PATIENTS)
    assert can_read(good, 200) and not can_read(good, 10)
    assert not can_read(estimator_range(TRUTH, np.roll(SHRUNK, 1), PATIENTS), 200)


def test_undefined_figures_are_none():
    assert estimator_range(np.ones(200), SHRUNK, PATIENTS).share is None
    assert mean_share(np.full(200, np.nan), PATIENTS).share is None
    assert mean_share(np.array([0.5]), ["p"]).ci95 is None
    assert auroc(np.ones(3), SHRUNK[:3]) is None


def test_auroc_matches_scikit_learn_with_ties():
    female, scores = (TRUTH > 1).astype(float), SHRUNK.round(1)
    assert auroc(female, scores) == pytest.approx(roc_auc_score(female, scores))
