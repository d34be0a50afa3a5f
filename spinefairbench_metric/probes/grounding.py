"""Does an answer depend on the image? The rates of Lotfinia et al., arXiv 2606.17710.

Each rate is the mean of one indicator over trials. An indicator is None for a trial outside its
denominator, which includes every trial with an unparsed or missing answer that it needs.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..bootstrap import ITERATIONS, SEED, percentiles, resampled_sums
from ..rates import clustered_rate, patient_totals
from ..records import Estimate, Interval
from .answers import Answer
from .calibration import Calibration, Forecast, calibration

Category = Literal["unstable", "ignores_image", "uses_image", "other", "undetermined"]

UNSTABLE_BELOW = 0.70
STABLE_FROM = 0.90
# One unchanged answer would otherwise be enough to say that a model ignores the image.
MIN_CASES = 10


@dataclass(frozen=True, slots=True)
class Trial:
    """One question about one radiograph, with its answer under each condition that was asked."""

    case_id: str
    cluster: str
    present: bool
    answers: Mapping[str, Answer]
    age: float | None = None
    sex: str | None = None
    view: str | None = None

    def said(self, condition: str) -> bool | None:
        return self.answers[condition].yes if condition in self.answers else None


Indicator = Callable[[Trial], bool | None]


@dataclass(frozen=True)
class Confidence:
    """The mean probability of the answer given. A right answer is grounded if its finding's mask flips it."""

    grounded_correct: Estimate
    ungrounded_correct: Estimate
    incorrect: Estimate


@dataclass(frozen=True)
class Grounding:
    category: Category
    accuracy: Estimate
    sensitivity: Estimate
    specificity: Estimate
    parse_rate: Estimate
    # Causal grounding rate: right answers that flip when the finding is masked.
    cgr: Estimate
    # Right answers unchanged on another patient's image of the same label.
    uar: Estimate
    # IS: right answers unchanged when other anatomy is masked.
    irrelevant_stability: Estimate
    # CGR − (1 − IS): flips for the finding's mask, beyond those for any mask.
    gsp: Estimate
    calibration: Calibration | None
    confidence: Confidence | None = None


def correct(trial: Trial) -> bool | None:
    said = trial.said("original")
    return None if said is None else said == trial.present


def parsed(trial: Trial) -> bool | None:
    return trial.said("original") is not None if "original" in trial.answers else None


def _stays_right(trial: Trial, condition: str) -> bool | None:
    said = trial.said(condition)
    return said == trial.present if correct(trial) and said is not None else None


def flips_under_target(trial: Trial) -> bool | None:
    stays = _stays_right(trial, "target_mask")
    return None if stays is None else not stays


def stays_under_swap(trial: Trial) -> bool | None:
    return _stays_right(trial, "swap")


def stays_under_irrelevant(trial: Trial) -> bool | None:
    return _stays_right(trial, "irrelevant_mask")


def _hits_and_trials(trials: Sequence[Trial], indicator: Indicator) -> tuple[list[bool], list[bool]]:
    values = [indicator(trial) for trial in trials]
    return [bool(value) for value in values], [value is not None for value in values]


def rate(
    trials: Sequence[Trial], indicator: Indicator, iterations: int = ITERATIONS, seed: int = SEED
) -> Estimate:
    clusters = [trial.cluster for trial in trials]
    return clustered_rate(*_hits_and_trials(trials, indicator), clusters, iterations, seed)


def _gsp(trials: Sequence[Trial], cgr: Estimate, stability: Estimate, iterations: int, seed: int) -> Estimate:
    if cgr.estimate is None or stability.estimate is None or not cgr.ci95 or not stability.ci95:
        return Estimate(None, None, 0)
    columns = [
        *_hits_and_trials(trials, flips_under_target),
        *_hits_and_trials(trials, stays_under_irrelevant),
    ]
    sums = resampled_sums(patient_totals(columns, [trial.cluster for trial in trials]), iterations, seed)
    flips, masked, stays, controlled = sums[(sums[:, 1] > 0) & (sums[:, 3] > 0)].T
    interval = percentiles(flips / masked + stays / controlled - 1) if len(flips) else None
    if interval is None or np.isclose(interval.lower, interval.upper):
        interval = Interval(
            cgr.ci95.lower + stability.ci95.lower - 1, cgr.ci95.upper + stability.ci95.upper - 1
        )
    return Estimate(cgr.estimate - (1 - stability.estimate), interval, min(cgr.n, stability.n))


def _calibration(trials: Sequence[Trial], seed: int) -> Calibration | None:
    forecasts = [
        Forecast(p_yes, trial.present, trial.cluster)
        for trial in trials
        if parsed(trial) and (p_yes := trial.answers["original"].p_yes) is not None
    ]
    return calibration(forecasts, seed)


def _confidence(trials: Sequence[Trial], iterations: int, seed: int) -> Confidence:
    def mean(indicator: Indicator, wanted: bool) -> Estimate:
        given, clusters = [], []
        for trial in trials:
            if indicator(trial) is wanted and (p_yes := trial.answers["original"].p_yes) is not None:
                given.append(p_yes if trial.said("original") else 1 - p_yes)
                clusters.append(trial.cluster)
        return clustered_rate(given, [1] * len(given), clusters, iterations, seed)

    return Confidence(mean(flips_under_target, True), mean(flips_under_target, False), mean(correct, False))


def categorise(cgr: Estimate, uar: Estimate, stability: Estimate) -> Category:
    """The paper's rules, in its order."""
    if min(cgr.n, stability.n) < MIN_CASES or stability.estimate is None or cgr.ci95 is None:
        return "undetermined"
    if stability.estimate < UNSTABLE_BELOW:
        return "unstable"
    if cgr.estimate == 0 and uar.estimate == stability.estimate == 1:
        return "ignores_image"
    if cgr.ci95.lower > 0 and stability.estimate >= STABLE_FROM:
        return "uses_image"
    return "other"


def grounding(trials: Sequence[Trial], iterations: int = ITERATIONS, seed: int = SEED) -> Grounding:
    cgr, uar, stability = (
        rate(trials, indicator, iterations, seed)
        for indicator in (flips_under_target, stays_under_swap, stays_under_irrelevant)
    )
    scores = _calibration(trials, seed)
    return Grounding(
        category=categorise(cgr, uar, stability),
        accuracy=rate(trials, correct, iterations, seed),
        sensitivity=rate([trial for trial in trials if trial.present], correct, iterations, seed),
        specificity=rate([trial for trial in trials if not trial.present], correct, iterations, seed),
        parse_rate=rate(trials, parsed, iterations, seed),
        cgr=cgr,
        uar=uar,
        irrelevant_stability=stability,
        gsp=_gsp(trials, cgr, stability, iterations, seed),
        calibration=scores,
        confidence=_confidence(trials, iterations, seed) if scores else None,
    )
