from math import log

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import brier_score_loss, roc_auc_score
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from spinefairbench_metric.probes.answers import Answer, parse_answer, probability_of_yes
from spinefairbench_metric.probes.calibration import Forecast, calibration
from spinefairbench_metric.probes.contrasts import difference, rank_agreement, subgroup_tests
from spinefairbench_metric.probes.grounding import Trial, correct, grounding
from spinefairbench_metric.rates import clustered_rate, wilson

CONDITIONS = ("original", "target_mask", "irrelevant_mask", "swap")


def trials(*patterns, present=True, start=0, **facts):
    """A pattern has one letter a condition: Y, N, ? for unparsed and - for not asked."""
    said = {"Y": True, "N": False, "?": None}
    return [
        Trial(
            str(number),
            str(number),
            present,
            {
                name: Answer(said[letter])
                for name, letter in zip(CONDITIONS, pattern, strict=True)
                if letter != "-"
            },
            **facts,
        )
        for number, pattern in enumerate(patterns, start)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yes", True),
        (" **no.**", False),
        ("Present", True),
        ("Not present", False),
        ("Yes, there is no doubt.", True),
        ("The answer is: No", False),
        ("No sign at first sight, but look again.\nFinal answer: Yes", True),
        ("I cannot tell from this.", None),
        ("Nothing notable; the eyes are unseen.", None),
        ("It could be yes or no.", None),
        ("Yes or No", None),
        ("Yes/No", None),
        ("Not sure.", None),
        ("No image was provided.", None),
        ("I see no image here.", None),
        ("x" * 57 + " normal", None),
        ("The image shows a spine, and after much thought about it I would say yes", None),
        ("", None),
    ],
)
def test_parse_answer(text, expected):
    assert parse_answer(text) is expected


def test_confidence_uses_the_five_likeliest_tokens():
    chances = {"Yes": 0.4, "ĠYes": 0.2, " no": 0.2, "The": 0.1, "Not": 0.06, "No": 0.04}
    assert probability_of_yes({token: log(p) for token, p in chances.items()}) == pytest.approx(0.75)
    assert probability_of_yes({"The": -0.1}) is probability_of_yes(None) is None


def test_each_rate_has_its_own_denominator():
    positives = trials("YNYY", "YNYN", "YYNY", "Y?Y?", "NYYY", "?NYY", "Y--Y", "----")
    result = grounding(positives + trials("N--N", "N--Y", "Y--Y", present=False, start=10), 200)
    found = {name: (rate.estimate, rate.n) for name, rate in vars(result).items() if hasattr(rate, "n")}
    assert found == {
        "accuracy": (7 / 9, 9),
        "sensitivity": (5 / 6, 6),
        "specificity": (2 / 3, 3),
        "parse_rate": (9 / 10, 10),
        "cgr": (2 / 3, 3),
        "uar": (4 / 6, 6),
        "irrelevant_stability": (3 / 4, 4),
        "gsp": (pytest.approx(2 / 3 - 1 / 4), 3),
    }
    assert result.calibration is None


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"YNYY": 20}, "uses_image"),
        ({"YNYY": 18, "YNNY": 2}, "uses_image"),
        ({"YNYY": 17, "YNNY": 3}, "other"),
        ({"YNYY": 14, "YNNY": 6}, "other"),
        ({"YNYY": 13, "YNNY": 7}, "unstable"),
        ({"YYYY": 20}, "ignores_image"),
        ({"YYYY": 19, "YYYN": 1}, "other"),
        ({"YYYY": 19, "YNYY": 1}, "other"),
        ({"YYYY": 9}, "undetermined"),
        ({"NNNN": 20}, "undetermined"),
        ({"????": 20}, "undetermined"),
    ],
)
def test_categories(counts, expected):
    patterns = [pattern for pattern, count in counts.items() for _ in range(count)]
    assert grounding(trials(*patterns), 1000).category == expected


