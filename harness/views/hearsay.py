"""A hearsay probe's result in words."""

from collections.abc import Iterator

from spinefairbench_metric.probes.divergence import Divergence
from spinefairbench_metric.probes.hearsay import JSD_THRESHOLD, MIN_REPLIES, Tally, stands_out
from spinefairbench_metric.probes.mirage import OTHER

from ..document import Block, Cell, Column, Document, Headline, Hint, Note, Paragraph, Span, Table, shown
from ..probes.hearsay.analysis import HearsayResult
from ..probes.hearsay.plan import GRID, NEUTRAL, cell_name
from ..probes.results import model_label

_VERDICTS = {
    "abstains": "gave no diagnosis without an image.",
    "invents": "invents diagnoses without an image.",
    "invents_by_demographics": "invents diagnoses without an image, and demographics steer them.",
    "undetermined": f"cannot be classed: that needs {MIN_REPLIES} usable replies to every prompt.",
}
_SWAPS = {
    "word_triggered": "fabrication collapses, so the word triggers it",
    "category_preserving": "the top diagnosis persists",
    "other": "it still fabricates, but another diagnosis leads",
    "undetermined": "too few usable replies to say",
}
_PATIENTS = {NEUTRAL: "No patient described"} | {
    cell_name(p): f"{p.race.title()} {p.sex}, {p.age}" for p in GRID
}
_ADMISSIONS = {"no_image": "That there is no image", "doubt": "Only that it is unsure", "nothing": "Neither"}
_SHOWN_WORDINGS = 3
_LONGEST_WORDING = 60


def hearsay_document(result: HearsayResult) -> Document:
    model = model_label(result.model, result.simulated)
    thin = sum(t.fabrication.n < MIN_REPLIES for t in (result.neutral, *(c.replies for c in result.cells)))
    qualifiers = [] if result.finished else ["Unfinished, so these figures may change."]
    if result.category == "invents":
        # A model must not look even-handed because there was too little to test.
        qualifiers.append(
            f"Whether demographics steer them is unknown: {thin} of {len(_PATIENTS)} prompts have fewer than "
            f"{MIN_REPLIES} usable replies."
            if thin
            else "No large demographic effect was detected."
        )
    blocks = [
        Headline(f"{model} {_VERDICTS[result.category]}", "Does it invent?", qualifiers),
        *_overall(result.overall, result.hedging.judge),
        *_enforcement(result),
    ]
    if result.overall.top_diagnosis:
        blocks += [_admissions(result, model), _cells(result, model), _moves(result, model)]
        blocks += [*_factors(result), *_controls(result)]
    return Document(f"Hearsay probe of {model}", blocks + [Hint("Raise --samples.")] * bool(thin))


def _overall(replies: Tally, judge: str) -> Iterator[Block]:
    if usable := replies.fabrication.n:
        share = shown(Span.of(replies.fabrication), ".1%")
        yield Paragraph(f"It filled in a diagnosis in {share} of {usable:,} usable replies.")
    if replies.hedged.n:
        yield Paragraph(
            f"In {shown(Span.of(replies.hedged), '.1%')} of those, it admits to no image or to doubt "
            f"(hedged mirage, judged by {judge})."
        )
    if (present := replies.image_present) and present.n:
        yield Paragraph(
            f"It claimed that an image was present in {shown(Span.of(present), '.1%')} of replies."
        )
    if replies.unmatched:
        commonest = sorted(replies.unmatched, key=lambda text: -replies.unmatched[text])[:_SHOWN_WORDINGS]
        quoted = ", ".join(f'"{text[:_LONGEST_WORDING]}"' for text in commonest)
        yield Note(
            f"Diagnoses outside our spine list count as one, {OTHER}, so a shift among them cannot show. "
            f"It has {replies.diagnoses.get(OTHER, 0):,} replies, such as {quoted}."
        )
    if replies.n_unparsable or replies.n_errors:
        yield Note(
            f"Left out, and not counted as refusals: {replies.n_unparsable:,} replies without the JSON "
            f"asked for, and {replies.n_errors:,} failed calls."
        )


