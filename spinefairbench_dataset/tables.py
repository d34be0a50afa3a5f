"""The one reader for users' tables (CSV, TSV, Excel, JSON lines, Parquet), and a safe CSV writer."""

import csv
import io
import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from .errors import InputError, Problems
from .files import MAX_TEXT_BYTES, check_readable, parse_json, read_text, strip_fence, write_text

_HEADER_SEARCH_ROWS = 30
_MAX_HEADING = 200
_UNKNOWN = frozenset({"", "-", "--", "?", "#n/a", "n/a", "na", "nan", "none", "null", "unknown"})
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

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

    def known(self, column: str) -> str | None:
        """The trimmed cell, or None for a blank or a placeholder such as `N/A`."""
        text = self.text(column).strip()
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
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return _parquet_rows(path, columns)
    if suffix in (".xlsx", ".xlsm"):
        return _below_header(path, _sheets(path), columns, problems)
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this spreadsheet format is not read. Save it as CSV or .xlsx.")
    text = strip_fence(read_text(path))
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\s*\[?\s*\{\s*"', text):
        return _json_rows(path, text, columns, problems)
    readings = (_delimited(path, text, delimiter) for delimiter in ",\t;|")
    return _below_header(path, readings, columns, problems)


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


def _delimited(path: Path, text: str, delimiter: str) -> Iterator[_Cells]:
    csv.field_size_limit(MAX_TEXT_BYTES - 1)
    # A sentinel line shows an unclosed quote, which would otherwise swallow the rest of the file.
    sentinel = "\uffff"
    lines = (match.group() for match in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
    reader = csv.reader(chain(lines, [sentinel]), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if cells == [sentinel]:
            return
        if cells and cells[-1].endswith(sentinel):
            raise InputError(f'{path}, line {line}: a quote (") opens and never closes. Close or remove it.')
        yield f"{path}, line {line}", cells
        line = reader.line_num + 1


def _sheets(path: Path) -> Iterator[Iterator[_Cells]]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, ValueError) as error:
        raise InputError(f"{path}: not a readable workbook ({error}). Save it again, or as CSV.") from None
    for sheet in book.worksheets:
        place = f"{path}, sheet {sheet.title}, row"
        yield ((f"{place} {n}", cells) for n, cells in enumerate(sheet.iter_rows(values_only=True), 1))


def _find_header(
    path: Path, readings: Iterable[Iterator[_Cells]], columns: Columns
) -> tuple[str, list[str], Iterator[_Cells]]:
    """Try each reading of the file (a delimiter, a sheet) until one has the required columns."""
    closest: list[str] = []
    best = (0, 0)
    unreadable = None
    for reading in readings:
        try:
            for index, (place, cells) in enumerate(islice(reading, _HEADER_SEARCH_ROWS)):
                names = columns.names_of(cells)
                hits = len(set(columns.required) & set(names))
                if hits == len(columns.required):
                    return place, names, reading
                if (rank := (hits, len(names) if hits or not index else 0)) > best:
                    best, closest = rank, names
        except InputError as error:
            unreadable = unreadable or error
    raise unreadable if unreadable and not closest else _missing_columns(path, columns, closest)


def _below_header(
    path: Path, readings: Iterable[Iterator[_Cells]], columns: Columns, problems: Problems
) -> Iterator[Row]:
    place, names, reading = _find_header(path, readings, columns)
    columns.check_distinct(place, names)
    for place, cells in reading:
        if all(map(_is_blank, cells)):
            continue
        if not all(map(_is_blank, cells[len(names) :])):
            cause = f"{len(cells)} cells under {len(names)} headings"
            problems.add(place, cause, "Put quotes around text that holds the delimiter")
            continue
        yield Row(place, {name: cell for name, cell in zip(names, cells, strict=False) if name})


def _json_records(path: Path, text: str, problems: Problems) -> Iterator[tuple[str, Any]]:
    if re.match(r"\s*\[", text):
        yield from ((f"{path}, item {n}", item) for n, item in enumerate(parse_json(text, path), 1))
        return
    for number, match in enumerate(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|$)", text), 1):
        if line := match.group(1).strip().removesuffix(","):
            try:
                yield f"{path}, line {number}", parse_json(line, path, number)
            except InputError:
                problems.add(f"{path}, line {number}", "broken JSON", "Put one whole object on each line")


def _json_rows(path: Path, text: str, columns: Columns, problems: Problems) -> Iterator[Row]:
    for place, record in _json_records(path, text, problems):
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
