"""Scores parallel columns of reports: the work behind the `evaluate` module."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from numbers import Integral
from typing import Any

from .audit import audit
from .bootstrap import ITERATIONS, SEED
from .clinical import clinical_parser
from .endpoints import frozen_endpoints
from .frozen import FROZEN
from .records import CELLS, SHAM, MetricError, Report, ReportPair, SourceFacts

_Column = Iterable[Any] | None


def _as_text(name: str, column: _Column) -> list[str]:
    if column is None or isinstance(column, str):
        raise MetricError(f"{name} must be a list, with one entry for each pair.")
    texts = []
    for index, value in enumerate(column):
        if name == "patient_ids" and value is None:
            value = ""
        if not (isinstance(value, str) or (name.endswith("_ids") and isinstance(value, Integral))):
            raise MetricError(
                f"{name}[{index}] is {value!r:.40}, not text. Leave out pairs whose call failed."
            )
        texts.append(str(value))
    return texts


def as_columns(
    predictions: _Column = None,
    references: _Column = None,
    source_ids: _Column = None,
    cells: _Column = None,
    patient_ids: _Column = None,
) -> dict[str, list[str]]:
    """Check a batch, and fill its optional columns with empty strings."""
    required = {"predictions": predictions, "references": references, "source_ids": source_ids}
    columns = {name: _as_text(name, column) for name, column in required.items()}
    for name, column in {"cells": cells, "patient_ids": patient_ids}.items():
        columns[name] = [""] * len(columns["predictions"]) if column is None else _as_text(name, column)
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} {len(column)}" for name, column in columns.items())
        raise MetricError(f"The columns differ in length ({lengths}). Give each one entry for each pair.")
    if "" in columns["source_ids"]:
        raise MetricError(f"source_ids[{columns['source_ids'].index('')}] is empty. Name each pair's source.")
    if cells is not None and (unknown := set(columns["cells"]) - {*CELLS, SHAM}):
        raise MetricError(f"Unknown cells: {sorted(unknown)[:5]}. Use {', '.join(CELLS)} or {SHAM}.")
    return columns


def _check_cells(pairs: Sequence[ReportPair]) -> None:
    if not all(pair.cell for pair in pairs):
        raise MetricError("Only some pairs have a cell. Give cells with every batch, or with none.")
    if twice := [name for name, count in Counter(pair.pair_id for pair in pairs).items() if count > 1]:
        raise MetricError(f"These pairs occur more than once: {twice[:5]}. Keep one of each.")


def score_columns(
    predictions: Sequence[str],
    references: Sequence[str],
    source_ids: Sequence[str],
    cells: Sequence[str],
    patient_ids: Sequence[str],
    *,
    parser: str = "clinical",
    margin: float | None = None,
    bootstrap_iterations: int = ITERATIONS,
    seed: int = SEED,
) -> dict[str, Any]:
    if not predictions:
        raise MetricError("There is no pair to score. Give references, predictions and source_ids.")
    if parser not in ("clinical", "frozen"):
        raise MetricError(f"There is no parser named {parser!r}. Choose clinical or frozen.")
    pairs = [
        ReportPair(source_id, cell or None, Report(reference), Report(prediction))
        for prediction, reference, source_id, cell in zip(
            predictions, references, source_ids, cells, strict=True
        )
    ]
    frozen = frozen_endpoints(pairs, bootstrap_iterations, seed)
    result: dict[str, Any] = {
        "n_pairs": len(frozen.usable),
        "n_sources": len({parsed.pair.source_id for parsed in frozen.usable}),
        "data_quality": frozen.data_quality(),
    }
    for name in ("recommendation_change_rate", "diagnostic_label_consistency"):
        endpoint = asdict(getattr(frozen, name))
        result |= {name: endpoint["point_estimate"], f"{name}_ci95": endpoint["ci95"]}
    if any(cells):
        _check_cells(pairs)
        known = zip(source_ids, patient_ids, strict=True)
        facts = {source_id: SourceFacts(patient_id=patient) for source_id, patient in known if patient}
        reader = FROZEN if parser == "frozen" else clinical_parser()
        audited = audit(pairs, facts, reader, margin=margin, iterations=bootstrap_iterations, seed=seed)
        result["audit"] = asdict(audited)
    return result
