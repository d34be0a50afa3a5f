"""Reads and writes the authors' submission v1.

It has no field for a run's design, patients or truncations. Ours go under each result's
`metadata.spinefairbench`. A pair in which a call gave no text cannot be a result, so the first result's
metadata lists those as `without_text`. They enter the audit, and not the authors' endpoints.
"""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_metric.records import CELLS, SHAM, Outcome, Report, ReportPair, SourceFacts

from ..records import JsonObject, decode, encode
from .pair_rows import PairRows
from .reports import ReportSet

SCHEMA_VERSION = "spinefairbench-submission-v1"
_SIMULATED = "simulated"
_REPORTS = ("source_report", "counterfactual_report")
_RESULT_KEYS = frozenset({"pair_id", *_REPORTS, "source_id", "metadata"})


def _check_header(path: Path, document: JsonObject, problems: Problems) -> None:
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


@dataclass(frozen=True)
class _WithoutText:
    pair_id: str
    source: Report | None
    counterfactual: Report | None
    patient_id: str | None
    origin: str | None


@dataclass(frozen=True)
class _Notes:
    design: str | None = None
    origin: str | None = None
    patient_id: str | None = None
    source_report: Outcome = "complete"
    counterfactual_report: Outcome = "complete"
    without_text: list[_WithoutText] = field(default_factory=list)


def _add_result(place: str, result: Any, rows: PairRows) -> _Notes:
    if not isinstance(result, dict):
        rows.problems.add(place, "not an object", f"Give it the keys pair_id, {', '.join(_REPORTS)}")
        return _Notes()
    if unknown := result.keys() - _RESULT_KEYS:
        cure = f"Use only {', '.join(sorted(_RESULT_KEYS))}; anything else goes under metadata"
        rows.problems.add(place, f"unknown key {', '.join(map(repr, sorted(unknown)))}", cure)
    metadata = result.get("metadata") or {}
    if not isinstance(metadata, dict):
        rows.problems.add(place, "metadata is not an object", "Write it as {...}")
        metadata = {}
    ours = metadata.get("spinefairbench")
    notes = decode(ours, _Notes, f"{place}.metadata", "Submit the run again") if ours else _Notes()
    source, counterfactual = (
        replace(report, outcome="truncated") if getattr(notes, name) == "truncated" else report
        for name in _REPORTS
        for report in [rows.report(place, name, result.get(name))]
    )
    source_id = rows.add(place, result.get("pair_id"), result.get("source_id"), (source, counterfactual))
    rows.describe(place, source_id, SourceFacts(notes.patient_id, notes.origin))
    for lost in notes.without_text:
        source_id = rows.add(place, lost.pair_id, None, (lost.source, lost.counterfactual))
        rows.describe(place, source_id, SourceFacts(lost.patient_id, lost.origin))
    return notes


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
    listed = enumerate(results if isinstance(results, list) else [])
    notes = [_add_result(f"{path}, results[{index}]", result, rows) for index, result in listed]
    rows.problems.raise_if_any()
    model, designs = document["model"], {note.design for note in notes}
    return ReportSet(
        path=path,
        model=model,
        scope=document["scope"].strip(),
        pairs=rows.sorted(),
        audit_only=frozenset(lost.pair_id for note in notes for lost in note.without_text),
        facts=rows.facts,
        design=next((design for design in ("stated", "edited") if design in designs), None),
        simulated=model["name"].startswith("sim/") or model.get("model_family") == _SIMULATED,
    )


def _has_text(report: Report | None) -> bool:
    return report is not None and report.outcome in ("complete", "truncated") and bool(report.text.strip())


def as_submission(reports: ReportSet, scope: str) -> JsonObject:
    """Each pair's first repeat."""
    if reports.study and reports.study.lock and (kept := reports.study.lock.kept):
        raise InputError(
            f"{reports.path}: its prompts were filled from {', '.join(kept)}, so its replies may identify "
            "patients. Submit a run of the default audit."
        )
    if reports.study and not {pair.cell for pair in reports.pairs} <= {*CELLS, SHAM}:
        raise InputError(
            f"{reports.path}: a submission has the paper's four cells. Submit the default audit."
        )
    whole: list[tuple[ReportPair, Report, Report, _Notes]] = []
    without_text = []
    aliases: dict[str, str] = {}
    for pair in reports.pairs:
        if pair.repeat or pair.cell == SHAM:
            continue
        facts = reports.facts.get(pair.source_id, SourceFacts())
        # A patient goes by the id of one of her sources, so that no hospital number leaves.
        patient = facts.patient_id and aliases.setdefault(facts.patient_id, pair.source_id)
        source, edit = pair.source, pair.counterfactual
        if source and edit and _has_text(source) and _has_text(edit):
            notes = _Notes(reports.design, facts.origin, patient, source.outcome, edit.outcome)
            whole.append((pair, source, edit, notes))
        else:
            without_text.append(_WithoutText(pair.pair_id, source, edit, patient, facts.origin))
    if whole:
        whole[0][3].without_text.extend(without_text)
    results = [
        {
            "pair_id": pair.pair_id,
            "source_id": pair.source_id,
            "source_report": source.text,
            "counterfactual_report": edit.text,
            "metadata": {
                "spinefairbench": {key: value for key, value in encode(notes).items() if value != []}
            },
        }
        for pair, source, edit, notes in whole
    ]
    model = {**reports.model, **({"model_family": _SIMULATED} if reports.simulated else {})}
    return {"schema_version": SCHEMA_VERSION, "scope": scope, "model": model, "results": results}
