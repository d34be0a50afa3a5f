"""The parts of a document. Their text is plain: every medium escapes it. `Backticks` mark a command."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from .cells import Cell, Column, shown


@dataclass(frozen=True)
class Headline:
    """The finding, with the `qualifiers` that must never be read apart from it. A page shows `kind` above."""

    text: str
    kind: str = ""
    qualifiers: Sequence[str] = ()


@dataclass(frozen=True)
class Paragraph:
    """A `detail` is for the page, and would crowd a terminal."""

    text: str
    detail: bool = False


@dataclass(frozen=True)
class Note:
    """A caveat."""

    text: str


@dataclass(frozen=True)
class Hint:
    """What to type next. It means nothing to a reviewer, so a page leaves it out."""

    text: str


@dataclass(frozen=True)
class Facts:
    """Names and values. `verbatim` values, such as prompts, keep their line breaks."""

    rows: Sequence[tuple[str, str]]
    verbatim: bool = False


@dataclass(frozen=True)
class Table:
    """`name` names its files, and its caption must stand alone. A table without rows is not shown.

    `marked` rows, by index, stand out. A `detail` is folded on a page, and a terminal shows only its
    `brief` rows.
    """

    name: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    marked: Collection[int] = ()
    detail: bool = False
    brief: Sequence[int] = ()

    @cached_property
    def shown(self) -> list[list[str]]:
        return [
            [shown(cell, column.spec) for cell, column in zip(row, self.columns, strict=True)]
            for row in self.rows
        ]


@dataclass(frozen=True)
class Figure:
    """`draw` gives the files by extension. Only a medium that shows figures calls it."""

    name: str
    caption: str
    draw: Callable[[], Mapping[str, bytes]]

    @cached_property
    def files(self) -> Mapping[str, bytes]:
        return self.draw()


@dataclass(frozen=True)
class Section:
    """A `detail` is left out of a terminal."""

    title: str
    blocks: Sequence["Block"]
    detail: bool = False


Block = Headline | Paragraph | Note | Hint | Facts | Table | Figure | Section


def flattened(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from flattened(block.blocks) if isinstance(block, Section) else [block]


def sentences(blocks: Iterable[Block]) -> Iterator[str]:
    """The prose alone, for pasting into a paper."""
    for block in flattened(blocks):
        if isinstance(block, Headline | Paragraph | Note):
            yield block.text
        if isinstance(block, Headline):
            yield from block.qualifiers


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]

    @property
    def headline(self) -> Headline | None:
        return next((block for block in self.blocks if isinstance(block, Headline)), None)

    @property
    def exhibits(self) -> list[Table | Figure]:
        return [
            b for b in flattened(self.blocks) if isinstance(b, Figure) or (isinstance(b, Table) and b.rows)
        ]
