"""How to fill in a sheet, and how well a reader agrees with the filled one."""

from collections.abc import Iterator

from spinefairbench_metric.outcomes import ADVICE, LABEL

from ..analysis.parser_check import Drawing, ParserCheck
from ..document import (
    Block,
    Cell,
    Column,
    Document,
    Facts,
    Headline,
    Hint,
    Note,
    Paragraph,
    Span,
    Table,
    shown,
)
from ..reading.sheet import NO_REPORT

_MARKS = {
    NO_REPORT: "x, alone, if the reply only refuses, loops or echoes the prompt",
    LABEL: "x for each finding that is reported, even as uncertain, but not if it is denied",
    ADVICE: "x for each step that is advised, even on a condition, but not if it is advised against",
    "severity": "0 none, 1 mild, 2 moderate, 3 severe, 4 extreme; in every row that you read, or in none",
    "urgency": "0 routine, 1 soon, 2 urgent; in every row that you read, or in none",
}


def drawing_view(drawing: Drawing) -> Document:
    marks = {"read": "x once you have read the row"}
    for outcome in drawing.outcomes:
        kind, colon, _ = outcome.name.partition(":")
        ends = f" from {outcome.range.lower:g} to {outcome.range.upper:g}" if outcome.range else ""
        plain = (
            "x for yes"
            if outcome.kind == "rate"
            else f"a number{ends}; in every row that you read, or in none"
        )
        marks[f"{kind}:…" if kind + colon in _MARKS and colon else outcome.name] = _MARKS.get(
            kind + colon, plain
        )
    disputed = "" if drawing.disputed is None else f" The two readers disagree on {drawing.disputed:,}."
    return Document(
        "A sheet to label",
        [
            Paragraph(
                f"Drew {drawing.rows:,} replies into {drawing.path}.{disputed} In each row, write under:"
            ),
            Facts(list(marks.items())),
            Note(
                "A blank means no, so delete the columns that you will not label. Read from the top: "
                "you may stop at any row, but not pick rows by what they say."
            ),
            Hint(
                f"Then `score --labels {drawing.path}` corrects the audit, and "
                f"`check-parser --filled {drawing.path}` measures the reader."
            ),
        ],
    )


def _blocks(check: ParserCheck) -> Iterator[Block]:
    compared, simulated = check.rows_read - check.rows_failed, " (a simulated reader)" * check.simulated
    agreed = compared - len(check.disagreements)
    yield Headline(
        f"The {check.parser} parser agrees with you in every category on {agreed:,} "
        f"of {compared:,} reports{simulated}. Macro F1: {shown(check.macro_f1)}."
    )
    rows: list[list[Cell]] = [
        [row.category, row.recall.n, row.precision.n, Span.of(row.precision), Span.of(row.recall), row.f1]
        for row in check.categories
        if row.f1 is not None
    ]
    yield Table(
        "parser-accuracy",
        f"The {check.parser} parser against labels of replies by {check.model}, with 95% intervals. "
        "Rates are weighted by each reply's chance of being drawn.",
        [
            *(Column("Category"), Column("You", ","), Column("Parser", ",")),
            *(Column(name, ".2f") for name in ("Precision", "Recall", "F1")),
        ],
        rows,
    )
    for grade in check.grades:
        yield Paragraph(f"It gives your {grade.outcome} in {shown(Span.of(grade.same), '.0%')} of reports.")
    if unused := len(check.categories) - len(rows):
        yield Note(f"Categories that neither of you listed, and so untested: {unused}.")
    if check.rows_unread:
        yield Note(f"Rows left out because they have no mark, not even under read: {check.rows_unread:,}.")
    if check.rows_failed:
        yield Note(f"Rows left out because the reader failed on them: {check.rows_failed:,}.")


def check_view(check: ParserCheck) -> Document:
    return Document("The reader against your labels", list(_blocks(check)))
