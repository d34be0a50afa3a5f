"""Atomic writes, content hashes, and JSON that is read the way people save it."""

import errno
import hashlib
import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import InputError
from .text import check_readable as check_readable
from .text import read_text as read_text
from .text import strip_fence as strip_fence

# The files that make a folder a run or a dataset.
_STORED_NAMES = frozenset({"run.json", "replies.jsonl", "manifest.json", "cases.json", "dataset.json"})
_DEVICE_FOLDERS = (Path("/dev"), Path("/dev/fd"))
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def naming_a_full_disk(path: Path) -> Iterator[None]:
    """A failed write names no file of its own accord."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise OSError(error.errno, os.strerror(error.errno), str(path)) from None


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary name that replaces `path` only if the block finishes."""
    if path.exists() and not path.is_file() and not path.is_dir():
        with naming_a_full_disk(path):
            yield path  # A device or pipe, such as /dev/stdout, must not be replaced.
        return
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file to write.")
    if path.parent in _DEVICE_FOLDERS:
        path = path.resolve()  # Redirected to a file: replace that, and never the system's link to it.
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(6)}.tmp{path.suffix}")
    try:
        with naming_a_full_disk(path):
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def check_output(path: Path, inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any work, an output that is a folder, an input, or part of a run or a dataset."""
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file to write.")
    target = path.resolve()
    is_plan = target.parent.name == "plans"
    stored = is_plan or target.name in _STORED_NAMES
    for source in (Path(given).resolve() for given in inputs if given):
        if target == source or (stored and source in target.parents):
            raise InputError(f"{path}: writing there would destroy your input. Choose another --output.")
    folder = target.parents[1] if is_plan else target.parent
    if stored and any((folder / name).is_file() for name in ("run.json", "dataset.json")):
        raise InputError(f"{path}: writing there would damage the run or dataset. Choose another --output.")


def write_bytes(path: Path, content: bytes) -> None:
    with atomic_path(path) as temporary:
        temporary.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode("utf-8", "backslashreplace"))


def update_bytes(path: Path, content: bytes) -> None:
    """Write a file unless it already holds this."""
    if not path.is_file() or path.read_bytes() != content:
        write_bytes(path, content)


def update_text(path: Path, text: str) -> None:
    update_bytes(path, text.encode("utf-8", "backslashreplace"))


def json_text(value: Any) -> str:
    """Sorted keys, indent 2 and a final newline. NaN is an error: an undefined figure is null."""
    return json.dumps(value, indent=2, sort_keys=True, allow_nan=False) + "\n"


def write_json(path: Path, value: Any) -> None:
    write_text(path, json_text(value))


def write_jsonl(path: Path, rows: Iterable[Any]) -> None:
    with atomic_path(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(row, sort_keys=True, allow_nan=False) + "\n" for row in rows)


def sha256_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sha256_text(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def sha256_json(value: Any) -> str:
    return sha256_text(json.dumps(value, sort_keys=True))


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        place = f"{path}, line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{place}: broken JSON ({error.msg}). Fix it, or export the file again.") from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{path}, line {first_line}: JSON nested some 900 levels deep, or with a number of over "
            "4,300 digits. Export the file again."
        ) from None


def read_json(path: Path) -> Any:
    return parse_json(strip_fence(read_text(path)), path)


def read_versioned(path: Path, schema_version: str) -> dict[str, Any]:
    """Read one of our stored JSON files, refusing any other format or version."""
    document = read_json(path)
    found = document.get("schema_version") if isinstance(document, dict) else None
    if found != schema_version:
        raise InputError(
            f"{path}: its schema_version is {found!r}, not {schema_version!r}. "
            "Check the path, or upgrade SpineFairBench if a later release wrote the file."
        )
    return dict(document)
