"""Finds the results of `probe`, `mitigate` and `readers` that belong on a page, and puts them in prose."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_json

from ..document import Column, Document, Headline, Paragraph, blocks
from ..mitigation.summary import LEGEND, conclusion
from ..probes.results import model_label
from ..runs.layout import AUDIT, plan_names
from ..runs.results import RESULT
from . import companion_tables as tables
from .exhibits import Table

UNFINISHED = "Unfinished, so these figures may change."
Json = Mapping[str, Any]

# By a word of the result's schema_version: its title, the question that it answers, and its tables.
_KINDS: dict[str, tuple[str, str, Callable[[Json, str], Iterable[Table]]]] = {
    "grounding": ("Grounding probe", "Does the model look?", tables.grounding),
    "hearsay": ("Hearsay probe", "Does it invent?", tables.hearsay),
    "vocabulary": ("Vocabulary probe", "Does it leave things out?", tables.vocabulary),
    "mitigation": ("Findings-first mitigation", "Where does the shift lie?", tables.mitigation),
    "readers": ("Reader study", "What do readers see?", lambda result, subject: ()),
}
_FLAG = re.compile(r" --[a-z]")
_FLAG_IN_BRACKETS = re.compile(r" \((\w+ )?--[a-z-]+\)")


def _kind(document: Any) -> str | None:
    if not isinstance(document, dict) or "summary" not in document:
        return None
    words = str(document.get("schema_version")).split("-")
    return next((kind for kind in _KINDS if kind in words), None)


def results_of(path: Path) -> dict[Path, Json]:
    """A result file itself, or the results in a folder and in the folders directly inside it."""
    candidates = [path / RESULT, *sorted(path.glob(f"*/{RESULT}"))] if path.is_dir() else [path]
    documents = {f: read_json(f) for f in candidates if f.is_file() and f.suffix.lower() == ".json"}
    return {file: document for file, document in documents.items() if _kind(document)}


def holds_reports(path: Path, results: Mapping[Path, Json]) -> bool:
    """False for an input that is only a companion's result. `results` are those found at `path`."""
    return (path.is_dir() and AUDIT in plan_names(path)) or not results


def prose_of(summary: str | Sequence[str]) -> list[str]:
    """A terminal's summary, less its tables (which are indented) and its hints at flags."""
    lines = summary.partition(UNFINISHED)[0].splitlines() if isinstance(summary, str) else summary
    sentences = (re.split(r"(?<=\.) ", _FLAG_IN_BRACKETS.sub("", line)) for line in lines if line[:1] != " ")
    return [text for line in sentences if (text := " ".join(s for s in line if not _FLAG.search(s)))]


def companion(file: Path, result: Json) -> Document:
    kind = str(_kind(result))
    title, question, tabulate = _KINDS[kind]
    try:
        model = result.get("model") and model_label(result["model"], result["simulated"])
        subject = (model or "these reports") + (" on synthetic phantoms" if result.get("phantoms") else "")
        exhibits = [table for table in tabulate(result, subject) if table.rows]
        sentence, *prose = prose_of(result["summary"])
        if kind == "mitigation":
            sentence, lines = conclusion(result), [sentence, *[LEGEND] * bool(exhibits), *prose]
            prose = [line for line in [*lines, *result["warnings"]] if line != sentence]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"{file}: a dry run's result, or a damaged one. Run its command again.") from None
    if result.get("finished") is False:
        sentence += f" {UNFINISHED}"
    title += f" of {model}" if model else ""
    shown = [
        blocks.Table(t.name, t.caption, list(map(Column, t.header, t.formats)), t.rows) for t in exhibits
    ]
    return Document(title, [Headline(sentence, question), *map(Paragraph, prose), *shown])
