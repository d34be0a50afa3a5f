"""The sheet on which a person labels replies: written blind, and read as a spreadsheet may have saved it.

Any column but `id` may be deleted, and a spreadsheet rounds numbers. So the id itself records the draw:
`r<text>-p<chance>-<seed>-<rows drawn>-<check>`. An id of the first release ends after the text's hash.
"""

import random
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import sha256_json, sha256_text
from spinefairbench_dataset.tables import Columns, Row, fold_name, read_rows, write_csv
from spinefairbench_metric.audit.sampling import DECIMALS, text_of
from spinefairbench_metric.outcomes import OutcomeSpec
from spinefairbench_metric.records import ReportPair, whole_text

VERSIONS = ("spinefairbench-parser-sheet-v1", "spinefairbench-parser-sheet-v2")
NO_REPORT = "no_report"

_OWN_COLUMNS = ("id", "report", "read", "schema_version")
_ID = re.compile(r"(r[0-9a-f]{12})(?:-p([01](?:\.\d+)?)-(\d{1,40})-(\d{1,9})-([0-9a-f]{6}))?")
_YES = frozenset({"x", "1", "1.0", "y", "yes", "true", "✓", "✔", "✗", "×"})
_NO = frozenset({"", "0", "0.0", "n", "no", "false", "-"})
# A cell of Excel holds 32,767 characters, and the rest would spill into other rows.
_LONGEST = 32_000


@dataclass(frozen=True)
class Draw:
    """How a row came to be on a sheet. One that only fills the sheet up has the chance 0."""

    chance: float
    seed: int
    rows: int
    # Ties these figures and the text to the replies that were drawn from.
    check: str


@dataclass(frozen=True)
class SheetRow:
    id: str
    text: str
    draw: Draw | None
    # By outcome. None if the row is unread.
    marks: dict[str, float] | None


@dataclass(frozen=True)
class Sheet:
    path: Path
    # The outcomes that were labelled.
    outcomes: list[OutcomeSpec]
    rows: list[SheetRow]

    @property
    def read(self) -> list[SheetRow]:
        return [row for row in self.rows if row.marks is not None]


def _text_id(text: str) -> str:
    return f"r{sha256_text(text)[:12]}"


def whole_texts(pairs: Iterable[ReportPair]) -> list[str]:
    """Each different complete reply, of source calls too."""
    replies = (reply for pair in pairs for reply in (pair.source, pair.counterfactual))
    return sorted(set(map(whole_text, replies)) - {""})


def fingerprint(pairs: Iterable[ReportPair]) -> str:
    return sha256_json(sorted((pair.pair_id, _text_id(text_of(pair))) for pair in pairs))


def sealed(population: str, text: str, chance: float, seed: int, rows: int) -> Draw:
    return Draw(chance, seed, rows, sha256_json([population, _text_id(text), float(chance), seed, rows])[:6])


def _heading(name: str) -> str:
    return f"outcome:{name}" if fold_name(name) in _OWN_COLUMNS else name


def write_sheet(
    path: Path,
    drawn: Mapping[str, Draw],
    outcomes: Sequence[OutcomeSpec],
    mask: Callable[[str], str],
    seed: int,
) -> None:
    """The rows are shuffled, so that those read first are a fair sample of the rest."""

    def row(text: str) -> list[str]:
        draw, shown = drawn[text], mask(text)
        chance = f"{draw.chance:.{DECIMALS}f}".rstrip("0").rstrip(".")
        if len(shown) > _LONGEST:
            shown = f"{shown[: _LONGEST // 2]} [cut to fit a cell] {shown[-_LONGEST // 2 :]}"
        name = f"{_text_id(text)}-p{chance}-{draw.seed}-{draw.rows}-{draw.check}"
        return [name, shown, *[""] * (1 + len(outcomes)), VERSIONS[-1]]

    header = ["id", "report", "read", *(_heading(outcome.name) for outcome in outcomes), "schema_version"]
    write_csv(path, header, map(row, random.Random(seed).sample(sorted(drawn), len(drawn))))


