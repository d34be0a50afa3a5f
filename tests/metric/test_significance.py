from itertools import permutations, product

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats import contingency_tables
from statsmodels.stats.multitest import multipletests

from spinefairbench_metric.records import Estimate, MetricError
from spinefairbench_metric.significance import (
    PValue,
    benjamini_hochberg,
    clustered_cochran_p,
    clustered_means,
    cochran_q,
    holm,
    mcnemar,
    sign_flip_test,
)


def singly(count):
    return [f"s{index}" for index in range(count)]


@pytest.mark.parametrize(("adjust", "method"), [(holm, "holm"), (benjamini_hochberg, "fdr_bh")])
def test_adjustments_match_statsmodels(adjust, method):
    rng = np.random.default_rng(0)
    for size in (1, 7, 40):
        p = (rng.random(size) ** 3).round(2)
        before = p.copy()
        assert adjust(p) == pytest.approx(multipletests(p, method=method)[1], abs=1e-12)
        assert (p == before).all()
    assert adjust([]) == []


@pytest.mark.parametrize(("b", "c"), [(0, 0), (0, 6), (5, 5), (12, 3), (400, 471)])
def test_mcnemar_matches_statsmodels(b, c):
    assert mcnemar(b, c) == pytest.approx(contingency_tables.mcnemar([[9, b], [c, 9]], exact=True).pvalue)


def test_cochran_q_matches_statsmodels():
    blocks = np.random.default_rng(1).random((60, 4)) < [0.3, 0.4, 0.5, 0.6]
    expected = contingency_tables.cochrans_q(blocks.astype(int))
    assert cochran_q(blocks) == pytest.approx((expected.statistic, expected.pvalue))


def test_cochran_q_is_undefined_when_the_treatments_always_agree():
    assert cochran_q([[1, 1, 1], [0, 0, 0]]) == (None, 1.0)


def test_clustered_cochran_p_matches_every_shuffle_of_whole_clusters():
    blocks = np.array([[1, 0, 0], [1, 0, 0], [1, 1, 0], [1, 0, 0], [0, 1, 0], [1, 0, 1]])
    clusters = np.array([0, 0, 1, 1, 2, 3])
    every_q = [
        cochran_q([row[list(orders[cluster])] for row, cluster in zip(blocks, clusters, strict=True)])[0]
        for orders in product(permutations(range(3)), repeat=4)
    ]
    exact = np.mean(np.array(every_q) >= cochran_q(blocks)[0] - 1e-9)
    assert clustered_cochran_p(blocks, clusters) == pytest.approx(exact, abs=0.015)


def test_interval_is_the_cluster_robust_t_interval_with_two_pseudo_rows():
    rng = np.random.default_rng(2)
    values, clusters = rng.normal(0.2, 0.5, 50), rng.integers(0, 20, 50)
    fit = sm.OLS([*values, -1, 1], np.ones(52)).fit(
        cov_type="cluster", cov_kwds={"groups": np.r_[clusters, 20, 21]}, use_t=True
    )
    [mean] = clustered_means(values, clusters)
    assert mean.estimate == pytest.approx(values.mean())
    assert [mean.ci95.lower, mean.ci95.upper] == pytest.approx(fit.conf_int()[0])


@pytest.mark.parametrize("rows", [1, 2, 30, 1000])
@pytest.mark.parametrize("value", [-1, 0, 0.5, 1])
def test_interval_of_equal_values_has_width_and_holds_the_estimate(rows, value):
    [mean] = clustered_means([value] * rows, singly(rows), limits=(-1, 1))
    assert -1 <= mean.ci95.lower <= value <= mean.ci95.upper <= 1
    assert mean.ci95.lower < mean.ci95.upper


def test_missing_values_are_left_out_column_by_column():
    values = [[1, np.nan, np.nan], [0, 1, np.nan], [1, 0.5, np.nan]]
    assert clustered_means(values, singly(3))[1:] == [
        *clustered_means([1, 0.5], singly(2)),
        Estimate(None, None, 0),
    ]
    assert sign_flip_test(values, singly(3))[2] == PValue(None, None)


@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
def test_few_clusters_give_scipys_exact_p(alternative):
    values = np.random.default_rng(3).normal(0.4, 1, 11)
    expected = stats.permutation_test((values,), np.mean, permutation_type="samples", alternative=alternative)
    [test] = sign_flip_test(values, singly(11), one_sided=alternative == "greater")
    assert test.p == test.p_adjusted == pytest.approx(expected.pvalue)


def test_many_clusters_approach_the_sign_test():
    [test] = sign_flip_test([1] * 115 + [-1] * 85 + [0] * 50, singly(250), 40_000)
    assert test.p == pytest.approx(stats.binomtest(115, 200).pvalue, abs=0.004)


def test_max_t_matches_a_plain_enumeration():
    values = np.random.default_rng(4).normal([0.9, 0, 30], [1, 1, 100], (9, 3))

    def t(table):
        return np.abs(stats.ttest_1samp(table, 0, axis=-2).statistic)

    largest = t(np.array(list(product((1, -1), repeat=9)))[:, :, None] * values).max(axis=1)
    expected = [np.mean(largest >= observed - 1e-9) for observed in t(values)]
    assert [test.p_adjusted for test in sign_flip_test(values, singly(9))] == pytest.approx(expected)


def test_copies_within_a_cluster_add_no_evidence():
    assert sign_flip_test([1] * 40, singly(4) * 10) == [PValue(2 / 2**4, 2 / 2**4)]


def test_p_is_never_zero_and_is_one_for_no_difference():
    moved, still = sign_flip_test([[1, 0]] * 100, singly(100), 999)
    assert (moved.p, still.p, still.p_adjusted) == (0.001, 1, 1)


def test_bad_resampling_is_refused():
    with pytest.raises(MetricError, match="iterations"):
        sign_flip_test([1], ["a"], 0)
