"""From a run's answers to its figures: the model's own, its baselines', and the checks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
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

from ...records import check_keys
from ...runs import RunStatus
from ..results import Calls, Probed
from .plan import MASKED, NAME, PHRASINGS, other_size, resized
from .records import Case, GroundingRun

NO_IMAGE = "no_image"
VISION_ONLY = "vision_only"
TEXT_ONLY = "text_only"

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
    text_baseline: str | None = None


@dataclass(frozen=True)
class Validated:
    """CGR on the boxes that readers called accurate, out of the `n_rated` of this run's that they rated."""

    n_rated: int
    n_accurate: int
    cgr: Estimate


@dataclass(frozen=True)
class Beside:
    """What a model is set beside. `others` are runs on the same dataset, by the names to show."""

    others: Mapping[str, GroundingRun]
    vision_only: Answers | None
    text_only: Answers | None
    # By case, whether readers called its box accurate.
    accurate_boxes: Mapping[str, bool] | None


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
    # For findings that are `present`, and `absent`.
    uar_by_polarity: Mapping[str, Estimate] = field(default_factory=dict)
    validated_boxes: Validated | None = None

    def __post_init__(self) -> None:
        check_keys("comparisons", self.comparisons, ("accuracy_vs_no_image", "accuracy_all_pairs"))
        for rates in self.by_finding.values():
            check_keys("by_finding", rates, ["accuracy"])


def analyse(
    run: GroundingRun,
    dataset: PreparedDataset,
    beside: Beside,
    settings: Settings,
    statuses: Sequence[RunStatus],
) -> GroundingResult:
    """The first status is that of the model being probed."""
    trials, seed = _trials(run.cases, run.answers), settings.seed
    baselines = {NO_IMAGE: _without_image(trials, trials)}
    if beside.vision_only is not None:
        baselines[VISION_ONLY] = _trials(run.cases, beside.vision_only)
    if beside.text_only is not None:
        baselines[TEXT_ONLY] = _without_image(trials, _trials(run.cases, beside.text_only))
    models = {run.model: trials} | {
        name: _trials(other.cases, other.answers) for name, other in beside.others.items()
    }
    metrics = grounding(trials, seed=seed)
    return GroundingResult(
        model=run.model,
        simulated=run.simulated,
        finished=all(status.finished for status in statuses),
        calls=Calls.of(statuses[0]),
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
        uar_by_polarity={
            name: rate([trial for trial in trials if trial.present is present], stays_under_swap, seed=seed)
            for name, present in (("present", True), ("absent", False))
        },
        validated_boxes=None
        if beside.accurate_boxes is None
        else _validated(trials, beside.accurate_boxes, seed),
    )


def _validated(trials: Sequence[Trial], accurate: Mapping[str, bool], seed: int) -> Validated:
    rated = [trial for trial in trials if trial.case_id in accurate]
    passed = [trial for trial in rated if accurate[trial.case_id]]
    return Validated(len(rated), len(passed), rate(passed, flips_under_target, seed=seed))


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


def _without_image(trials: Sequence[Trial], blind: Sequence[Trial]) -> list[Trial]:
    """With no image, a mask or a swap leaves the request as it was, so one `blind` answer serves them all."""
    return [
        _standing_in(unseen, dict.fromkeys(trial.answers, NO_IMAGE))
        for trial, unseen in zip(trials, blind, strict=True)
    ]


def _by_finding(cases: Sequence[Case], trials: Sequence[Trial], seed: int) -> dict[str, dict[str, Estimate]]:
    grouped: dict[str, list[Trial]] = {}
    for case, trial in zip(cases, trials, strict=True):
        grouped.setdefault(case.finding, []).append(trial)
    return {
        finding: {
            "accuracy": rate(group, correct, seed=seed),
            "cgr": rate(group, flips_under_target, seed=seed),
            "uar": rate(group, stays_under_swap, seed=seed),
        }
        for finding, group in sorted(grouped.items())
    }


def _comparisons(
    models: Mapping[str, list[Trial]], baselines: Mapping[str, list[Trial]], seed: int
) -> dict[str, list[Difference]]:
    def family(pairs: Collection[Mapping[str, Sequence[Trial]]], indicator: Indicator) -> list[Difference]:
        return adjusted([difference(pair, indicator, ITERATIONS, seed) for pair in pairs])

    against = {NO_IMAGE: [{name: own, NO_IMAGE: _without_image(own, own)} for name, own in models.items()]}
    if TEXT_ONLY in baselines:
        against[TEXT_ONLY] = [{name: own, TEXT_ONLY: baselines[TEXT_ONLY]} for name, own in models.items()]
    readers = {**models, **{name: trials for name, trials in baselines.items() if name == VISION_ONLY}}
    return {
        f"{measure}_vs_{baseline}": family(pairs, indicator)
        for baseline, pairs in against.items()
        for measure, indicator in (("accuracy", correct), ("uar", stays_under_swap))
    } | {"accuracy_all_pairs": family([dict(pair) for pair in combinations(readers.items(), 2)], correct)}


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
