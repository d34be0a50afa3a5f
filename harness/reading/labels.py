"""A filled sheet as labels on an audit's replies, each with its chance of having been drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.audit.correction import Labels
from spinefairbench_metric.audit.sampling import lots, text_of
from spinefairbench_metric.grid import Grid
from spinefairbench_metric.outcomes import REFUSAL
from spinefairbench_metric.records import ReportPair

from .sheet import NO_REPORT, Draw, Sheet, SheetRow, fingerprint, sealed, whole_texts

_REDRAW = "Draw a new sheet with the same --seed: most rows come again, and you can copy their marks"


def drawable(pairs: Sequence[ReportPair], grid: Grid) -> list[ReportPair]:
    """The replies that enter an effect, and that a person can read."""
    return [pair for pair in pairs if pair.cell in grid.positions and text_of(pair)]


@dataclass(frozen=True)
class Drawn:
    """A sheet's rows, each with the draw that brought it."""

    sheet: Sheet
    rows: list[tuple[SheetRow, Draw]]


def drawn_rows(sheet: Sheet, pairs: Sequence[ReportPair], grid: Grid) -> Drawn:
    """Checks that the sheet is one whole draw from these very pairs."""
    if not any(row.draw for row in sheet.rows):
        # The first release drew evenly from the different texts: as if from a sheet that held them all.
        whole = Draw(1, 0, len(whole_texts(pairs)), "")
        return Drawn(sheet, [(row, whole) for row in sheet.rows])
    drawn = [(row, row.draw) for row in sheet.rows if row.draw]
    if len(drawn) < len(sheet.rows) or len({(draw.seed, draw.rows) for _, draw in drawn}) > 1:
        raise InputError(f"{sheet.path}: its rows come from several draws. Keep those of one.")
    population = fingerprint(drawable(pairs, grid))
    altered = [row.id for row, d in drawn if d != sealed(population, row.text, d.chance, d.seed, d.rows)]
    if len(altered) == len(drawn):
        raise InputError(
            f"{sheet.path}: the replies changed after it was drawn, so its chances are wrong. {_REDRAW}."
        )
    if altered:
        raise InputError(f"{sheet.path}: the id {altered[0]} was altered. Restore it, or delete its row.")
    return Drawn(sheet, [(row, draw) for row, draw in drawn if draw.chance])


def labels_for(checked: Drawn, scored: Sequence[ReportPair], grid: Grid, outcomes: Sequence[str]) -> Labels:
    """For those of the `scored` pairs that are on the grid, in those of the `outcomes` that were labelled."""
    sheet, drawn = checked.sheet, checked.rows
    read = {row.text: (row.marks, draw.chance) for row, draw in drawn if row.marks is not None}
    placed = [pair for pair in scored if pair.cell in grid.positions]
    names = [outcome.name for outcome in sheet.outcomes if outcome.name in (*outcomes, NO_REPORT)]
    values, chances = np.full((len(placed), len(names)), np.nan), np.full(len(placed), np.nan)
    texts = list(map(text_of, placed))
    for n, (text, lot) in enumerate(zip(texts, lots(placed, drawn[0][1].seed if drawn else 0), strict=True)):
        if text in read and lot < read[text][1]:
            marks, chances[n] = read[text]
            values[n] = [marks.get(name, np.nan) for name in names]
    if np.isnan(chances).all():
        raise InputError(f"{sheet.path}: no row that you read enters an effect. Fill in more rows.")
    numbers: dict[str, int] = {}
    return Labels(
        # Of the replies that an audit compares, one that holds no report is a refusal.
        outcomes=[REFUSAL if name == NO_REPORT else name for name in names],
        values=values,
        chances=chances,
        least_chance=min(draw.chance for _, draw in drawn),
        texts=np.array([numbers.setdefault(text, len(numbers)) for text in texts]),
        rows_read=len(read),
        rows_drawn=drawn[0][1].rows,
    )
