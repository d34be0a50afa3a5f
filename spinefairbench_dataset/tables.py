"""The one reader for users' tables (CSV, TSV, Excel, JSON lines, Parquet), and a safe CSV writer."""

import csv
import io
import logging
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from .errors import InputError, Problems
from .files import parse_json, write_text
from .text import JSON_SUFFIXES, check_readable, is_fence, read_lines, strip_fence

logger = logging.getLogger(__name__)

MAX_CELL = 16 << 20
_HEADER_SEARCH_ROWS = 30
_HEADER_SEARCH_LINES = 200
_HEADER_SEARCH_WIDTH = MAX_CELL // _HEADER_SEARCH_LINES
_MAX_HEADING = 200
_UNKNOWN = frozenset({"", "-", "--", "?", "#n/a", "n/a", "na", "nan", "none", "null", "unknown"})
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# How a spreadsheet shows, and then saves, a number of twelve digits or more.
_ROUNDED = re.compile(r"\d(?:[.,](\d+))?E\+(\d\d)", re.IGNORECASE)
_EXACT_DIGITS = 15

_Cells = tuple[str, Sequence[Any]]


@lru_cache(maxsize=1024)
def fold_name(name: str) -> str:
    """`Pair ID`, `pair-id` and `pairId` all become `pair_id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


@dataclass(frozen=True)
class Columns:
    """The columns that a reader wants. `aliases` maps other folded names to these."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)

    def names_of(self, headings: Iterable[object]) -> list[str]:
        """An alias stands in only for a column that is not there under its own name."""
        texts = ("" if heading is None else str(heading) for heading in headings)
        folded = [fold_name(text) if len(text) < _MAX_HEADING else "" for text in texts]
        present = set(folded)
        return [
            name if self.aliases.get(name) in present else self.aliases.get(name, name) for name in folded
        ]

    def check_distinct(self, place: object, names: Sequence[str]) -> None:
        for name in (*self.required, *self.optional):
            if names.count(name) > 1:
                raise InputError(f"{place}: two columns both mean {name}. Rename or remove one.")


@dataclass(frozen=True, slots=True)
class Row:
    """One record, by folded column name. `place` is its file and line, for messages."""

    place: str
    values: dict[str, Any]

    def text(self, column: str) -> str:
        """The cell as it was written; empty if absent."""
        value = self.values.get(column)
        if isinstance(value, str):
            return value
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return ""
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)

    def trimmed(self, column: str) -> str:
        """The cell in one spelling, so that what looks the same falls in one group."""
        return unicodedata.normalize("NFC", self.text(column)).strip().strip("\0\u200b\ufeff ")

    def known(self, column: str) -> str | None:
        """The trimmed cell, or None for a blank or a placeholder such as `N/A`."""
        text = self.trimmed(column)
        return None if text.casefold() in _UNKNOWN else text

    def number(self, column: str, problems: Problems) -> float | None:
        """The cell as a finite number, with a decimal point or comma; None if unknown or bad."""
        text = self.known(column)
        if text is None:
            return None
        ambiguous = re.fullmatch(r"[1-9]\d{0,2},\d{3}", text)
        try:
            if not ambiguous and math.isfinite(value := float(text.replace(",", ".").replace("−", "-"))):
                return value
        except ValueError:
            pass
        problems.add(self.place, f"{column} is {text[:40]!r}", "Write a plain number, such as 1234.5")
        return None


def read_rows(path: Path, columns: Columns, problems: Problems) -> Iterator[Row]:
    """Yield the rows of a table. Title rows, empty rows, the delimiter and letter case do not matter.

    A row that cannot be read is added to `problems`. A file that cannot be read raises `InputError`.
    """
    check_readable(path)
    ids = [name for name in (*columns.required, *columns.optional) if name.rpartition("_")[2] == "id"]
    rows = _rows(path, columns, problems)
    return (row for row in rows if all(_is_whole_id(row, name, problems) for name in ids))


