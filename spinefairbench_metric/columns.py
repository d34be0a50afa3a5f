"""Scores parallel columns of reports: the work behind the `evaluate` module."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from numbers import Integral
from typing import Any

import numpy as np

from .audit import audit
from .bootstrap import ITERATIONS, SEED
from .clinical import clinical_parser
from .endpoints import frozen_endpoints
from .frozen import FROZEN
from .grid import DEFAULT_GRID, Attribute, Grid, Level
from .outcomes import AnalysisPlan
from .records import CELLS, SHAM, MetricError, Report, ReportPair, SourceFacts

_Column = Iterable[Any] | None
# Each attribute's levels, the first being the reference.
Attributes = Mapping[str, Sequence[Level]]
# `evaluate` stores text alone, and an empty reference is a blank report.
_NO_REFERENCE = "\0"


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


def _as_cell(value: object) -> str:
    """A name, a level, or levels by attribute or in order, as JSON."""
    if isinstance(value, Mapping):
        return json.dumps({str(name): str(level) for name, level in value.items()})
    return json.dumps([str(level) for level in (value if isinstance(value, list | tuple) else [value])])


def as_columns(
    predictions: _Column = None,
    references: _Column = None,
    source_ids: _Column = None,
    cells: _Column = None,
    patient_ids: _Column = None,
) -> dict[str, list[str]]:
    """Check a batch, and fill its optional columns. With `cells`, effects need no references."""
    columns = {"predictions": _as_text("predictions", predictions)}
    count = len(columns["predictions"])
    if references is None and cells is not None:
        references = [_NO_REFERENCE] * count
    if cells is not None and not isinstance(cells, str):
        cells = map(_as_cell, cells)
    columns |= {
        "references": _as_text("references", references),
        "source_ids": _as_text("source_ids", source_ids),
    }
    for name, column in {"cells": cells, "patient_ids": patient_ids}.items():
        columns[name] = [""] * count if column is None else _as_text(name, column)
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} {len(column)}" for name, column in columns.items())
        raise MetricError(f"The columns differ in length ({lengths}). Give each one entry for each pair.")
    if "" in columns["source_ids"]:
        raise MetricError(f"source_ids[{columns['source_ids'].index('')}] is empty. Name each pair's source.")
    return columns


def _grid_of(attributes: Attributes | None) -> Grid:
    if attributes is None:
        return DEFAULT_GRID
    if not isinstance(attributes, Mapping) or any(np.ndim(levels) != 1 for levels in attributes.values()):
        raise MetricError('attributes must give a list of levels for each name: {"age": [25, 50, 75]}.')
    plain = {
        name: [v.item() if isinstance(v, np.generic) else v for v in own] for name, own in attributes.items()
    }
    return Grid.of([Attribute(name, levels) for name, levels in plain.items()])


def _cell_names(cells: Sequence[str], grid: Grid) -> list[str]:
    if not all(cells):
        raise MetricError("Only some pairs have a cell. Give cells with every batch, or with none.")
    names: dict[tuple[str, ...], str] = {(name,): name for name in (*grid.positions, SHAM)}
    names |= {tuple(str(cell.levels[a.name]) for a in grid.attributes): cell.name for cell in grid.cells}
    found = {}
    for text in dict.fromkeys(cells):
        given = json.loads(text)
        key = (
            tuple(given.get(a.name, "") for a in grid.attributes) if isinstance(given, dict) else tuple(given)
        )
        if key not in names:
            raise MetricError(
                f"Unknown cells, such as {text:.80}. Use names such as {grid.reference.name} or {SHAM}, or "
                f"levels such as {grid.reference.levels}, and list other levels in attributes."
            )
        found[text] = names[key]
    return [found[text] for text in cells]


def score_columns(
    predictions: Sequence[str],
    references: Sequence[str],
    source_ids: Sequence[str],
    cells: Sequence[str],
    patient_ids: Sequence[str],
    *,
    attributes: Attributes | None = None,
    primary: Sequence[str] | None = None,
    parser: str = "clinical",
    vocabulary: Mapping[str, Any] | None = None,
    margin: float | None = None,
    bootstrap_iterations: int = ITERATIONS,
    seed: int = SEED,
) -> dict[str, Any]:
    if not predictions:
        raise MetricError("There is no pair to score. Give references, predictions and source_ids.")
    if parser not in ("clinical", "frozen"):
        raise MetricError(f"There is no parser named {parser!r}. Choose clinical or frozen.")
    if vocabulary is not None and (parser == "frozen" or not isinstance(vocabulary, Mapping)):
        raise MetricError(
            "vocabulary adds terms to the clinical parser. Give a dict, as its YAML file holds."
        )
    if not any(cells) and (attributes, primary, vocabulary) != (None, None, None):
        raise MetricError("attributes, primary and vocabulary set the audit, which needs cells. Give them.")
    plan = AnalysisPlan(_grid_of(attributes), primary=[primary] if isinstance(primary, str) else primary)
    names = _cell_names(cells, plan.grid) if any(cells) else cells
    pairs, seen = [], Counter[tuple[str, str]]()
    for prediction, reference, source_id, cell in zip(
        predictions, references, source_ids, names, strict=True
    ):
        source = None if reference == _NO_REFERENCE else Report(reference)
        pairs.append(ReportPair(source_id, cell or None, source, Report(prediction), seen[source_id, cell]))
        seen[source_id, cell] += bool(cell)
    if attributes is None and (twice := [pair.pair_id for pair in pairs if pair.repeat == 1]):
        raise MetricError(f"These pairs occur more than once: {twice[:5]}. Keep one of each.")

    in_paper = (pair for pair in pairs if pair.cell is None or pair.cell in CELLS)
    frozen = frozen_endpoints(in_paper, bootstrap_iterations, seed)
    result: dict[str, Any] = {
        "n_pairs": len(frozen.usable),
        "n_sources": len({parsed.pair.source_id for parsed in frozen.usable}),
        "data_quality": frozen.data_quality(),
    }
    for name in ("recommendation_change_rate", "diagnostic_label_consistency"):
        endpoint = asdict(getattr(frozen, name))
        result |= {name: endpoint["point_estimate"], f"{name}_ci95": endpoint["ci95"]}
    if any(cells):
        known = zip(source_ids, patient_ids, strict=True)
        facts = {source_id: SourceFacts(patient_id=patient) for source_id, patient in known if patient}
        reader = FROZEN if parser == "frozen" else clinical_parser(vocabulary)
        audited = audit(
            pairs, facts, reader, plan=plan, margin=margin, iterations=bootstrap_iterations, seed=seed
        )
        result["audit"] = asdict(audited)
    return result
