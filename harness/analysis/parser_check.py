"""Measures a parser against a user's own reading of a blind sample of her model's reports."""

import random
import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import sha256_text
from spinefairbench_dataset.tables import Columns, Row, fold_name, read_rows, write_csv
from spinefairbench_metric.accuracy import accuracy
from spinefairbench_metric.records import ParsedReport, Parser

from ..document.terminal import figure, table, with_ci95
from ..reading.inputs import load_reports
from ..reading.parsers import load_parser
from ..reading.reports import ReportSet

SHEET_VERSION = "spinefairbench-parser-sheet-v1"
SCHEMA_VERSION = "spinefairbench-parser-check-v1"
SAMPLE_SIZE = 100

_NO_REPORT = "no_report"
_YES = frozenset({"x", "1", "y", "yes", "true", "✓", "✔", "✗", "×"})
_NO = frozenset({"", "0", "n", "no", "false", "-"})
# A model that was told the patient's age and sex often repeats them, which would show the cell.
_AGE_OR_SEX = re.compile(
    r"\b(?:\d{1,3}[- ]?(?:(?:years?|yrs?)[- ]old|y/?o)|aged? ?:? \d{1,3}|elderly|young(?:er)?|older"
    r"|(?:post|pre)-?menopausal|(?:fe)?male|(?:wo|gentle)?man|lady|s?he|her|hi[sm])\b",
    re.I,
)


def _texts(reports: ReportSet) -> dict[str, str]:
    """Each different complete reply, under an id that tells nothing of its pair."""
    replies = (reply for pair in reports.pairs for reply in (pair.source, pair.counterfactual))
    texts = {reply.text for reply in replies if reply and reply.outcome == "complete" and reply.text.strip()}
    if not texts:
        raise InputError(f"{reports.path}: it has no complete replies to check. Finish the run first.")
    return {f"r{sha256_text(text)[:12]}": text for text in texts}


def _outcomes(recommendations: Iterable[str], labels: Iterable[str]) -> list[str]:
    return [*(f"label:{name}" for name in labels), *(f"recommendation:{name}" for name in recommendations)]


def _categories(parser: Parser) -> list[str]:
    return [_NO_REPORT, *_outcomes(parser.recommendations, parser.labels)]


def _listed(report: ParsedReport) -> set[str]:
    """What the audit takes from a reply: of a full refusal or a degenerate reply, nothing."""
    if report.response_class in ("full_refusal", "degenerate"):
        return {_NO_REPORT}
    return set(_outcomes(report.recommendations, report.diagnostic_labels))


def draw_sheet(
    reports: str | Path,
    sheet: str | Path,
    *,
    size: int = SAMPLE_SIZE,
    seed: int = 42,
    parser: str = "clinical",
    vocabulary: str | Path | None = None,
) -> int:
    """Write a random sample of the replies as a CSV to fill in, and return how many it holds."""
    sheet = Path(sheet)
    if size < 1:
        raise InputError(f"A sample of {size} reports is empty. Ask for 1 or more.")
    if sheet.suffix.lower() != ".csv":
        raise InputError(f"{sheet}: the sheet is written as CSV. End its name with .csv.")
    if sheet.exists():
        raise InputError(f"{sheet}: it exists, and may hold your marks. Name a new file, or delete it.")
    categories = _categories(load_parser(parser, vocabulary))
    texts = _texts(load_reports(reports))
    drawn = random.Random(seed).sample(sorted(texts), min(size, len(texts)))
    blanks = [""] * (1 + len(categories))
    rows = ([name, _AGE_OR_SEX.sub("[…]", texts[name]), *blanks, SHEET_VERSION] for name in drawn)
    write_csv(sheet, ["id", "report", "read", *categories, "schema_version"], rows)
    return len(drawn)


def _is_marked(row: Row, column: str, problems: Problems) -> bool:
    mark = row.text(column).strip().casefold()
    if mark not in _YES and mark not in _NO:
        problems.add(row.place, f"{column} is {mark[:40]!r}", "Write x for yes, and leave it blank for no")
    return mark in _YES


