"""Finds the stored results of `probe`, `mitigate` and `readers` that belong on a page, and opens them."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_json

from ..document import Document
from ..mitigation.records import MitigationResult
from ..probes.grounding.analysis import GroundingResult
from ..probes.hearsay.analysis import HearsayResult
from ..probes.vocabulary.analysis import VocabularyResult
from ..reader_study.records import RESULTS, ReadersResult
from ..records import JsonObject, decode
from ..runs.layout import AUDIT, plan_names
from ..runs.results import RESULT
from ..views.grounding import grounding_document
from ..views.hearsay import hearsay_document
from ..views.mitigation import mitigation_document
from ..views.reader_study import readers_document
from ..views.vocabulary import vocabulary_document

_Record = TypeVar("_Record")


def _shown(
    kind: type[_Record], view: Callable[[_Record], Document], file: Path, stored: JsonObject
) -> Document:
    return view(decode(stored, kind, file, "Repeat the command that wrote it, which makes no new call"))


def _reader_study(file: Path, stored: JsonObject) -> Document:
    return _shown(RESULTS.get(str(stored.get("packet")), ReadersResult), readers_document, file, stored)


_OPENERS: Mapping[str, Callable[[Path, JsonObject], Document]] = {
    GroundingResult.schema_version: partial(_shown, GroundingResult, grounding_document),
    HearsayResult.schema_version: partial(_shown, HearsayResult, hearsay_document),
    VocabularyResult.schema_version: partial(_shown, VocabularyResult, vocabulary_document),
    MitigationResult.schema_version: partial(_shown, MitigationResult, mitigation_document),
    ReadersResult.schema_version: _reader_study,
}


def results_of(path: Path, document: JsonObject | None = None) -> dict[Path, JsonObject]:
    """A file's `document` if it is a result, or the results in a folder and the folders directly in it."""
    inside = [path / RESULT, *sorted(path.glob(f"*/{RESULT}"))] if path.is_dir() else []
    found = {path: document, **{file: read_json(file) for file in inside if file.is_file()}}
    return {
        f: s for f, s in found.items() if isinstance(s, dict) and str(s.get("schema_version")) in _OPENERS
    }


def holds_reports(path: Path, results: Mapping[Path, JsonObject]) -> bool:
    """False for an input that is only a companion's result. `results` are those found at `path`."""
    return (path.is_dir() and AUDIT in plan_names(path)) or not results


def companion(file: Path, stored: JsonObject) -> Document:
    if "dry_run" in stored:
        raise InputError(
            f"{file}: a dry run's result, which has no figures. Run its command without --dry-run."
        )
    return _OPENERS[stored["schema_version"]](file, stored)
