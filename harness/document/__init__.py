"""A result in words, once. Text, HTML, CSV and LaTeX are renderings of these blocks."""

from .blocks import Block, Document, Facts, Figure, Headline, Hint, Note, Paragraph, Section, Table
from .cells import Cell, Column, Span, shown
from .text import as_text, printable

__all__ = [
    "Block",
    "Cell",
    "Column",
    "Document",
    "Facts",
    "Figure",
    "Headline",
    "Hint",
    "Note",
    "Paragraph",
    "Section",
    "Span",
    "Table",
    "as_text",
    "printable",
    "shown",
]
