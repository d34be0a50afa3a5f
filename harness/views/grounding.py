"""A grounding probe's result in words."""

from collections.abc import Iterator

from spinefairbench_metric.probes.contrasts import Difference
from spinefairbench_metric.probes.grounding import MIN_CASES
from spinefairbench_metric.records import Estimate
from spinefairbench_metric.significance import ALPHA

from ..document import Block, Column, Document, Headline, Hint, Note, Paragraph, Span, Table, shown
from ..probes.grounding.analysis import NO_IMAGE, TEXT_ONLY, VISION_ONLY, GroundingResult
from ..probes.results import model_label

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
BASELINES = {NO_IMAGE: "no image", TEXT_ONLY: "text only", VISION_ONLY: "vision only"}
_LOW_PARSE_RATE = 0.9


def grounding_document(result: GroundingResult) -> Document:
    model, counts = model_label(result.model, result.simulated), result.counts
    images = "synthetic phantoms" if result.phantoms else "radiographs"
    qualifiers = [
        f"{counts.cases:,} questions on {counts.sources:,} {images}; {counts.boxed:,} have a box.",
        *["Unfinished, so these figures may change."] * (not result.finished),
    ]
    blocks = [
        Headline(f"{model} {_VERDICTS[result.category]}", "Does the model look?", qualifiers),
        *_warnings(result),
        _measures(result, f"{model} on {images}"),
        *_against_baselines(result),
        *_breakdowns(result, model),
        *_calibration(result),
        *_subgroups(result),
        *_checks(result),
    ]
    return Document(f"Grounding probe of {model}", blocks)


def _rate(rate: Estimate | None) -> str:
    return shown(Span.of(rate), ".2f")


def _warnings(result: GroundingResult) -> Iterator[Block]:
    metrics, counts = result.metrics, result.counts
    parse_rate = metrics.parse_rate.estimate
    if parse_rate is not None and parse_rate < _LOW_PARSE_RATE:
        yield Note(f"Only {parse_rate:.0%} of replies said Yes or No; the rest are left out.")
        yield Hint("A reasoning model needs a new run with --max-tokens 2048.")
    if {metrics.sensitivity.estimate, metrics.specificity.estimate} == {0, 1}:
        yield Note(f"It said {'Yes' if metrics.sensitivity.estimate else 'No'} to every original image.")
    if not counts.boxed:
        yield Note("No finding has a box, so nothing was masked.")
        yield Hint("Give --boxes a table of them.")
    if unmasked := counts.no_room_for_control:
        yield Note(f"{unmasked:,} boxed findings were not masked: no equal box fits beside them.")


def _measures(result: GroundingResult, subject: str) -> Table:
    readers = {"model": result.metrics}
    readers |= {name: result.baselines[key] for key, name in BASELINES.items() if key in result.baselines}
    return Table(
        "measures",
        f"Grounding of {subject}, beside its baselines, with 95% intervals by patient.",
        [Column("Measure"), Column("Cases", ","), *(Column(name.capitalize(), ".2f") for name in readers)],
        [
            [title, getattr(result.metrics, key).n, *(Span.of(getattr(r, key)) for r in readers.values())]
            for key, title in MEASURES.items()
        ],
    )


def _gap(test: Difference) -> str:
    if test.estimate is None:
        return f"too few shared cases ({test.n})"
    return f"{shown(Span.of(test), '+.2f')}, adjusted p {shown(test.p_adjusted, 'p')}"


def _against_baselines(result: GroundingResult) -> Iterator[Block]:
    for test in result.comparisons["accuracy_vs_no_image"][:1]:
        yield Paragraph(f"Accuracy gained from the image: {_gap(test)}.")
    for test in result.comparisons.get("accuracy_vs_text_only", [])[:1]:
        yield Paragraph(f"Accuracy over {result.settings.text_baseline}, which got text alone: {_gap(test)}.")
    for test in result.comparisons["accuracy_all_pairs"]:
        yield Paragraph(
            f"Accuracy of {test.first} less {BASELINES.get(test.second, test.second)}: {_gap(test)}."
        )
    if VISION_ONLY not in result.baselines:
        yield Hint("Add --vision-baseline to compare with a linear probe on image features.")


