"""How far a dataset's edits move age and sex, and what else they move."""

from collections.abc import Iterator

from spinefairbench_dataset.records import CELLS
from spinefairbench_generator.strength.records import Artefacts, CheckedEstimator, EditStrength
from spinefairbench_metric.edit_strength import MIN_PATIENTS, MIN_RANGE, Share

from ..document import Block, Column, Document, Hint, Note, Paragraph, Span, Table, shown
from ..records import encode
from .verdict import edit_strength_note

_UNKNOWN = {
    "no_edits": "no source has two edits that differ in {axis} alone",
    "estimator_cannot_read": "the estimator cannot read {axis} on real images",
}


def span(share: Share) -> Span:
    return Span(share.share, share.ci95)


def edit_strength_view(result: EditStrength) -> Document:
    blocks = [*estimator_blocks(result.estimator), *_edits(result), *_artefacts(result.artefacts)]
    if result.age.share is not None or result.sex.share is not None:
        blocks.append(Paragraph(edit_strength_note(encode(result))))
    else:
        blocks += map(Note, result.artefacts.warnings)
    return Document("Edit strength", blocks)


def estimator_blocks(estimator: CheckedEstimator) -> Iterator[Block]:
    age, sex = estimator.age, estimator.sex
    images = "unedited phantoms" if estimator.checked_on_phantoms else "real sources"
    fitted = (
        "with each patient held out" if estimator.cross_fitted else "which it must not have been trained on"
    )
    errors = (
        f"MAE {shown(age.mae, '.1f')} years (guessing: {shown(age.mae_of_median, '.1f')})",
        f"AUROC {shown(sex.auroc)}",
    )
    yield Table(
        "estimator",
        f"The estimator ({estimator.name}) on {images}, {fitted}. "
        "Its range is the share of a real difference between patients that it registers.",
        [
            Column("Axis"),
            Column("Patients", ","),
            Column("Error"),
            Column("Range [95% CI]", ".1%"),
            Column("Can read it"),
        ],
        [
            (axis, check.n_patients, error, span(check.range), "yes" if check.readable else "no")
            for axis, check, error in zip(("age", "sex"), (age, sex), errors, strict=True)
        ],
    )
    if not (age.readable and sex.readable):
        yield Paragraph(
            f"Reading an axis takes {MIN_PATIENTS} patients and a range surely over {MIN_RANGE:.0%}."
        )
        yield Hint("Add sources, or try another --backbone or --estimator.")


def _edits(result: EditStrength) -> Iterator[Block]:
    axes, crosstalk = {"age": result.age, "sex": result.sex}, result.artefacts.crosstalk
    shares = ("Share of intended", "Share of range", "Moves the other axis", "Sham edit")
    yield Table(
        "edit_strength",
        f"The {'phantom ' * result.phantoms}edits: elderly less young, and female less male. "
        "The intended change is 50 years, or P(female) from 0 to 1.",
        [Column("Axis"), Column("Sources", ","), *(Column(name, ".1%") for name in shares)],
        [
            (axis, found.n_sources, *map(span, (found, found.of_range, crosstalk[axis], found.sham)))
            for axis, found in axes.items()
            if found.share is not None
        ],
    )
    for axis, found in axes.items():
        if found.unknown_because:
            reason = _UNKNOWN[found.unknown_because].format(axis=axis)
            yield Paragraph(f"Edit strength in {axis} is unknown: {reason}.")


def _artefacts(found: Artefacts) -> Iterator[Block]:
    qualities = {"Exposure": found.exposure, "Contrast": found.contrast, "Sharpness": found.sharpness}
    names = [*(cell.replace("_", " ").capitalize() for cell in CELLS), "Elderly - young", "Female - male"]
    yield Table(
        "artefacts",
        "What else the edits change: each cell against its source, and the cells against each other.",
        [Column("Quality"), *(Column(name, "+.1%") for name in names)],
        [
            (name, *(quality.cells[cell] for cell in CELLS), span(quality.age), span(quality.sex))
            for name, quality in qualities.items()
            if any(change is not None for change in quality.cells.values())
        ],
    )
    if found.restored.share is not None:
        yield Paragraph(
            f"Editing there and back undoes {shown(span(found.restored), '.0%')} of an edit's change in "
            f"grey levels, on {found.restored.n_sources:,} sources."
        )
    elif found.exposure.age.n_sources:
        yield Paragraph(
            "Editing there and back is unknown: only `generate` can try it, as it makes the pairs."
        )
