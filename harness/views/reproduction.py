"""Our figures beside the published ones."""

from collections.abc import Iterable, Iterator

from ..document import Block, Column, Document, Headline, Paragraph, Table, shown
from ..reproduction.checking import Reproduction
from ..reproduction.figures import Figure
from ..reproduction.published import published_figures
from .verdict import edit_strength_note, headline


def reproduction_document(result: Reproduction) -> Document:
    """The tally comes last, where a terminal leaves it in view."""
    tally = (
        f"MISMATCH: {result.mismatches} of {result.checked} figures differ from the published, marked !=."
        if result.mismatches
        else f"All {result.checked} figures match the published ones."
    )
    absent = " and ".join(result.not_checked)
    strength = edit_strength_note(published_figures().follow_up.edit_strength)
    verdicts = Table(
        "verdicts",
        f"Our audit ({next(iter(result.audits.values())).parser} parser; each model is tested alone)",
        [Column("Model"), Column("Verdict")],
        [(model, headline(audit)) for model, audit in result.audits.items()],
    )
    blocks: list[Block] = [
        Paragraph("Each figure is ours, then = or !=, then the published one."),
        *_tables(result.figures),
        verdicts,
        Paragraph(f"{strength} That strength is the authors' own measurement."),
        *(Paragraph(warning, detail=True) for warning in result.warnings),
        Headline(
            tally, qualifiers=[f"Not checked, as the bundle lacks their files: {absent}."] * bool(absent)
        ),
    ]
    return Document("Reproduction of the paper", blocks)


def _beside(figure: Figure) -> str:
    ours, published = (shown(value, f",.{figure.decimals}f") for value in (figure.ours, figure.published))
    return ours if figure.matches is None else f"{ours} {'=' if figure.matches else '!='} {published}"


def _tables(figures: Iterable[Figure]) -> Iterator[Table]:
    sections: dict[str, dict[str, dict[str, str]]] = {}
    for one in figures:
        sections.setdefault(one.section, {}).setdefault(one.row, {})[one.name] = _beside(one)
    for number, (section, rows) in enumerate(sections.items(), 1):
        names = list(dict.fromkeys(name for row in rows.values() for name in row))
        lines = [[label, *(row.get(name, "") for name in names)] for label, row in rows.items()]
        yield Table(f"figures-{number}", section, [Column(name) for name in ("", *names)], lines)