def _sheet_columns(sheet: Path, rows: list[Row], categories: list[str], problems: Problems) -> dict[str, str]:
    """The sheet's categories by column. She may have deleted those that she does not care about."""
    known = {fold_name(category): category for category in categories}
    present = {column for row in rows for column in row.values}
    for column in sorted(present - known.keys()):
        if column.startswith(("label_", "recommendation_")):
            cure = "Give the --parser and --vocabulary that drew the sheet, or delete the column"
            problems.add(sheet, f"the parser has no category for the column {column}", cure)
    if rows and present.isdisjoint(known):
        problems.add(sheet, "no column is a category", "Fill in a sheet that --draw wrote")
    return {column: category for column, category in known.items() if column in present}


def _read_sheet(
    sheet: Path, texts: dict[str, str], categories: list[str]
) -> tuple[dict[str, set[str]], list[str], int]:
    """The marks of each row that was read, the categories that the sheet has, and its unread rows."""
    problems = Problems()
    rows = list(read_rows(sheet, Columns(("id",), ("read", *map(fold_name, categories))), problems))
    columns = _sheet_columns(sheet, rows, categories, problems)
    marks: dict[str, set[str]] = {}
    seen = set()
    for row in rows:
        name = row.text("id").strip().lower()
        if (version := row.known("schema_version")) not in (None, SHEET_VERSION):
            problems.add(row.place, f"schema_version is {version!r:.60}", f"Use a sheet of {SHEET_VERSION}")
        if name not in texts:
            problems.add(
                row.place, f"no reply has the id {name[:40]!r}", "Name the run that the sheet came from"
            )
        elif name in seen:
            problems.add(row.place, f"the id {name} is in an earlier row too", "Keep one of the rows")
        seen.add(name)
        marked = {category for column, category in columns.items() if _is_marked(row, column, problems)}
        if _is_marked(row, "read", problems) or marked:
            marks[name] = marked
    problems.raise_if_any()
    if not marks:
        raise InputError(
            f"{sheet}: no row is filled in. Put x under read, and under each category that applies."
        )
    return marks, list(columns.values()), len(rows) - len(marks)


def check_parser(
    reports: str | Path, sheet: str | Path, *, parser: str = "clinical", vocabulary: str | Path | None = None
) -> dict[str, Any]:
    """The parser's precision and recall per category, against a filled sheet of these reports."""
    report_set = load_reports(reports)
    reader = load_parser(parser, vocabulary, report_set.prompts)
    texts = _texts(report_set)
    marks, categories, unread = _read_sheet(Path(sheet), texts, _categories(reader))
    parsed = {name: _listed(reader.parse(texts[name])).intersection(categories) for name in marks}
    return {
        "schema_version": SCHEMA_VERSION,
        "model": report_set.model_name,
        "simulated": report_set.simulated,
        "parser": reader.name,
        "vocabulary_sha256": reader.vocabulary_sha256,
        "rows_read": len(marks),
        "rows_unread": unread,
        **asdict(accuracy(list(parsed.values()), list(marks.values()), categories)),
        "disagreements": [
            {"id": name, "missed": sorted(marked - parsed[name]), "added": sorted(parsed[name] - marked)}
            for name, marked in marks.items()
            if marked != parsed[name]
        ],
    }


def summary(check: dict[str, Any]) -> str:
    rows = [
        (
            row["category"],
            row["recall"]["n"],
            row["precision"]["n"],
            with_ci95(row["precision"], ".2f"),
            with_ci95(row["recall"], ".2f"),
            figure(row["f1"], ".2f"),
        )
        for row in check["categories"]
        if row["f1"] is not None
    ]
    read, simulated = check["rows_read"], " (a simulated reader)" if check["simulated"] else ""
    agreed = read - len(check["disagreements"])
    lines = [
        f"The {check['parser']} parser agrees with you in every category on {agreed} "
        f"of {read} reports{simulated}. Macro F1: {figure(check['macro_f1'])}.",
        table(("Category", "You", "Parser", "Precision [95%]", "Recall [95%]", "F1"), rows),
    ]
    if unused := len(check["categories"]) - len(rows):
        lines.append(f"Categories that neither of you listed, and so untested: {unused}.")
    if check["rows_unread"]:
        lines.append(f"Rows left out because they have no mark, not even under read: {check['rows_unread']}.")
    return "\n".join(lines)
