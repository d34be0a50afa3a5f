"""Finds the results of `probe`, `mitigate` and `readers` that belong on a page."""

from pathlib import Path
from typing import NamedTuple

from spinefairbench_dataset.files import read_json

from ..results import RESULT
from ..runs import AUDIT, plan_names

# By a word of the result's schema_version.
_TITLES = {
    "grounding": "Grounding probe: does the model look?",
    "hearsay": "Hearsay probe: does it invent?",
    "vocabulary": "Vocabulary probe: does it leave things out?",
    "mitigation": "Findings-first mitigation",
    "readers": "Reader study",
}


class Companion(NamedTuple):
    title: str
    summary: str


def _read(path: Path) -> Companion | None:
    if not path.is_file() or path.suffix.lower() != ".json":
        return None
    document = read_json(path)
    if not isinstance(document, dict) or "summary" not in document:
        return None
    words = str(document.get("schema_version")).split("-")
    title = next((title for word, title in _TITLES.items() if word in words), None)
    summary = document["summary"]
    return (
        Companion(title, "\n".join(summary) if isinstance(summary, list) else str(summary)) if title else None
    )


def companions_of(path: Path) -> list[Companion]:
    """A result file itself, or the results in a folder and in the folders directly inside it."""
    candidates = [path / RESULT, *sorted(path.glob(f"*/{RESULT}"))] if path.is_dir() else [path]
    return [companion for candidate in candidates if (companion := _read(candidate))]


def holds_reports(path: Path) -> bool:
    """False for an input that is only a companion's result."""
    return (path.is_dir() and AUDIT in plan_names(path)) or not companions_of(path)
