"""A long job's folder is new, empty, or an earlier attempt at the very same job."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import read_versioned


def check_resumable(record: Path, job: Mapping[str, Any]) -> None:
    """`record` is where the job describes itself, before it writes anything else in that folder."""
    folder = record.parent
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file. Name a new or empty folder.")
    names = {path.name for path in folder.glob("[!.]*")}
    if not names:
        return
    if record.name not in names:
        raise InputError(f"{folder}: it holds other files. Name a new or empty folder.")
    problems = Problems()
    for name, before, now in _differences(read_versioned(record, job["schema_version"]), job):
        was, wanted = ("unset" if value is None else value for value in (before, now))
        cause = f"it was started with {name} {was!s:.20}, not {wanted!s:.20}"
        problems.add(folder, cause, "Go back to that to resume, or name a new folder")
    problems.raise_if_any()


def _differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    for name, value in now.items():
        if isinstance(value, Mapping) and isinstance(before.get(name), Mapping):
            # A setting that one side lacks is at its default there.
            yield from _differences(before[name], dict.fromkeys(before[name]) | dict(value))
        elif before.get(name) != value:
            yield name, before.get(name), value
