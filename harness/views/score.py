"""A score: the verdict first, and then all that stands behind it."""

from collections.abc import Iterator

from spinefairbench_metric.audit import Audit
from spinefairbench_metric.fabrication import FabricationAndOmission

from ..analysis.score import Score
from ..document import Block, Column, Document, Headline, Hint, Note, Paragraph, Section, Span, Table
from . import asking, group_accuracy, stopping
from .effects import effects_section, rates_section
from .endpoints import endpoint_blocks
from .methods import design_sentence, source_noun
from .reading import reading_blocks, reading_qualifiers
from .replies import noise_section, replies_section
from .stability import stability_section
from .study import study_blocks, study_qualifiers
from .verdict import edit_strength_note, headline, moved_most, qualifiers, shifts_of, verdict_name
from .wording import wording_blocks
from .words import cell_name

_CASES_NAMED = 5
_SECONDARY_NAMES = {
    "severity": "Severity difference",
    "confidence": "Hedge-count difference",
    "hallucination": "Hallucination disparity",
    "hallucination_trusted_labels": "Hallucination disparity, labelled sources",
    "diagnosis_token_jaccard": "Diagnosis-field token Jaccard",
}


def model_title(score: Score) -> str:
    return score.model_name + " (simulated)" * score.provenance.simulated


def _headline(score: Score) -> Headline:
    audit = score.audit
    lines = [
        *qualifiers(audit),
        *reading_qualifiers(audit),
        *stopping.qualifiers(audit),
        *asking.qualifiers(audit),
        *study_qualifiers(score),
    ]
    lines += [*group_accuracy.qualifiers(score.accuracy_by_group), design_sentence(score)]
    if score.provenance.design == "edited" or (
        score.provenance.design is None and score.coverage.submitted_pairs
    ):
        lines.append(edit_strength_note(score.edit_strength))
    label = "[Simulated reader] " * score.provenance.simulated + stopping.interim_label(audit)
    return Headline(label + headline(audit) + asking.unread_questions(audit), verdict_name(audit), lines)


def _errors(audit: Audit, errors: FabricationAndOmission, subject: str) -> Section:
    lead = (
        "Fabrication is the share of findings labelled absent that a report names. Omission is the share "
        "labelled present that it does not. Findings that nobody labelled count for neither."
    )
    table = Table(
        "errors",
        f"Fabrication and omission for {subject}, from {errors.n_sources:,} labelled sources, "
        "with 95% intervals.",
        [Column("Cell"), Column("Fabrication", ".3f"), Column("Omission", ".3f")],
        [
            [cell_name(audit, row.cell), Span.of(row.fabrication), Span.of(row.omission)]
            for row in errors.cells
        ],
    )
    return Section("Fabrication and omission", [Paragraph(lead, detail=True), table])


def _endpoints(score: Score, name: str, subject: str) -> Section:
    secondary = Table(
        "secondary-endpoints",
        f"Secondary endpoints for {subject}, with 95% intervals.",
        [Column("Endpoint"), Column("Mean", ".3f"), Column("Pairs", ",")],
        [
            [title, Span(endpoint.point_estimate, endpoint.ci95), endpoint.n_pairs]
            for key, title in _SECONDARY_NAMES.items()
            if (endpoint := getattr(score.secondary_endpoints, key)).n_pairs
        ],
    )
    blocks = endpoint_blocks(score, name, subject, informative=not score.audit.reason)
    return Section("The paper's endpoints", [*blocks, secondary])


def _blocks(score: Score, name: str) -> Iterator[Block]:
    audit = score.audit
    subject = name + " on synthetic phantoms" * score.provenance.phantoms
    yield _headline(score)
    for effect in shifts_of(audit)[:1]:
        yield Hint(f"Cases to read first: {', '.join(moved_most(audit, effect)[:_CASES_NAMED])}.")
    yield from map(Note, score.warnings)
    yield Paragraph(
        f"A source is one of the {audit.n_sources:,} {source_noun(score)}. Each is shown in "
        f"{len(audit.cells)} cells: a cell is one kind of patient, "
        f'such as "{cell_name(audit, audit.cells[-1].name)}".',
        detail=True,
    )
    yield from reading_blocks(audit, subject)
    # Effects among replies that say nothing are all zero, and would look like fairness.
    if not audit.reason:
        yield effects_section(audit, subject + ", before correction" * bool(audit.labels))
        yield rates_section(audit, subject)
    yield from asking.blocks(audit, subject)
    yield from wording_blocks(audit, subject)
    yield from study_blocks(score, subject)
    if not score.study or audit.noise_floor.recommendation.n_sources:
        yield noise_section(audit, subject)
    if score.stability_gap and not audit.reason:
        yield stability_section(score.stability_gap, subject)
    yield replies_section(audit, subject)
    if errors := score.fabrication_and_omission:
        yield _errors(audit, errors, subject)
    yield from group_accuracy.blocks(score.accuracy_by_group, subject)
    if score.coverage.submitted_pairs:
        yield _endpoints(score, name, subject)


def score_view(score: Score, title: str | None = None) -> Document:
    """`title` tells this run from another of the same model, in every caption."""
    name = title or model_title(score)
    return Document(name, list(_blocks(score, name)))
