"""Grounding compared: between two readers on the same cases, and between subgroups of patients."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.stats import spearmanr

from ..bootstrap import percentiles, resampled_sums
from ..rates import patient_totals, wilson
from ..records import Estimate, Interval
from ..significance import benjamini_hochberg
from .grounding import MIN_CASES, Indicator, Trial, flips_under_target, rate, stays_under_swap

PERMUTATIONS = 1000
RANKS_AGREE_FROM = 0.9
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Difference(Estimate):
    """`first` less `second`, on the `n` cases that count for both. Too few of them leave it undefined."""

    first: str
    second: str
    p: float | None = None
    p_adjusted: float | None = None


@dataclass(frozen=True)
class SubgroupTest:
    attribute: str
    measure: str
    groups: Mapping[str, Estimate]
    p: float | None
    p_adjusted: float | None = None


@dataclass(frozen=True)
class RankAgreement:
    n_models: int
    spearman: float
    passed: bool


_Test = TypeVar("_Test", Difference, SubgroupTest)


def adjusted(family: Sequence[_Test]) -> list[_Test]:
    """Benjamini–Hochberg over the tests that could be made."""
    values = iter(benjamini_hochberg([test.p for test in family if test.p is not None]))
    return [test if test.p is None else replace(test, p_adjusted=next(values)) for test in family]


def difference(
    readers: Mapping[str, Sequence[Trial]], indicator: Indicator, iterations: int, seed: int
) -> Difference:
    """Two readers, by a paired bootstrap over patients: p = max(1/B, the share with |d* − d| ≥ |d|)."""
    (first, first_trials), (second, second_trials) = readers.items()
    of_second = {trial.case_id: indicator(trial) for trial in second_trials}
    gaps, clusters = [], []
    for trial in first_trials:
        if (a := indicator(trial)) is not None and (b := of_second.get(trial.case_id)) is not None:
            gaps.append(a - b)
            clusters.append(trial.cluster)
    if len(gaps) < MIN_CASES:
        return Difference(None, None, len(gaps), first, second)
    totals = patient_totals([gaps, np.ones(len(gaps))], clusters)
    sums = resampled_sums(totals, iterations, seed)
    observed, draws = float(np.mean(gaps)), sums[:, 0] / sums[:, 1]
    p = max(1 / iterations, float(np.mean(np.abs(draws - observed) >= abs(observed) - _ROUNDING)))
    interval = percentiles(draws)
    if np.isclose(interval.lower, interval.upper):
        # No patient differed from the rest, yet this share of the next ones might, in either direction.
        unseen = wilson(0, len(totals)).upper
        interval = Interval(observed - unseen * (1 + observed), observed + unseen * (1 - observed))
    return Difference(observed, interval, len(gaps), first, second, p)


def rank_agreement(models: Sequence[tuple[Sequence[Trial], Sequence[Trial]]]) -> RankAgreement | None:
    """Spearman's ρ of the models' CGRs at two sizes. None with fewer than three, or with all of them tied."""
    cgrs = [[rate(trials, flips_under_target, 1).estimate for trials in model] for model in models]
    table = np.array([row for row in cgrs if None not in row], dtype=float)
    if len(table) < 3 or not np.ptp(table, axis=0).all():
        return None
    rho = float(spearmanr(table[:, 0], table[:, 1]).statistic)
    return RankAgreement(len(table), rho, rho >= RANKS_AGREE_FROM - _ROUNDING)


def age_band(trial: Trial) -> str | None:
    if trial.age is None:
        return None
    return "under 50" if trial.age < 50 else "50 to 69" if trial.age < 70 else "70 and over"


_ATTRIBUTES: Mapping[str, Callable[[Trial], str | None]] = {
    "sex": lambda trial: trial.sex,
    "age": age_band,
    "view": lambda trial: trial.view,
}
_MEASURES = {"cgr": flips_under_target, "uar": stays_under_swap}
_FAMILY = (("sex", "cgr"), ("sex", "uar"), ("age", "cgr"), ("age", "uar"), ("view", "cgr"))


def subgroup_tests(trials: Sequence[Trial], iterations: int, seed: int) -> list[SubgroupTest]:
    """The paper's five tests. A case whose age, sex or view is unknown is left out of that test."""
    tests = []
    for attribute, measure in _FAMILY:
        indicator = _MEASURES[measure]
        members: defaultdict[str, list[Trial]] = defaultdict(list)
        for trial in trials:
            if (group := _ATTRIBUTES[attribute](trial)) and indicator(trial) is not None:
                members[group].append(trial)
        rates = {group: rate(members[group], indicator, iterations, seed) for group in sorted(members)}
        p = _permutation_p([members[group] for group in rates], indicator, seed) if len(rates) > 1 else None
        tests.append(SubgroupTest(attribute, measure, rates, p))
    return adjusted(tests)


def _permutation_p(groups: Sequence[Sequence[Trial]], indicator: Indicator, seed: int) -> float:
    """Shuffle group labels among patients; a patient's cases in one group move together."""
    totals = [
        patient_totals([[bool(indicator(t)) for t in group], np.ones(len(group))], [t.cluster for t in group])
        for group in groups
    ]
    labels = np.repeat(np.arange(len(groups)), [len(total) for total in totals])
    hits, cases = np.concatenate(totals).T

    def spread(labels: NDArray[np.intp]) -> float:
        sizes = np.bincount(labels, cases)
        means = np.bincount(labels, hits) / sizes
        if len(means) == 2:
            return float(abs(means[0] - means[1]))
        # The total sum of squares is fixed, so this orders permutations exactly as ANOVA's F does.
        return float(sizes @ (means - hits.sum() / cases.sum()) ** 2)

    rng, observed = np.random.default_rng(seed), spread(labels)
    as_large = sum(spread(rng.permutation(labels)) >= observed - _ROUNDING for _ in range(PERMUTATIONS))
    return (as_large + 1) / (PERMUTATIONS + 1)
