"""A document as a terminal shows it."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from .blocks import Block, Document, Facts, Headline, Hint, Note, Paragraph, Section, Table

_WIDTH = 110
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a user or a model, unable to move the cursor or recolour the terminal."""
    return _CONTROL.sub(" ", text)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def aligned(rows: Iterable[Sequence[object]]) -> str:
    lines = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    padded = (
        [cell + " " * (w - _width(cell)) for cell, w in zip(line, widths, strict=True)] for line in lines
    )
    return "\n".join("  " + "  ".join(line).rstrip() for line in padded)


def _table(table: Table) -> str:
    chosen = table.brief if table.detail else range(len(table.rows))
    rows = [[*table.shown[index], "*" * (index in table.marked)] for index in chosen]
    rest = f"\n  ({len(rows)} of {len(table.rows)} rows)" * (len(rows) < len(table.rows))
    caption = textwrap.fill(printable(table.caption), _WIDTH, break_long_words=False, break_on_hyphens=False)
    return f"{caption}\n{aligned([[*(column.name for column in table.columns), ''], *rows])}{rest}"


def _parts(blocks: Iterable[Block]) -> Iterator[str]:
    """Sentences that follow each other share a paragraph. Tables and sections stand apart."""
    for block in blocks:
        match block:
            case Headline(text, _, qualifiers):
                yield from map(printable, (text, *qualifiers))
            case Paragraph(text, detail=False):
                yield printable(text)
            case Note(text):
                yield f"Note: {printable(text)}"
            case Hint(text):
                yield from map(printable, text.split("\n"))
            case Facts(rows) if rows:
                yield aligned(rows)
            case Table() if block.rows and (block.brief or not block.detail):
                yield f"\n{_table(block)}\n"
            case Section(title, inner, detail=False) if body := _joined(inner):
                yield f"\n{printable(title).upper()}\n{body}\n"


def _joined(blocks: Iterable[Block]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(_parts(blocks))).strip("\n")


def as_text(document: Document) -> str:
    return _joined(document.blocks)
