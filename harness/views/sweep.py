"""Edit strength against preservation, for each recipe of a sweep."""

from pathlib import Path

from spinefairbench_generator.sweeping.records import MIN_PRESERVED, Sweep

from ..document import Column, Document, Hint, Note, Paragraph, Table
from .edit_strength import estimator_blocks, span


def sweep_view(sweep: Sweep, out: Path) -> Document:
    columns = [
        Column("", "d"),
        Column("Recipe"),
        Column("Age share [95% CI]", ".1%"),
        Column("Sex share [95% CI]", ".1%"),
        Column("Pass QC" if sweep.qc.lpips_backbone_sha256 else "Pass QC (no LPIPS)", ".0%"),
        *[Column("Phantoms' findings kept", ".0%")] * sweep.phantoms,
    ]
    rows = [
        (number, p.label, span(p.age), span(p.sex), p.within_gates, p.findings_kept)[: len(columns)]
        for number, p in enumerate(sweep.points, 1)
    ]
    caption = (
        "The share of the intended change that each recipe delivers, and of its pairs that it preserves."
    )
    blocks = [*estimator_blocks(sweep.estimator), Table("sweep", caption, columns, rows)]
    if sweep.best is None:
        blocks.append(Paragraph(f"No recipe preserves {MIN_PRESERVED:.0%} of its pairs."))
        blocks.append(Hint("Try a lower strength or guidance."))
    else:
        best = sweep.points[sweep.best]
        blocks += [
            Paragraph(
                f"Nearest the intended change, with {MIN_PRESERVED:.0%} of pairs preserved: {best.label}."
            ),
            *map(Note, best.warnings),
            Hint(f"Use it with `generate --recipe {out / best.recipe_file}`, and measure the new pairs."),
        ]
    return Document("Sweep", blocks)
