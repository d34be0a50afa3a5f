"""Reads and writes the authors' submission v1.

It has no field for a run's design, patients or truncations. Ours go under each result's
`metadata.spinefairbench`. Calls that gave no text have no place in it.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_metric.records import SHAM, Report, SourceFacts

from .pair_rows import PairRows
from .reports import ReportSet

SCHEMA_VERSION = "spinefairbench-submission-v1"
_SIMULATED = "simulated"
_REPORTS = ("source_report", "counterfactual_report")
_RESULT_KEYS = frozenset({"pair_id", *_REPORTS, "source_id", "metadata"})


def _check_header(path: Path, document: dict[str, Any], problems: Problems) -> None:
    if (version := document.get("schema_version")) != SCHEMA_VERSION:
        problems.add(path, f"schema_version is {version!r}", f"Set it to {SCHEMA_VERSION!r}")
    if not isinstance(document.get("scope"), str):
        problems.add(path, "it names no scope", 'Add one, such as "scope": "common-core-1000" or "toy"')
    model = document.get("model")
    if not (isinstance(model, dict) and isinstance(model.get("name"), str) and model["name"].strip()):
        problems.add(path, "the model has no name", 'Add "model": {"name": "..."}')
    elif odd := [key for key, value in model.items() if isinstance(value, float | dict | list)]:
        problems.add(path, f"model.{odd[0]} is not text", "Put it in quotes")
    if not (isinstance(document.get("results"), list) and document["results"]):
        problems.add(path, "it has no results", "Make results a list with one object for each pair")


def _our_notes(result: dict[str, Any]) -> dict[str, Any]:
    metadata = result.get("metadata")
    notes = metadata.get("spinefairbench") if isinstance(metadata, dict) else None
    return notes if isinstance(notes, dict) else {}


def _add_result(place: str, result: Any, rows: PairRows) -> None:
    if not isinstance(result, dict):
        rows.problems.add(place, "not an object", f"Give it the keys pair_id, {', '.join(_REPORTS)}")
        return
    if unknown := result.keys() - _RESULT_KEYS:
        cure = f"Use only {', '.join(sorted(_RESULT_KEYS))}; anything else goes under metadata"
        rows.problems.add(place, f"unknown key {', '.join(map(repr, sorted(unknown)))}", cure)
    if not isinstance(result.get("metadata", {}), dict | None):
        rows.problems.add(place, "metadata is not an object", "Write it as {...}")
    notes = _our_notes(result)
    source, counterfactual = (
        replace(report, outcome="truncated") if notes.get(name) == "truncated" else report
        for name in _REPORTS
        for report in [rows.report(place, name, result.get(name))]
    )
    source_id = rows.add(place, result.get("pair_id"), result.get("source_id"), (source, counterfactual))
    patient, origin = (
        value if isinstance(value := notes.get(key), str) else None for key in ("patient_id", "origin")
    )
    rows.describe(place, source_id, SourceFacts(patient, origin))


def read_submission(path: Path, document: Any) -> ReportSet:
    if not isinstance(document, dict):
        raise InputError(
            f"{path}: a submission is a JSON object with schema_version, scope, model and results."
        )
    ours = re.fullmatch(r"spinefairbench-([a-z-]+)-v\d+", str(document.get("schema_version")))
    if ours and ours[1] != "submission" and "results" not in document:
        raise InputError(
            f"{path}: this is a {ours[1]} file, and holds no reports. Give a run, submission or table."
        )
    rows = PairRows(Problems())
    _check_header(path, document, rows.problems)
    results = document.get("results")
    for index, result in enumerate(results if isinstance(results, list) else []):
        _add_result(f"{path}, results[{index}]", result, rows)
    rows.problems.raise_if_any()
    model = document["model"]
    designs = [_our_notes(result).get("design") for result in document["results"]]
    return ReportSet(
        path=path,
        model=model,
        scope=document["scope"].strip(),
        pairs=rows.sorted(),
        facts=rows.facts,
        design=next((design for design in ("stated", "edited") if design in designs), None),
        simulated=model["name"].startswith("sim/") or model.get("model_family") == _SIMULATED,
    )


def _has_text(report: Report | None) -> bool:
    return report is not None and report.outcome in ("complete", "truncated") and bool(report.text.strip())


def as_submission(reports: ReportSet, scope: str) -> dict[str, Any]:
    """Each pair's first repeat, if both of its calls gave text: the format holds nothing else."""
    results = []
    aliases: dict[str, str] = {}
    for pair in reports.pairs:
        both = dict(zip(_REPORTS, (pair.source, pair.counterfactual), strict=True))
        if pair.repeat or pair.cell == SHAM or not all(map(_has_text, both.values())):
            continue
        facts = reports.facts.get(pair.source_id, SourceFacts())
        # A patient goes by the id of one of her sources, so that no hospital number leaves.
        patient = facts.patient_id and aliases.setdefault(facts.patient_id, pair.source_id)
        notes = {"design": reports.design, "origin": facts.origin, "patient_id": patient}
        notes |= {name: report.outcome for name, report in both.items() if report}
        texts = {name: report.text for name, report in both.items() if report}
        ids = {"pair_id": pair.pair_id, "source_id": pair.source_id}
        results.append({**ids, **texts, "metadata": {"spinefairbench": notes}})
    model = {**reports.model, **({"model_family": _SIMULATED} if reports.simulated else {})}
    return {"schema_version": SCHEMA_VERSION, "scope": scope, "model": model, "results": results}
