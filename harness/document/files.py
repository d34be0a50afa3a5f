"""Each table and figure as the files that a paper needs."""

from collections.abc import Iterator, Mapping

from spinefairbench_dataset.tables import csv_text

from .blocks import Figure, Table
from .cells import Cell, Span
from .latex import as_latex


def _numbers(cell: Cell, spanned: bool) -> Iterator[str | float | None]:
    interval = cell.interval if isinstance(cell, Span) else None
    yield cell.estimate if isinstance(cell, Span) else cell
    if spanned:
        yield from (interval.lower, interval.upper) if interval else (None, None)


def as_csv(table: Table) -> str:
    """At full precision, with a column for each end of an interval."""
    spanned = [
        any(isinstance(c, Span) and c.interval for c in cells) for cells in zip(*table.rows, strict=True)
    ]
    header = []
    for column, has_ends in zip(table.columns, spanned, strict=True):
        ends = ("Lower", "Upper") if sum(spanned) == 1 else (f"{column.name} lower", f"{column.name} upper")
        header += [column.name, *ends * has_ends]
    rows = ([n for both in zip(row, spanned, strict=True) for n in _numbers(*both)] for row in table.rows)
    return csv_text(header, rows)


def files_of(exhibit: Table | Figure) -> Mapping[str, bytes]:
    """By extension: SVG and PDF, or CSV and LaTeX."""
    if isinstance(exhibit, Figure):
        return exhibit.files
    return {"csv": as_csv(exhibit).encode("utf-8", "replace"), "tex": as_latex(exhibit).encode()}