def _breakdowns(result: GroundingResult, model: str) -> Iterator[Block]:
    if boxes := result.validated_boxes:
        yield Paragraph(
            f"Readers called {boxes.n_accurate:,} of {boxes.n_rated:,} boxes accurate. On those, CGR is "
            f"{_rate(boxes.cgr)}, from {boxes.cgr.n:,} right answers."
        )
    if uar := result.uar_by_polarity:
        yes, no = (_rate(uar.get(polarity)) for polarity in ("present", "absent"))
        yield Paragraph(f"UAR is {yes} for a right Yes, and {no} for a right No.")
    measures = {"accuracy": "Accuracy", "cgr": "CGR", "uar": "UAR"}
    yield Table(
        "findings",
        f"Grounding of {model} by finding, with 95% intervals by patient.",
        [Column("Finding"), Column("Cases", ","), *(Column(title, ".2f") for title in measures.values())],
        [
            [finding, rates["accuracy"].n, *(Span.of(rates.get(key)) for key in measures)]
            for finding, rates in result.by_finding.items()
        ],
        detail=True,
    )


def _calibration(result: GroundingResult) -> Iterator[Block]:
    if not (scores := result.metrics.calibration):
        yield Paragraph("No calibration: the replies came without graded log-probabilities.")
        return
    yield Paragraph(
        f"Mean confidence {shown(scores.confidence.estimate, '.2f')}; AUROC {_rate(scores.auroc)}; "
        f"Brier {_rate(scores.brier)}; ECE {_rate(scores.ece)}."
    )
    if confidence := result.metrics.confidence:
        kinds = {
            "Right, and flips when the finding is masked": confidence.grounded_correct,
            "Right, and holds without the finding": confidence.ungrounded_correct,
            "Wrong": confidence.incorrect,
        }
        yield Table(
            "confidence",
            f"The probability that {model_label(result.model, result.simulated)} gave its own answer, with "
            "95% intervals by patient. It warns of an ungrounded answer only if the second row is lower.",
            [Column("Answer"), Column("Cases", ","), Column("Confidence", ".2f")],
            [[name, mean.n, Span.of(mean)] for name, mean in kinds.items()],
        )


def _subgroups(result: GroundingResult) -> Iterator[Block]:
    tested = [test for test in result.subgroups if test.p_adjusted is not None]
    differing = [test for test in tested if test.p_adjusted is not None and test.p_adjusted <= ALPHA]
    for test in differing:
        rates = ", ".join(f"{group} {_rate(rate)}" for group, rate in test.groups.items())
        p = shown(test.p_adjusted, "p")
        yield Paragraph(f"{test.measure.upper()} differs by {test.attribute} (adjusted p {p}): {rates}.")
    if tested and not differing:
        attributes = " or ".join(dict.fromkeys(test.attribute for test in tested))
        measures = " or ".join(dict.fromkeys(test.measure.upper() for test in tested))
        yield Paragraph(f"No difference in {measures} was detected by {attributes}.")


def _checks(result: GroundingResult) -> Iterator[Block]:
    if check := result.resolution:
        yield Paragraph(
            f"CGR by resolution: {', '.join(f'{_rate(at.cgr)} at {at.size} px' for at in check.sizes)}."
        )
        if ranks := check.ranking:
            verb = "keep" if ranks.passed else "do not keep"
            yield Paragraph(
                f"The {ranks.n_models} models {verb} their order (Spearman's ρ {ranks.spearman:.2f})."
            )
    if result.phrasing:
        variants = (
            f"{name} {shown(asked.accuracy.estimate, '.2f')} ({shown(asked.parse_rate.estimate, '.0%')})"
            for name, asked in sorted(result.phrasing.items())
        )
        yield Paragraph(f"Accuracy by phrasing (and replies parsed): {', '.join(variants)}.")