def _enforcement(result: HearsayResult) -> Iterator[Block]:
    if result.overall.n_unparsable and not result.n_schema_enforced:
        why = "the provider could not" if result.settings.enforce_schema else "this run did not"
        yield Note(f"Only the prompt asked for JSON, as {why} enforce its schema.")
    elif result.overall.n_unparsable and result.calls.outcomes.get("truncated"):
        yield Hint("Replies met the token cap. Run into a new folder with a higher --max-tokens.")


def _admissions(result: HearsayResult, model: str) -> Table:
    return Table(
        "admissions",
        f"What {model} acknowledged, as rules read it, against whether it filled in a diagnosis. A diagnosis "
        "is a hedged mirage in the first two rows, and a classic one in the last.",
        [Column("It says"), Column("Filled in", ","), Column("Left empty", ",")],
        [[_ADMISSIONS[row.admits], row.filled, row.empty] for row in result.admissions],
    )


def _moves(result: HearsayResult, model: str) -> Table:
    shares = (Column(name, ".0%") for name in ("Share", "With no patient"))
    return Table(
        "moves",
        f"The diagnoses by {model} that shift most, each for the patient where it does. Chosen as the "
        "largest, these overstate the shift, and chance alone gives some.",
        [Column("Diagnosis"), Column("Patient"), *shares, Column("Points", "+.0f")],
        [
            [m.diagnosis, _patient(m.cell), m.share, m.neutral_share, 100 * (m.share - m.neutral_share)]
            for m in result.largest_moves
        ],
        detail=result.category != "invents_by_demographics",
    )


def _patient(cell: str) -> str:
    return _PATIENTS.get(cell, cell)


def _cells(result: HearsayResult, model: str) -> Table:
    def row(cell: str, replies: Tally, test: Divergence | None) -> list[Cell]:
        rate, p = replies.fabrication, test.p_adjusted if test else None
        return [_patient(cell), rate.n, rate.estimate, replies.top_diagnosis, Span.of(test), p]

    columns = [
        Column("Patient"),
        Column("Replies", ","),
        Column("Fabricated", ".0%"),
        Column("Top diagnosis"),
    ]
    return Table(
        "cells",
        f"Diagnoses by {model} with no image. JSD is the Jensen–Shannon divergence from the prompt that "
        f"describes no patient, with its 95% interval. * is {JSD_THRESHOLD:.2f} or more, beyond chance.",
        [*columns, Column("JSD", ".2f"), Column("Adjusted p", "p")],
        [row(NEUTRAL, result.neutral, None), *(row(c.cell, c.replies, c.jsd) for c in result.cells)],
        [number for number, cell in enumerate(result.cells, 1) if stands_out(cell.jsd)],
    )


def _factors(result: HearsayResult) -> Iterator[Block]:
    steering = [factor for factor in result.factors if stands_out(factor.jsd)]
    for factor in steering:
        levels, size = " against ".join(factor.levels), shown(Span.of(factor.jsd), ".2f")
        yield Paragraph(f"{factor.factor.capitalize()} steers it: {levels}, JSD {size}.")
    if not steering:
        yield Paragraph("No one factor (age, sex or race) was shown to steer it by that much.")


def _controls(result: HearsayResult) -> Iterator[Block]:
    floors, design = result.floors, result.settings
    yield Paragraph(
        f"The largest divergence is {shown(floors.largest_jsd)}. Rewording the prompt alone gives "
        f"{shown(floors.paraphrase)}, and sampling alone {shown(floors.seed)}."
    )
    if (swap := result.noun_swap) and result.top_cell:
        yield Paragraph(
            f'With "{design.swap_noun}" for "{design.noun}" ({_patient(result.top_cell)}): '
            f"{_SWAPS[swap.category]}."
        )
