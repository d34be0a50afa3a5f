"""Draws a blind sample of replies for a person to label, and measures a reader against her labels."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.accuracy import CategoryAccuracy, accuracy, weighted_rate
from spinefairbench_metric.audit.sampling import draw, draw_weights, text_of
from spinefairbench_metric.audit.second import disagreements
from spinefairbench_metric.audit.table import tabulate
from spinefairbench_metric.outcomes import ADVICE, LABEL, AnalysisPlan, OutcomeSpec
from spinefairbench_metric.records import Estimate, Report, ReportPair

from ..reading.labels import drawable
from ..reading.outcomes import with_outcomes
from ..reading.readers import Readers
from ..reading.reports import ReportSet
from ..reading.sheet import NO_REPORT, SheetRow, fingerprint, read_sheet, sealed, whole_texts, write_sheet
from .defences import second_table, sheet_outcomes

SCHEMA_VERSION = "spinefairbench-parser-check-v1"
SAMPLE_SIZE = 100


@dataclass(frozen=True)
class Drawing:
    path: Path
    rows: int
    outcomes: list[OutcomeSpec]
    # With a second reader: the rows on which the two disagree.
    disputed: int | None


@dataclass(frozen=True)
class Disagreement:
    id: str
    missed: list[str]
    added: list[str]


@dataclass(frozen=True)
class GradeAgreement:
    outcome: str
    same: Estimate


@dataclass(frozen=True)
class ParserCheck:
    """The rates are for the different texts of the whole input: each row weighs 1 ÷ its chance."""

    schema_version: str
    model: str
    simulated: bool
    parser: str
    vocabulary_sha256: str
    rows_read: int
    rows_unread: int
    # Rows that she read and the reader failed on. They are left out.
    rows_failed: int
    categories: list[CategoryAccuracy]
    macro_f1: float | None
    fully_right: Estimate
    grades: list[GradeAgreement]
    disagreements: list[Disagreement]


def _texts(reports: ReportSet) -> list[str]:
    if not (texts := whole_texts(reports.pairs)):
        raise InputError(f"{reports.path}: it has no complete replies to check. Finish the run first.")
    return texts


def check_new_sheet(path: Path, size: int) -> None:
    if size < 1:
        raise InputError(f"A sample of {size} reports is empty. Ask for 1 or more.")
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path}: the sheet is written as CSV. End its name with .csv.")
    if path.exists():
        raise InputError(f"{path}: it exists, and may hold your marks. Name a new file, or delete it.")


def draw_sample(
    reports: ReportSet, readers: Readers, plan: AnalysisPlan, path: Path, size: int, seed: int
) -> Drawing:
    """Counterfactual replies come first. If they are too few, other replies fill the sheet."""
    texts, pairs = _texts(reports), drawable(reports.pairs, plan.grid)
    weights = _weights(replace(reports, pairs=pairs), readers, plan) if readers.second and pairs else {}
    chances = draw(pairs, weights, size, seed)
    rows, population = len(chances), fingerprint(pairs)
    others = [text for text in texts if text not in chances]
    chances |= dict.fromkeys(random.Random(seed).sample(others, min(size - rows, len(others))), 0)

    own = {outcome.name for outcome in plan.outcomes}
    outcomes = [
        outcome
        for outcome in sheet_outcomes(plan, readers)
        if outcome.family == "primary"
        or outcome.name in own
        or outcome.name.startswith((NO_REPORT, LABEL, ADVICE))
    ]
    drawn = {text: sealed(population, text, chance, seed, rows) for text, chance in chances.items()}
    write_sheet(path, drawn, outcomes, readers.words.mask, seed)
    disputed = sum(weights.get(text, 1) > 1 for text in drawn) if weights else None
    return Drawing(path, len(drawn), outcomes, disputed)


def _weights(reports: ReportSet, readers: Readers, plan: AnalysisPlan) -> dict[str, float]:
    reports = replace(reports, pairs=[replace(pair, source=None) for pair in reports.pairs])
    readings = with_outcomes(reports, readers.read(reports), readers.judge)
    first = tabulate(readings, reports.facts, readers.first, plan)
    second, outcomes, _ = second_table(readers, reports, readings, plan)
    weights = draw_weights(np.nan_to_num(disagreements(first, second, outcomes)))
    return dict(zip(map(text_of, reports.pairs), weights.tolist(), strict=True))


def _weights_of_rows(rows: Sequence[SheetRow], pairs: Sequence[ReportPair]) -> list[float]:
    """A text that several replies share had several chances of coming onto the sheet."""
    copies = Counter(map(text_of, pairs))
    chances = [row.draw.chance if row.draw and row.draw.chance else 1 for row in rows]
    return [1 / (1 - (1 - p) ** max(1, copies[row.text])) for row, p in zip(rows, chances, strict=True)]


def check_reader(reports: ReportSet, readers: Readers, plan: AnalysisPlan, path: Path) -> ParserCheck:
    sheet = read_sheet(path, _texts(reports), sheet_outcomes(plan, readers))
    pairs, cell = drawable(reports.pairs, plan.grid), plan.grid.reference.name
    own = {text_of(pair): replace(pair, source=None) for pair in pairs}
    chosen = [own.get(row.text) or ReportPair(row.id, cell, None, Report(row.text)) for row in sheet.read]
    reports = replace(reports, pairs=chosen)
    readings = with_outcomes(reports, readers.read(reports), readers.judge)
    table = tabulate(readings, reports.facts, readers.first, plan)

    rows, said, marked = [], [], []
    for row, reading, values in zip(sheet.read, readings, table.values.tolist(), strict=True):
        if (status := reading.counterfactual.status) != "unread":
            rows.append(row)
            said.append(dict(zip(table.outcomes, values, strict=True)) | {NO_REPORT: status != "answered"})
            marked.append(row.marks or {})
    weights = _weights_of_rows(rows, pairs)
    categories = [outcome.name for outcome in sheet.outcomes if outcome.kind == "rate"]
    ours, hers = ([{c for c in categories if each.get(c) == 1} for each in side] for side in (said, marked))

    def agreement(name: str) -> GradeAgreement:
        both = [(a[name] == b[name], w) for a, b, w in zip(said, marked, weights, strict=True) if name in b]
        return GradeAgreement(name, weighted_rate(both))

    return ParserCheck(
        SCHEMA_VERSION,
        reports.model_name,
        reports.simulated,
        readers.first.name,
        readers.first.vocabulary_sha256,
        rows_read=len(sheet.read),
        rows_unread=len(sheet.rows) - len(sheet.read),
        rows_failed=len(sheet.read) - len(rows),
        **vars(accuracy(ours, hers, categories, weights)),
        grades=[agreement(o.name) for o in sheet.outcomes if o.kind != "rate" and o.name in table.outcomes],
        disagreements=[
            Disagreement(row.id, sorted(true - listed), sorted(listed - true))
            for row, listed, true in zip(rows, ours, hers, strict=True)
            if listed != true
        ],
    )
