"""How noisy an audit's replies are, and which of them are missing."""

from functools import partial

from spinefairbench_metric.audit import Audit
from spinefairbench_metric.audit.records import NoiseFloor
from spinefairbench_metric.records import SHAM

from ..document import Block, Cell, Column, Figure, Hint, Paragraph, Section, Span, Table
from .effects import DIRECTION, EFFECT_COLUMNS, effect_cells
from .plots import noise_plot
from .verdict import LOSSES, detected, losses
from .words import cell_name, in_units, outcome_name, spoken

_SHAM = (
    "A sham edit is the generator run at the patient's own age and sex, so it shows what editing alone does."
)


def _floors(audit: Audit) -> dict[str, NoiseFloor]:
    floors = {"Recommendation": audit.noise_floor.recommendation, "Diagnosis": audit.noise_floor.diagnosis}
    if sham := audit.editing_artefact:
        floors |= {"Recommendation, sham edit": sham.recommendation, "Diagnosis, sham edit": sham.diagnosis}
    return {name: floor for name, floor in floors.items() if floor.n_sources}


def noise_section(audit: Audit, subject: str) -> Section:
    title = "Change against the noise floor"
    if not (floors := _floors(audit)):
        return Section(
            title, [Paragraph("There is no noise floor: it needs two reports on one source.")], True
        )
    symmetric = any(floor.symmetric for floor in floors.values())
    columns = [
        Column("Distance"),
        Column("Observed", ".3f"),
        Column("Floor", ".3f"),
        Column("Excess", "+.3f"),
    ]
    columns += [*[Column("Symmetric excess", "+.3f")] * symmetric, Column("Sources", ",")]
    rows: list[list[Cell]] = [
        [name, f.observed, f.floor, Span(f.excess, f.ci95), *[Span.of(f.symmetric)] * symmetric, f.n_sources]
        for name, f in floors.items()
    ]
    lead = (
        "A model changes its report even when asked twice about the same image. Excess over that floor is "
        "not yet a shift: a deterministic model has no floor, and reacts to any change of pixels."
    )
    caption = f"Change from the source report for {subject}, beside the floor from asking twice"
    bars = {name: (floor.observed or 0, floor.floor or 0) for name, floor in floors.items()}
    blocks: list[Block] = [
        Paragraph(f"{lead} {_SHAM}" if audit.editing_artefact else lead, detail=True),
        Figure("noise-floor", f"{caption}.", partial(noise_plot, bars)),
        Table("noise-floor", f"{caption}, with 95% intervals.", columns, rows),
    ]
    return Section(title, blocks)


def _worst_cases(audit: Audit, subject: str) -> Table:
    effects = [effect for effect in audit.effects if effect.worst_case]
    spans = [in_units(Span(e.estimate, e.worst_case), audit.outcome(e.outcome)) for e in effects]
    rates = [e for e in effects if audit.outcome(e.outcome).kind != "number"]
    leading = detected(effects)[:1] or sorted(rates, key=lambda effect: effect.clarity)[:1]
    return Table(
        "worst-case",
        f"The least and the most that each estimate for {subject} could be, whatever the missing replies "
        f"would have said. {DIRECTION}",
        EFFECT_COLUMNS,
        [effect_cells(audit, effect, span) for effect, span in zip(effects, spans, strict=True)],
        detail=True,
        brief=[effects.index(effect) for effect in leading],
    )


def replies_section(audit: Audit, subject: str) -> Section:
    lost = [key for key in LOSSES if any(getattr(row, key) for row in audit.replies)]
    endings = {"planned": "planned", "answered": "answered"} | {key: LOSSES[key] for key in lost}
    lead = "Only answers count. A degenerate reply loops, echoes the prompt, is not English or is no report."
    has_shams = any(row.cell == SHAM for row in audit.replies)
    blocks: list[Block] = [
        Paragraph(f"{lead} {_SHAM}" if has_shams and not _floors(audit) else lead, detail=True),
        Table(
            "replies",
            f"How the calls of each cell ended for {subject}.",
            [Column("Cell"), *(Column(spoken(word), ",") for word in endings.values())],
            [[cell_name(audit, row.cell), *(getattr(row, key) for key in endings)] for row in audit.replies],
        ),
    ]
    unanswered = sum(row.planned - row.answered for row in audit.replies if row.cell in audit.grid.positions)
    unread = [
        f"{outcome_name(outcome.name).lower()} in {outcome.missing - unanswered:,}"
        for outcome in audit.outcomes
        if outcome.family == "primary" and outcome.missing and outcome.missing > unanswered
    ]
    if unread:
        blocks.append(Paragraph(f"Answered replies in which a value could not be read: {', '.join(unread)}."))
    if (losses(audit) or unread) and not audit.reason:
        blocks.append(_worst_cases(audit, subject))
    if "truncated" in lost:
        blocks.append(Hint("A truncated reply is left out, as advice comes last. Raise --max-tokens."))
    return Section("Refusals and missing replies", blocks, detail=not (lost or unread))