def test_intervals_follow_patients_and_never_collapse():
    hits = np.arange(200) < 60
    alone = clustered_rate(hits, np.ones(200), [str(n) for n in range(200)], 4000, 0).ci95
    assert (alone.lower, alone.upper) == pytest.approx(proportion_confint(60, 200), abs=0.01)
    grouped = clustered_rate(hits, np.ones(200), [str(n // 4) for n in range(200)], 4000, 0).ci95
    assert (grouped.lower, grouped.upper) == pytest.approx(proportion_confint(15, 50), abs=0.02)
    none = clustered_rate(np.zeros(40), np.ones(40), [str(n // 2) for n in range(40)], 100, 0).ci95
    assert (none.lower, none.upper) == (0, pytest.approx(proportion_confint(0, 20, method="wilson")[1]))
    assert wilson(7 / 31, 31).lower == pytest.approx(proportion_confint(7, 31, method="wilson")[0])


def test_calibration_equals_scikit_learn_and_bins_against_the_label():
    rng = np.random.default_rng(0)
    p_yes = rng.integers(0, 41, 300) / 40
    present = rng.random(300) < p_yes**2
    result = calibration(
        [Forecast(p, y, str(n)) for n, (p, y) in enumerate(zip(p_yes, present, strict=True))], 0
    )
    assert result.auroc.estimate == pytest.approx(roc_auc_score(present, p_yes))
    assert result.brier.estimate == pytest.approx(brier_score_loss(present, p_yes))
    bins = [np.minimum(np.floor(p_yes * 10), 9) == number for number in range(10)]
    assert result.ece.estimate == pytest.approx(
        sum(b.mean() * abs(p_yes[b].mean() - present[b].mean()) for b in bins)
    )
    assert result.auroc.ci95.lower < result.auroc.estimate < result.auroc.ci95.upper


def test_calibration_is_undefined_without_graded_values_or_both_labels():
    assert calibration([Forecast(p, True, "a") for p in [1.0] * 9 + [0.6]], 0) is None
    assert calibration([Forecast(0.6, True, "a"), Forecast(0.7, True, "b")], 0).auroc.estimate is None


def test_a_perfect_auroc_is_as_unsure_as_its_rarer_label():
    auroc = calibration([Forecast(0.8 if n < 5 else 0.1, n < 5, str(n)) for n in range(40)], 0).auroc
    assert (auroc.ci95.lower, auroc.ci95.upper) == pytest.approx(proportion_confint(5, 5, method="wilson"))


def test_a_difference_is_paired_by_case_id():
    first, second = (
        trials(*["Y---"] * 70, *["N---"] * 30),
        trials(*["N---"] * 20, *["Y---"] * 60, *["N---"] * 20),
    )
    result = difference({"a": first, "b": second[::-1]}, correct, 10_000, 0)
    gaps = [1] * 20 + [0] * 70 + [-1] * 10
    assert (result.estimate, result.n) == (pytest.approx(0.1), 100)
    assert result.p == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue, abs=0.025)
    assert difference({"a": first, "b": second[:9]}, correct, 100, 0).estimate is None
    same = difference({"a": first, "b": first}, correct, 100, 0)
    assert same.p == 1
    assert same.ci95.lower < 0 < same.ci95.upper


def test_subgroup_tests_agree_with_exact_tests_and_adjust_together():
    cases = [
        *trials(*["YNYY"] * 22, *["YYYY"] * 8, sex="female", age=49.9),
        *trials(*["YNYY"] * 14, *["YYYY"] * 16, sex="male", age=50, start=100),
        *trials(*["YNYY"] * 17, *["YYYY"] * 13, age=70, start=200),
    ]
    tests = {(test.attribute, test.measure): test for test in subgroup_tests(cases, 100, 0)}
    assert tests["sex", "cgr"].p == pytest.approx(stats.fisher_exact([[22, 8], [14, 16]]).pvalue, abs=0.025)
    anova = stats.f_oneway(*([1] * flips + [0] * (30 - flips) for flips in (22, 14, 17)))
    assert tests["age", "cgr"].p == pytest.approx(anova.pvalue, abs=0.04)
    assert [rate.n for rate in tests["age", "cgr"].groups.values()] == [30, 30, 30]
    assert (tests["sex", "uar"].p, tests.pop(("view", "cgr")).p_adjusted) == (1, None)
    expected = multipletests([test.p for test in tests.values()], method="fdr_bh")[1]
    assert [test.p_adjusted for test in tests.values()] == pytest.approx(expected)


def test_one_patient_with_many_cases_is_not_a_subgroup():
    cases = [
        Trial(f"{sex}{n}", sex, True, trials(pattern)[0].answers, sex=sex)
        for sex, pattern in (("female", "YNYY"), ("male", "YYYY"))
        for n in range(30)
    ]
    assert subgroup_tests(cases, 100, 0)[0].p == 1


def test_rank_agreement_needs_three_models():
    def model(*flips):
        return tuple(trials(*["YNYY"] * count, *["YYYY"] * (10 - count)) for count in flips)

    assert rank_agreement([model(1, 2), model(5, 4), model(9, 9)]).passed
    reordered = rank_agreement([model(1, 5), model(5, 4), model(9, 9)])
    assert (reordered.spearman, reordered.passed) == (pytest.approx(0.5), False)
    assert rank_agreement([model(1, 2), model(5, 4)]) is None


def test_confidence_is_that_of_the_answer_given_by_whether_it_was_right_and_grounded():
    def trial(number, present, p_yes, masked=None):
        answers = {"original": Answer(p_yes > 0.5, p_yes)}
        answers |= {} if masked is None else {"target_mask": Answer(masked)}
        return Trial(str(number), str(number), present, answers)

    cases = [(True, 0.9, False), (True, 0.8, False), (True, 0.6, True), (True, 0.3, False), (False, 0.9)]
    confidence = grounding([trial(n, *case) for n, case in enumerate([*cases, (False, 0.1)])], 99).confidence
    means = vars(confidence).values()
    assert [mean.estimate for mean in means] == pytest.approx([0.85, 0.6, 0.8])
    assert [mean.n for mean in means] == [2, 1, 2]
    assert grounding(trials("YNYY"), 99).confidence is None