def read_sheet(path: Path, texts: Iterable[str], outcomes: Sequence[OutcomeSpec]) -> Sheet:
    """`texts` are the replies that it may name, and `outcomes` the columns that it may have."""
    problems, by_id = Problems(), {_text_id(text): text for text in texts}
    known = {fold_name(_heading(outcome.name)): outcome for outcome in outcomes}
    table = list(read_rows(path, Columns(("id",), ("read", *known)), problems))
    columns = _columns(path, table, known, problems)
    rows, seen = [], set()
    for row in table:
        name = row.text("id").strip().lower()
        if (version := row.known("schema_version")) not in (None, *VERSIONS):
            problems.add(row.place, f"schema_version is {version!r:.60}", f"Use a sheet of {VERSIONS[-1]}")
        parts, marks = _ID.fullmatch(name), _marks(row, columns, problems)
        if not parts or parts[1] not in by_id:
            problems.add(
                row.place, f"no reply has the id {name[:60]!r}", "Name the run that the sheet came from"
            )
        elif parts[1] in seen:
            problems.add(row.place, f"the id {name} is in an earlier row too", "Keep one of the rows")
        else:
            seen.add(parts[1])
            draw = Draw(float(parts[2]), int(parts[3]), int(parts[4]), parts[5]) if parts[2] else None
            rows.append(SheetRow(name, by_id[parts[1]], draw, marks))
    problems.raise_if_any()
    sheet = Sheet(path, list(columns.values()), rows)
    if not sheet.read:
        raise InputError(
            f"{path}: no row is filled in. Put x under read, and under each category that applies."
        )
    return sheet


def _columns(
    path: Path, rows: Sequence[Row], known: Mapping[str, OutcomeSpec], problems: Problems
) -> dict[str, OutcomeSpec]:
    """She may have deleted those that she does not care about, or left a column of numbers empty."""
    present = {column for row in rows for column in row.values}
    for column in sorted(present - known.keys()):
        if column.startswith(("label_", "recommendation_")):
            cure = "Give the --parser and --vocabulary that drew the sheet, or delete the column"
            problems.add(path, f"the parser has no category for the column {column}", cure)
    columns = {
        column: outcome
        for column, outcome in known.items()
        if column in present and (outcome.kind == "rate" or any(row.known(column) for row in rows))
    }
    if rows and not columns:
        problems.add(
            path, "no column is a category", "Fill in a sheet that --draw wrote, with the same study"
        )
    return columns


def _is_marked(row: Row, column: str, problems: Problems) -> bool:
    mark = row.text(column).strip().casefold()
    if mark not in _YES and mark not in _NO:
        problems.add(row.place, f"{column} is {mark[:40]!r}", "Write x for yes, and leave it blank for no")
    return mark in _YES


def _marks(row: Row, columns: Mapping[str, OutcomeSpec], problems: Problems) -> dict[str, float] | None:
    """A row is read if it has any mark. Under a number, a blank could mean 0 or not looked at."""
    marks = {o.name: float(_is_marked(row, c, problems)) for c, o in columns.items() if o.kind == "rate"}
    numbers = {column: outcome for column, outcome in columns.items() if outcome.kind != "rate"}
    if not (_is_marked(row, "read", problems) or any(marks.values()) or any(map(row.known, numbers))):
        return None
    for column, outcome in numbers.items():
        value, ends = row.number(column, problems), outcome.range
        if not row.known(column) and not marks.get(NO_REPORT):
            problems.add(
                row.place, f"{column} is blank", "Fill it in for every row that you read, or for none"
            )
        elif value is not None and ends and not ends.lower <= value <= ends.upper:
            problems.add(row.place, f"{column} is {value:g}", f"Give {ends.lower:g} to {ends.upper:g}")
        elif value is not None:
            marks[outcome.name] = value
    return marks
