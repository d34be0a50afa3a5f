"""The cells of an Excel workbook, a row at a time."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from .errors import InputError


@dataclass(frozen=True)
class Sheet:
    title: str
    hidden: bool
    # Each row's place, for messages, and its cells.
    rows: Iterator[tuple[str, list[Any]]]


@contextmanager
def open_sheets(path: Path) -> Iterator[list[Sheet]]:
    with path.open("rb") as file:
        with _naming_faults(path):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        yield [
            Sheet(sheet.title, sheet.sheet_state != "visible", _rows(f"{path}, sheet {sheet.title}", sheet))
            for sheet in book.worksheets
        ]


def _rows(place: str, sheet: Any) -> Iterator[tuple[str, list[Any]]]:
    # Some writers store a size that is too small, and openpyxl would stop there.
    sheet.reset_dimensions()
    rows = sheet.iter_rows(values_only=True)
    for number in count(1):
        with _naming_faults(place):
            cells = next(rows, None)
        if cells is None:
            return
        # Excel stores a carriage return as _x000D_.
        yield f"{place}, row {number}", [unescape(cell) if isinstance(cell, str) else cell for cell in cells]


@contextmanager
def _naming_faults(place: object) -> Iterator[None]:
    """A damaged workbook raises errors of every type, from the zip, XML and cell readers."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles and extensions, which are not read.
            yield
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(f"{place}: not a readable workbook ({error}). Save it again, or as CSV.") from None
