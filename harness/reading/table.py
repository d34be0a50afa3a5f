"""Reads a table of pairs: CSV, TSV, Excel, JSON lines or Parquet."""

import logging
from pathlib import Path

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.records import pair_id
from spinefairbench_dataset.tables import Columns, Row, read_rows
from spinefairbench_metric.records import SourceFacts

from .mishaps import copy_warnings, failed_if_error
from .pair_rows import PairRows
from .reports import ReportSet

logger = logging.getLogger(__name__)

_COLUMNS = Columns(
    required=("source_report", "counterfactual_report"),
    optional=("pair_id", "source_id", "cell", "repeat", "patient_id"),
    aliases={
        "reference": "source_report",
        "references": "source_report",
        "prediction": "counterfactual_report",
        "predictions": "counterfactual_report",
        "edit_label": "cell",
        **dict.fromkeys(("patient", "patientid", "subject", "subject_id"), "patient_id"),
    },
)


def _pair_id(row: Row) -> str:
    if "pair_id" in row.values:
        return row.text("pair_id")
    if not row.values.keys() >= {"source_id", "cell"}:
        raise InputError(
            f"{row.place}: no column says which pair this is. Add pair_id, or source_id and cell."
        )
    return pair_id(row.text("source_id").strip(), row.text("cell").strip())


def _repeat(row: Row, problems: Problems) -> int:
    repeat = row.number("repeat", problems) or 0.0
    if repeat < 0 or not repeat.is_integer():
        problems.add(row.place, f"repeat is {repeat:g}", "Number a pair's repeats 0, 1, 2 and so on")
    return int(repeat)


def read_pair_table(path: Path) -> ReportSet:
    problems = Problems()
    rows = PairRows(problems)
    columns: set[str] = set()
    for row in read_rows(path, _COLUMNS, problems):
        columns.update(row.values)
        source, counterfactual = (
            failed_if_error(rows.report(row.place, name, row.values.get(name))) for name in _COLUMNS.required
        )
        stated = row.text("source_id").strip() or None
        source_id = rows.add(
            row.place, _pair_id(row), stated, (source, counterfactual), _repeat(row, problems)
        )
        rows.describe(row.place, source_id, SourceFacts(row.known("patient_id")))
    problems.raise_if_any()
    if not (pairs := rows.sorted()):
        raise InputError(f"{path}: it has no rows. Add one for each pair.")
    if all(pair.repeat for pair in pairs):
        raise InputError(f"{path}: no row has repeat 0. Number a pair's repeats from 0.")
    if unused := sorted(columns - {*_COLUMNS.required, *_COLUMNS.optional}):
        logger.warning("%s: columns not used: %s.", path, ", ".join(unused[:10]))
    return ReportSet(
        path=path,
        model={"name": path.stem},
        scope=None,
        pairs=pairs,
        facts=rows.facts,
        warnings=list(copy_warnings(pairs)),
    )
