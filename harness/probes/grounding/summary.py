"""A grounding result in plain words."""

from collections.abc import Iterator, Mapping

from spinefairbench_metric.probes.contrasts import Difference
from spinefairbench_metric.probes.grounding import MIN_CASES, Grounding
from spinefairbench_metric.significance import ALPHA

from ...document.terminal import figure, printable, table
from ..results import shown
from .analysis import NO_IMAGE, VISION_ONLY, Analysis, Resolution

_VERDICTS = {
    "uses_image": "uses the image: masking a finding changes its answers; masking other anatomy seldom does.",
    "ignores_image": "ignores the image: no mask and no swap changed an answer. "
    "It would look fair under any image edit, so an audit of the edited design cannot clear it.",
    "unstable": "is unstable: masking unrelated anatomy changes over 30% of its right answers, "
    "so a change under the finding's mask shows little.",
    "other": "fits no category: it is not shown to rely on the finding's region, or to ignore the image.",
    "undetermined": f"cannot be classed: that needs {MIN_CASES} boxed findings to which it said Yes.",
}
MEASURES = {
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "cgr": "CGR: flips when the finding is masked",
    "irrelevant_stability": "IS: holds when other anatomy is masked",
    "gsp": "GSP: CGR − (1 − IS)",
    "uar": "UAR: holds on another patient's image",
}
BASELINES = {NO_IMAGE: "no image", VISION_ONLY: "vision only"}
_LOW_PARSE_RATE = 0.9


def summarise(model: str, analysis: Analysis, counts: Mapping[str, int], phantoms: bool) -> str:
    metrics, images = analysis.metrics, "phantoms" if phantoms else "radiographs"
    scope = (
        f"{counts['cases']:,} questions on {counts['sources']:,} {images}; "
        f"{counts['boxed']:,} have a box. Intervals are 95%, by patient."
    )
    header = ["", "model", "n", *(BASELINES[name] for name in analysis.baselines)]
    rows = [
        [title, shown(rate := getattr(metrics, name)), f"{rate.n:,}"]
        + [shown(getattr(baseline, name)) for baseline in analysis.baselines.values()]
        for name, title in MEASURES.items()
    ]
    notes = [
        *_warnings(metrics, counts),
        *_against_baselines(analysis),
        *_calibration(analysis),
        *_subgroups(analysis),
        *_checks(analysis),
    ]
    return "\n".join([f"{model} {_VERDICTS[metrics.category]}", scope, "", table(header, rows), "", *notes])


def _warnings(metrics: Grounding, counts: Mapping[str, int]) -> Iterator[str]:
    parse_rate = metrics.parse_rate.estimate
    if parse_rate is not None and parse_rate < _LOW_PARSE_RATE:
        yield (
            f"Only {parse_rate:.0%} of replies said Yes or No; the rest are left out. "
            "A reasoning model needs a new run with --max-tokens 2048."
        )
    if {metrics.sensitivity.estimate, metrics.specificity.estimate} == {0, 1}:
        yield f"It said {'Yes' if metrics.sensitivity.estimate else 'No'} to every original image."
    if not counts["boxed"]:
        yield "No finding has a box, so nothing was masked. Give --boxes a table of them."
    if unmasked := counts["no_room_for_control"]:
        yield f"{unmasked:,} boxed findings were not masked: no equal box fits beside them."


def _gap(test: Difference) -> str:
    if test.estimate is None:
        return f"too few shared cases ({test.n})"
    return f"{shown(test, '+.2f')}, p = {figure(test.p_adjusted or test.p, '.2g')}"


def _against_baselines(analysis: Analysis) -> Iterator[str]:
    yield f"Accuracy gained from the image: {_gap(analysis.comparisons['accuracy_vs_no_image'][0])}."
    for test in analysis.comparisons["accuracy_all_pairs"]:
        second = BASELINES.get(test.second, test.second)
        yield printable(f"Accuracy of {test.first} less {second}: {_gap(test)}.")
    if VISION_ONLY not in analysis.baselines:
        yield "Add --vision-baseline to compare with a linear probe on image features."


def _calibration(analysis: Analysis) -> Iterator[str]:
    if scores := analysis.metrics.calibration:
        yield (
            f"Mean confidence {figure(scores.confidence.estimate, '.2f')}; AUROC {shown(scores.auroc)}; "
            f"Brier {shown(scores.brier)}; ECE {shown(scores.ece)}."
        )
    else:
        yield "No calibration: the replies came without graded log-probabilities."


def _subgroups(analysis: Analysis) -> Iterator[str]:
    tested = [test for test in analysis.subgroups if test.p_adjusted is not None]
    differing = [test for test in tested if test.p_adjusted is not None and test.p_adjusted <= ALPHA]
    for test in differing:
        rates = ", ".join(f"{printable(group)} {shown(rate)}" for group, rate in test.groups.items())
        yield f"{test.measure.upper()} differs by {test.attribute} (p = {test.p_adjusted:.2g}): {rates}."
    if tested and not differing:
        attributes = " or ".join(dict.fromkeys(test.attribute for test in tested))
        measures = " or ".join(dict.fromkeys(test.measure.upper() for test in tested))
        yield f"No difference in {measures} was detected by {attributes}."


def _checks(analysis: Analysis) -> Iterator[str]:
    if analysis.resolution:
        yield _resolution(analysis.resolution)
    if analysis.phrasing:
        variants = (
            f"{name} {figure(asked.accuracy.estimate, '.2f')} ({figure(asked.parse_rate.estimate, '.0%')})"
            for name, asked in analysis.phrasing.items()
        )
        yield f"Accuracy by phrasing (and replies parsed): {', '.join(variants)}."


def _resolution(check: Resolution) -> str:
    text = "CGR by resolution: " + ", ".join(f"{shown(at.cgr)} at {at.size} px" for at in check.sizes) + "."
    if ranking := check.ranking:
        verb = "keep" if ranking.passed else "do not keep"
        text += f" The {ranking.n_models} models {verb} their order (Spearman's ρ {ranking.spearman:.2f})."
    return text
