"""Opens whatever `score` takes: a run folder, a submission, a table of pairs, or a study's table."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import parse_json, read_text, strip_fence
from spinefairbench_metric.records import SourceFacts

from ..records import JsonObject
from .mishaps import error_warnings
from .reports import ReportSet, Studied
from .submission import SCHEMA_VERSION, read_submission
from .table import read_pair_table

if TYPE_CHECKING:
    from ..study.file import StudySource
    from ..study.records import Study


def read_document(path: Path) -> JsonObject | None:
    """What a .json file holds, unless that is a table."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return None
    text = strip_fence(read_text(path))
    # A list of rows, or rows one to a line, is a table whatever its file is called.
    if re.match(r'\s*(\[|\{[^\n]*\}[ \r]*\n\s*\{\s*")', text[:1_000_000]):
        return None
    document = parse_json(text, path)
    if not isinstance(document, dict):
        raise InputError(f"{path}: this JSON is neither an object nor a list. Name a submission or a table.")
    return document


def load_reports(
    path: str | Path, study: "StudySource | Study | None" = None, document: JsonObject | None = None
) -> ReportSet:
    """`document` is what `read_document` gave, for a caller that has already looked."""
    if study is None:
        return _load(Path(path), None, document)
    from .outcomes import with_function_values
    from .study import load_study

    return with_function_values(_load(Path(path), load_study(study), document))


def _load(path: Path, study: "Study | None", document: JsonObject | None) -> ReportSet:
    if not path.exists():
        raise InputError(
            f"{path}: no such file or folder. Name a run folder, a submission or a table of pairs."
        )
    if path.is_dir():
        from .run import read_run

        return read_run(path, study=study)
    if path.name in ("run.json", "replies.jsonl") and (path.parent / "plans").is_dir():
        raise InputError(f"{path}: this is one file of a run. Name its folder, {path.parent}.")
    reports = _read_for_study(path, study, document) if study else _read_file(path, document)
    sources = {pair.source_id for pair in reports.pairs}
    facts = {name: _with_id(reports.facts.get(name, SourceFacts()), name) for name in sources}
    return replace(reports, facts=facts, warnings=[*reports.warnings, *error_warnings(reports.pairs)])


def _read_for_study(path: Path, study: "Study", document: JsonObject | None) -> ReportSet:
    """A table with one row a reply. Failing that, whatever is read without a study."""
    from .reply_table import read_reply_table
    from .study_run import fitted

    if document and document.get("schema_version") == SCHEMA_VERSION:
        reports = read_submission(path, document)
    else:
        try:
            return read_reply_table(path, study)
        except InputError as error:
            try:
                reports = _read_file(path, document)
            except InputError:
                raise error from None
    if asks := study.of_kind("ask"):
        raise InputError(f"{path}: the question of {asks[0].name} has not been asked. Ask it with `audit`.")
    return replace(reports, study=Studied(fitted(study, reports)))


def _read_file(path: Path, document: JsonObject | None) -> ReportSet:
    if path.suffix.lower() in (".yaml", ".yml"):
        raise InputError(f"{path}: a study holds no replies. Run it with `audit`, or give it as --study.")
    document = document or read_document(path)
    return read_pair_table(path) if document is None else read_submission(path, document)


def _with_id(facts: SourceFacts, source_id: str) -> SourceFacts:
    """Add what a released id tells. BUU's names the patient, which puts her two views in one cluster."""
    if source_id.startswith("vindr_"):
        return replace(facts, origin="vindr")
    if not source_id.startswith("buu_"):
        return facts
    from spinefairbench_dataset.sources import buu

    name = buu.read_name(source_id.removeprefix("buu_"))
    return SourceFacts(facts.patient_id or name.patient_id, "buu", name.age, name.sex, name.view)
