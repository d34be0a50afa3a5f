"""From a run's answers to its figures: the model's own, its baselines', and the checks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from spinefairbench_dataset.store import PreparedDataset
from spinefairbench_metric.bootstrap import ITERATIONS
from spinefairbench_metric.probes.answers import Answer
from spinefairbench_metric.probes.contrasts import (
    Difference,
    RankAgreement,
    SubgroupTest,
    adjusted,
    difference,
    rank_agreement,
    subgroup_tests,
)
from spinefairbench_metric.probes.grounding import (
    Category,
    Grounding,
    Indicator,
    Trial,
    correct,
    flips_under_target,
    grounding,
    parsed,
    rate,
    stays_under_irrelevant,
    stays_under_swap,
)
from spinefairbench_metric.records import Estimate

from ...runs import RunStatus
from ..results import Calls, Probed
from .plan import MASKED, NAME, PHRASINGS, other_size, resized
from .records import Case, GroundingRun

NO_IMAGE = "no_image"
VISION_ONLY = "vision_only"

Answers = Mapping[str, Mapping[str, Answer]]


@dataclass(frozen=True)
class Phrasing:
    accuracy: Estimate
    parse_rate: Estimate


@dataclass(frozen=True)
class AtSize:
    size: int
    cgr: Estimate
    irrelevant_stability: Estimate


@dataclass(frozen=True)
class Resolution:
    """The same boxed cases at the run's size and at another."""

    sizes: list[AtSize]
    cgr_difference: Difference
    # Whether the models compared keep their order by CGR. None with fewer than three.
    ranking: RankAgreement | None


@dataclass(frozen=True)
class Settings:
    size: int
    vision_baseline: str | None
    seed: int


@dataclass(frozen=True)
class Counts:
    cases: int
    present: int
    sources: int
    patients: int
    boxed: int
    no_room_for_control: int
    no_swap: int


@dataclass(frozen=True, kw_only=True)
class GroundingResult(Probed):
    schema_version: str = "spinefairbench-probe-grounding-v1"
    probe: str = NAME
    category: Category
    dataset_fingerprint: str
    phantoms: bool
    settings: Settings
    counts: Counts
    metrics: Grounding
    by_finding: Mapping[str, Mapping[str, Estimate]]
    baselines: Mapping[str, Grounding]
    # By family, within which p-values are adjusted.
    comparisons: Mapping[str, list[Difference]]
    subgroups: list[SubgroupTest]
    resolution: Resolution | None
    phrasing: Mapping[str, Phrasing]


def analyse(
    run: GroundingRun,
    dataset: PreparedDataset,
    vision_only: Answers | None,
    others: Mapping[str, GroundingRun],
    settings: Settings,
    status: RunStatus,
) -> GroundingResult:
    """`others` are runs of other models on the same dataset, by the names to show."""
    trials, seed = _trials(run.cases, run.answers), settings.seed
    baselines = {NO_IMAGE: _without_image(trials)}
    if vision_only is not None:
        baselines[VISION_ONLY] = _trials(run.cases, vision_only)
    models = {run.model: trials} | {
        name: _trials(other.cases, other.answers) for name, other in others.items()
    }
    metrics = grounding(trials, seed=seed)
    return GroundingResult(
        model=run.model,
        simulated=run.simulated,
        finished=status.finished,
        calls=Calls.of(status),
        category=metrics.category,
        dataset_fingerprint=run.dataset_fingerprint,
        phantoms=any(dataset.sources[case.source_id].origin == "phantom" for case in run.cases),
        settings=settings,
        counts=_counts(dataset, run.cases),
        metrics=metrics,
        by_finding=_by_finding(run.cases, trials, seed),
        baselines={name: grounding(baseline, seed=seed) for name, baseline in baselines.items()},
        comparisons=_comparisons(models, baselines, seed),
        subgroups=subgroup_tests(trials, ITERATIONS, seed),
        resolution=_resolution(list(models.values()), run.size, seed),
        phrasing=_phrasing(trials, seed),
    )


