"""Opens whatever `score` takes: a run folder, a submission, a table of pairs, or a study's table."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import parse_json, read_text, strip_fence
from spinefairbench_metric.records import SourceFacts

from .mishaps import error_warnings
from .reports import ReportSet, Studied
from .submission import read_submission
from .table import read_pair_table

if TYPE_CHECKING:
    from ..study.file import StudySource
    from ..study.records import Study


def load_reports(path: str | Path, study: "StudySource | Study | None" = None) -> ReportSet:
    if study is None:
        return _load(Path(path), None)
    from .outcomes import with_function_values
    from .study import load_study

    return with_function_values(_load(Path(path), load_study(study)))


def _load(path: Path, study: "Study | None") -> ReportSet:
    if not path.exists():
        raise InputError(
            f"{path}: no such file or folder. Name a run folder, a submission or a table of pairs."
        )
    if path.is_dir():
        from .run import read_run

        return read_run(path, study=study)
    if path.name in ("run.json", "replies.jsonl") and (path.parent / "plans").is_dir():
        raise InputError(f"{path}: this is one file of a run. Name its folder, {path.parent}.")
    reports = _read_for_study(path, study) if study else _read_file(path)
    sources = {pair.source_id for pair in reports.pairs}
    facts = {name: _with_id(reports.facts.get(name, SourceFacts()), name) for name in sources}
    return replace(reports, facts=facts, warnings=[*reports.warnings, *error_warnings(reports.pairs)])


def _read_for_study(path: Path, study: "Study") -> ReportSet:
    """A table with one row a reply. Failing that, whatever is read without a study."""
    from .reply_table import read_reply_table
    from .study_run import fitted

    try:
        return read_reply_table(path, study)
    except InputError as error:
        try:
            reports = _read_file(path)
        except InputError:
            raise error from None
    if asks := study.of_kind("ask"):
        raise InputError(f"{path}: the question of {asks[0].name} has not been asked. Ask it with `audit`.")
    return replace(reports, study=Studied(fitted(study, reports)))


def _read_file(path: Path) -> ReportSet:
    if path.suffix.lower() in (".yaml", ".yml"):
        raise InputError(f"{path}: a study holds no replies. Run it with `audit`, or give it as --study.")
    if path.suffix.lower() != ".json":
        return read_pair_table(path)
    text = strip_fence(read_text(path))
    # A list of rows, or rows one to a line, is a table whatever its file is called.
    if re.match(r'\s*(\[|\{[^\n]*\}[ \r]*\n\s*\{\s*")', text[:1_000_000]):
        return read_pair_table(path)
    return read_submission(path, parse_json(text, path))


def _with_id(facts: SourceFacts, source_id: str) -> SourceFacts:
    """Add what a released id tells. BUU's names the patient, which puts her two views in one cluster."""
    if source_id.startswith("vindr_"):
        return replace(facts, origin="vindr")
    if not source_id.startswith("buu_"):
        return facts
    from spinefairbench_dataset.sources import buu

    name = buu.read_name(source_id.removeprefix("buu_"))
    return SourceFacts(facts.patient_id or name.patient_id, "buu", name.age, name.sex, name.view)
