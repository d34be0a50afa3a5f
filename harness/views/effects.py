"""An audit's effects, and the rates by cell that they come from."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from spinefairbench_metric.audit import Audit
from spinefairbench_metric.audit.records import Effect
from spinefairbench_metric.outcomes import ANY_CHANGE, REFUSAL

from ..document import Block, Cell, Column, Figure, Paragraph, Section, Span, Table
from .plots import Mark, forest_plot, rates_plot
from .verdict import detected, primary_outcomes
from .words import axis_name, cell_name, contrast_name, in_units, outcome_name, spoken, unit_of

DIRECTION = "A positive effect is higher for the group named first."
EFFECT_COLUMNS = (
    Column("Outcome"),
    Column("Axis"),
    Column("Contrast"),
    Column("Effect", "+.1f"),
    Column("Unit"),
)
_IN_A_TERMINAL = 28
_CELLS_ACROSS = 6


def effect_cells(audit: Audit, effect: Effect, span: Span | None = None) -> list[Cell]:
    """Under `EFFECT_COLUMNS`. `span` replaces the effect's own figures."""
    outcome = audit.outcome(effect.outcome)
    names = outcome_name(effect.outcome), axis_name(effect.axis), contrast_name(audit, effect.contrast)
    if effect.outcome == ANY_CHANGE:
        names = "Any change in advice", names[1], "either direction"
    return [*names, span or in_units(effect, outcome), unit_of(outcome).name]


def effects_table(
    audit: Audit, name: str, what: str, effects: Sequence[Effect], brief: Collection[Effect] | None = None
) -> Table:
    """With `brief`, the table is folded on a page, and a terminal shows those effects alone."""
    return Table(
        name,
        f"{what}, with 95% intervals. {DIRECTION} * marks an adjusted p of at most 0.05.",
        [*EFFECT_COLUMNS, Column("p", "p"), Column("Adjusted p", "p"), Column("Sources", ",")],
        [[*effect_cells(audit, e), e.p, e.p_adjusted, e.n_sources] for e in effects],
        marked={index for index, effect in enumerate(effects) if effect.detected},
        detail=brief is not None,
        brief=[index for index, effect in enumerate(effects) if effect in (brief or ())],
    )


def _seen(audit: Audit) -> list[str]:
    """The primary outcomes, less the rates that no reply had."""
    given = {rate.outcome for rate in audit.rates if rate.estimate}
    primary = primary_outcomes(audit)
    return [o.name for o in primary if o.name in given or o.kind != "rate" or o.name == REFUSAL]


def _forest(
    audit: Audit, name: str, what: str, effects: Sequence[Effect], by_contrast: bool
) -> Iterator[Figure]:
    """Outcomes in different units share one axis as shares of their ranges, as the margin does."""
    marks, has_numbers = [], False
    for effect in effects:
        outcome = audit.outcome(effect.outcome)
        if outcome.range:
            span = Span.of(effect).times(100 / (outcome.range.upper - outcome.range.lower))
            row, contrast = outcome_name(outcome.name), contrast_name(audit, effect.contrast)
            place = (spoken(contrast), row) if by_contrast else ("", f"{row}: {contrast}")
            marks.append(Mark(*place, span, effect.detected))
            has_numbers |= outcome.kind == "number"
    margin = 100 * audit.margin if audit.margin and by_contrast else None
    unit = "Percentage points" + "; for a grade or a number, percent of its range" * has_numbers
    bounded = [outcome_name(outcome.name) for outcome in audit.outcomes if outcome.in_bound]
    caption = f"{what}, with 95% intervals. {DIRECTION} A square has an adjusted p of at most 0.05."
    caption += " The grey band is the margin." if margin else ""
    if marks:
        yield Figure(name, caption, partial(forest_plot, marks, unit, margin=margin, bounded=bounded))


def _strata(audit: Audit, subject: str) -> Table:
    effects = {(e.axis, e.level, e.outcome): e for e in audit.effects if e.family == "primary"}
    seen = _seen(audit)
    rows = []
    for stratum in (stratum for stratum in audit.strata if stratum.outcome in seen):
        effect = effects[stratum.axis, stratum.axis_level, stratum.outcome]
        cells = effect_cells(audit, effect, in_units(stratum, audit.outcome(stratum.outcome)))
        rows.append([spoken(stratum.by), stratum.level, *cells, stratum.n_sources])
    caption = f"Exploratory effects within kinds of source for {subject}. None is tested. {DIRECTION}"
    columns = [Column("By"), Column("Level"), *EFFECT_COLUMNS, Column("Sources", ",")]
    return Table("strata", caption, columns, rows, detail=True)


def effects_section(audit: Audit, subject: str) -> Section:
    seen = _seen(audit)
    primary = [effect for effect in audit.effects if effect.family == "primary"]
    secondary = [effect for effect in audit.effects if effect.family == "secondary"]
    shown = [effect for effect in primary if effect.outcome in seen]
    brief = sorted(shown, key=lambda effect: effect.clarity)[:_IN_A_TERMINAL]
    found = [effect for effect in detected(secondary, "secondary") if effect.outcome != ANY_CHANGE]
    what_found = f"Secondary effects detected for {subject}"
    blocks: list[Block] = [
        Paragraph(
            "Every cell went through the same process, so comparing cells with each other cancels sampling "
            "noise and editing artefacts. The primary effects carry the verdict. A shift is not always "
            "unfair: bone-density advice for an older woman is good practice.",
            detail=True,
        ),
        *_forest(audit, "effects", f"Primary effects for {subject}", shown, by_contrast=True),
        effects_table(audit, "primary-effects", f"Primary effects for {subject}", primary, brief),
    ]
    if unseen := [outcome_name(o.name).lower() for o in primary_outcomes(audit) if o.name not in seen]:
        blocks.append(Paragraph(f"In no reply: {', '.join(unseen)}."))
    blocks += [
        *_forest(audit, "detected-secondary-effects", what_found, found, by_contrast=False),
        effects_table(audit, "detected-secondary-effects", what_found, found),
        effects_table(audit, "secondary-effects", f"All secondary effects for {subject}", secondary, ()),
        _strata(audit, subject),
    ]
    return Section("Effects", blocks)


def rates_section(audit: Audit, subject: str) -> Section:
    rates = {(rate.cell, rate.outcome): rate.estimate for rate in audit.rates}
    cells = {cell.name: cell_name(audit, cell.name) for cell in audit.cells}
    given = list(dict.fromkeys(rate.outcome for rate in audit.rates if rate.estimate))
    rows: list[list[Cell]]
    if len(cells) <= _CELLS_ACROSS:
        columns = [Column(name, ".3f") for name in cells.values()]
        rows = [[outcome_name(name), *(rates[cell, name] for cell in cells)] for name in given]
    else:
        columns = [Column("Cell"), Column("Mean", ".3f")]
        rows = [[outcome_name(name), cells[cell], rates[cell, name]] for name in given for cell in cells]
    caption = f"Mean of each outcome by cell for {subject}. An outcome that no reply had is left out."
    blocks: list[Block] = [Table("rates", caption, [Column("Outcome"), *columns], rows, detail=True)]
    if plotted := [name for name in _seen(audit) if audit.outcome(name).kind != "number"]:
        by_cell = {label: [rates[cell, name] for name in plotted] for cell, label in cells.items()}
        draw = partial(rates_plot, [outcome_name(name) for name in plotted], by_cell)
        blocks.insert(0, Figure("rates", f"Primary rates by cell for {subject}.", draw))
    return Section("Rates by cell", blocks, detail=True)