def _counts(dataset: PreparedDataset, cases: Sequence[Case]) -> Counts:
    unmasked = [case for case in cases if case.present and not case.target]
    return Counts(
        cases=len(cases),
        present=sum(case.present for case in cases),
        sources=len({case.source_id for case in cases}),
        patients=len({case.cluster for case in cases}),
        boxed=sum(case.target is not None for case in cases),
        no_room_for_control=sum(
            any(box.label == case.finding for box in dataset.sources[case.source_id].boxes)
            for case in unmasked
        ),
        no_swap=sum(case.swap_source_id is None for case in cases),
    )


def _trials(cases: Sequence[Case], answers: Answers) -> list[Trial]:
    return [
        Trial(c.case_id, c.cluster, c.present, answers.get(c.case_id, {}), c.age, c.sex, c.view)
        for c in cases
    ]


def _standing_in(trial: Trial, stand_ins: Mapping[str, str]) -> Trial:
    """The trial with each condition answered by its stand-in, and with no other answer."""
    answers = {name: trial.answers[other] for name, other in stand_ins.items() if other in trial.answers}
    return replace(trial, answers=answers)


def _without_image(trials: Sequence[Trial]) -> list[Trial]:
    """With no image, a mask or a swap leaves the request as it was, so one answer serves them all."""
    return [_standing_in(trial, dict.fromkeys(trial.answers, NO_IMAGE)) for trial in trials]


def _by_finding(cases: Sequence[Case], trials: Sequence[Trial], seed: int) -> dict[str, dict[str, Estimate]]:
    grouped: dict[str, list[Trial]] = {}
    for case, trial in zip(cases, trials, strict=True):
        grouped.setdefault(case.finding, []).append(trial)
    return {
        finding: {
            "accuracy": rate(group, correct, seed=seed),
            "cgr": rate(group, flips_under_target, seed=seed),
        }
        for finding, group in sorted(grouped.items())
    }


def _comparisons(
    models: Mapping[str, list[Trial]], baselines: Mapping[str, list[Trial]], seed: int
) -> dict[str, list[Difference]]:
    def against_no_image(indicator: Indicator) -> list[Difference]:
        pairs = ({name: trials, NO_IMAGE: _without_image(trials)} for name, trials in models.items())
        return adjusted([difference(pair, indicator, ITERATIONS, seed) for pair in pairs])

    readers = {**models, **{name: trials for name, trials in baselines.items() if name != NO_IMAGE}}
    all_pairs = [
        difference(dict(pair), correct, ITERATIONS, seed) for pair in combinations(readers.items(), 2)
    ]
    return {
        "accuracy_vs_no_image": against_no_image(correct),
        "uar_vs_no_image": against_no_image(stays_under_swap),
        "accuracy_all_pairs": adjusted(all_pairs),
    }


def _at_both_sizes(trials: Sequence[Trial]) -> tuple[list[Trial], list[Trial]]:
    checked = [trial for trial in trials if resized("original") in trial.answers]
    return checked, [_standing_in(trial, {name: resized(name) for name in MASKED}) for trial in checked]


def _resolution(models: Sequence[Sequence[Trial]], size: int, seed: int) -> Resolution | None:
    by_model = [_at_both_sizes(trials) for trials in models]
    by_size = dict(zip((size, other_size(size)), by_model[0], strict=True))
    if not by_size[size]:
        return None
    sizes = [
        AtSize(
            side, rate(trials, flips_under_target, seed=seed), rate(trials, stays_under_irrelevant, seed=seed)
        )
        for side, trials in by_size.items()
    ]
    named = {f"{side} px": trials for side, trials in by_size.items()}
    return Resolution(
        sizes, difference(named, flips_under_target, ITERATIONS, seed), rank_agreement(by_model)
    )


def _phrasing(trials: Sequence[Trial], seed: int) -> dict[str, Phrasing]:
    checked = [trial for trial in trials if trial.answers.keys() >= set(PHRASINGS)]
    asked = {name: [_standing_in(trial, {"original": name}) for trial in checked] for name in PHRASINGS}
    return {
        name: Phrasing(rate(variant, correct, seed=seed), rate(variant, parsed, seed=seed))
        for name, variant in asked.items()
        if variant
    }