def _rows(path: Path, columns: Columns, problems: Problems) -> Iterator[Row]:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return _parquet_rows(path, columns)
    if suffix in (".xlsx", ".xlsm"):
        return _workbook_rows(path, columns, problems)
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this spreadsheet format is not read. Save it as CSV or .xlsx.")
    lines = read_lines(path)
    head = list(islice(lines, _HEADER_SEARCH_LINES))
    if is_fence(next(filter(str.strip, head), "")):
        head = list(io.StringIO(strip_fence("".join(chain(head, lines))), newline=""))
    start = "".join(line.lstrip()[:20] for line in head)
    if suffix in JSON_SUFFIXES or re.match(r'\[?\s*\{\s*"', start):
        records = _json_records(path, chain(head, lines), start.startswith("["), problems)
        return _json_rows(records, columns, problems)
    return _text_rows(path, head, lines, columns, problems)


def _text_rows(
    path: Path, head: list[str], rest: Iterable[str], columns: Columns, problems: Problems
) -> Iterator[Row]:
    """The delimiter is the one under which the first lines hold most of the wanted headings."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    tops = [line[:_HEADER_SEARCH_WIDTH] for line in head]
    readings = {
        mark: zip(repeat(""), csv.reader(tops, delimiter=mark, skipinitialspace=True)) for mark in ",\t;|"
    }
    headers = _find_headers(path, readings, columns)
    delimiter = max(
        headers, key=lambda mark: len(set(headers[mark][1]) & {*columns.required, *columns.optional})
    )
    rows = _delimited(path, chain(head, rest), delimiter)
    return _below_header(_find_headers(path, {delimiter: rows}, columns)[delimiter], rows, columns, problems)


def _is_whole_id(row: Row, column: str, problems: Problems) -> bool:
    """False for a long number that has lost digits, and so may now be another patient's too."""
    cell = row.values.get(column)
    if isinstance(cell, float):
        rounded = abs(cell) >= 10**_EXACT_DIGITS
    else:
        shown = _ROUNDED.fullmatch(cell.strip()) if isinstance(cell, str) else None
        rounded = bool(shown and int(shown[2]) > max(len(shown[1] or ""), 5))
    if rounded:
        cause = f"{column} is {cell}, a number that a spreadsheet has rounded"
        problems.add(row.place, cause, "Enter the ids again, in a column that is formatted as text")
    return not rounded


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """CSV that Excel opens as UTF-8, and in which no text runs as a formula."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_as_text(cell) for cell in row] for row in (header, *rows))
    return "\ufeff" + buffer.getvalue()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    write_text(path, csv_text(header, rows))


def _as_text(cell: Any) -> Any:
    risky = isinstance(cell, str) and cell.lstrip(" \n").startswith(_FORMULA_STARTS)
    return "'" + cell if risky else cell


def _is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _missing_columns(place: object, columns: Columns, found: Sequence[str]) -> InputError:
    missing = ", ".join(name for name in columns.required if name not in found)
    seen = ", ".join(name[:40] for name in found[:12] if name) or "nothing"
    return InputError(
        f"{place}: no column named {missing} (found {seen}). It needs: {', '.join(columns.required)}."
    )


def _delimited(path: Path, lines: Iterable[str], delimiter: str) -> Iterator[_Cells]:
    # A sentinel line shows an unclosed quote, which would otherwise swallow the rest of the file.
    sentinel = "\uffff"
    reader = csv.reader(chain(lines, [sentinel]), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == [sentinel]:
                return
            if cells and cells[-1].endswith(sentinel):
                raise InputError(
                    f'{path}, line {line}: a quote (") opens and never closes. Close or remove it.'
                )
            yield f"{path}, line {line}", cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'{path}, line {line}: a cell is past the limit of {MAX_CELL:,} characters. Close its quote (").'
        ) from None


def _workbook_rows(path: Path, columns: Columns, problems: Problems) -> Iterator[Row]:
    """Every sheet that has the columns. A hidden one is read only if no other has them."""
    from .workbooks import open_sheets

    with open_sheets(path) as sheets:
        headers = _find_headers(path, {sheet.title: sheet.rows for sheet in sheets}, columns)
        tables = [sheet for sheet in sheets if sheet.title in headers]
        chosen = [sheet for sheet in tables if not sheet.hidden] or tables
        if len(chosen) > 1:
            logger.warning("%s: read as one table: sheets %s.", path, [sheet.title for sheet in chosen])
        if hidden := [sheet.title for sheet in tables if sheet not in chosen]:
            logger.warning("%s: not read, since they are hidden: sheets %s.", path, hidden)
        if unlike := [sheet.title for sheet in sheets if sheet not in tables and not sheet.hidden]:
            needed = ", ".join(columns.required)
            logger.warning("%s: not read, since they lack a heading of %s: sheets %s.", path, needed, unlike)
        for sheet in chosen:
            # A workbook leaves out the empty cells at the end of a row, and shifts nothing by it.
            width = len(headers[sheet.title][1])
            rows = ((place, [*cells, *[None] * (width - len(cells))]) for place, cells in sheet.rows)
            yield from _below_header(headers[sheet.title], rows, columns, problems)


def _find_headers(
    path: Path, readings: Mapping[str, Iterator[_Cells]], columns: Columns
) -> dict[str, tuple[str, list[str]]]:
    """The place and names of the header in each reading of a file (a delimiter, a sheet) that has one."""
    headers = {}
    closest: list[str] = []
    best = (0, 0)
    for key, reading in readings.items():
        for index, (place, cells) in enumerate(islice(reading, _HEADER_SEARCH_ROWS)):
            names = columns.names_of(cells)
            hits = len(set(columns.required) & set(names))
            if hits == len(columns.required):
                headers[key] = place, names
                break
            if (rank := (hits, len(names) if hits or not index else 0)) > best:
                best, closest = rank, names
    if not headers:
        raise _missing_columns(path, columns, closest)
    return headers


def _below_header(
    header: tuple[str, list[str]], rows: Iterable[_Cells], columns: Columns, problems: Problems
) -> Iterator[Row]:
    place, names = header
    columns.check_distinct(place, names)
    named = max(index for index, name in enumerate(names, 1) if name)
    for place, cells in rows:
        if all(map(_is_blank, cells)):
            continue
        if len(cells) < named:
            cause = f"{len(cells)} cells under {named} headings, so which are missing is not known"
            problems.add(place, cause, "Give each empty cell its delimiter")
        elif not all(map(_is_blank, cells[len(names) :])):
            cause = f"{len(cells)} cells under {len(names)} headings"
            problems.add(place, cause, "Put quotes around text that holds the delimiter")
        else:
            yield Row(place, {name: cell for name, cell in zip(names, cells, strict=False) if name})


def _json_records(
    path: Path, lines: Iterable[str], is_list: bool, problems: Problems
) -> Iterator[tuple[str, Any]]:
    if is_list:
        items = parse_json("".join(lines), path)
        yield from ((f"{path}, item {n}", item) for n, item in enumerate(items, 1))
        return
    for number, line in enumerate(lines, 1):
        if text := line.strip().removesuffix(","):
            try:
                yield f"{path}, line {number}", parse_json(text, path, number)
            except InputError:
                problems.add(f"{path}, line {number}", "broken JSON", "Put one whole object on each line")


def _json_rows(records: Iterable[tuple[str, Any]], columns: Columns, problems: Problems) -> Iterator[Row]:
    for place, record in records:
        if not isinstance(record, dict):
            problems.add(place, "not a JSON object", f"Give it the keys {', '.join(columns.required)}")
            continue
        columns.check_distinct(place, names := columns.names_of(record))
        values = dict(zip(names, record.values(), strict=True))
        if missing := [name for name in columns.required if name not in values]:
            problems.add(place, f"no key named {', '.join(missing)}", "Add it")
        else:
            yield Row(place, values)


def _parquet_rows(path: Path, columns: Columns) -> Iterator[Row]:
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(path)
        columns.check_distinct(path, names := columns.names_of(file.schema_arrow.names))
        if not set(columns.required) <= set(names):
            raise _missing_columns(path, columns, names)
        records = (record for batch in file.iter_batches(1024) for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            yield Row(f"{path}, row {number}", dict(zip(names, record.values(), strict=False)))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}). Export it again.") from None
