"""Finding files under the folders that users name, and our own cache."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from .errors import InputError

# Marks a folder as one that `prepare` is filling or has filled.
JOURNAL = ".prepare.jsonl"
_SYSTEM_FOLDERS = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"})


def check_folder(root: Path) -> None:
    if not root.is_dir():
        cause = "this is a file. Name a folder, unpacking it first if it is an archive"
        raise InputError(f"{root}: {cause if root.exists() else 'no such folder. Check the path'}.")


def walk(root: Path) -> Iterator[Path]:
    """Every file below a folder, in order. Links are followed once; hidden files and our output are not."""
    check_folder(root)
    seen = set()
    for folder, children, names in os.walk(root, onerror=_refuse, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen or (JOURNAL in names and Path(folder) != root):
            children.clear()
            continue
        seen.add(real)
        children[:] = sorted(name for name in children if name[0] != "." and name not in _SYSTEM_FOLDERS)
        yield from (Path(folder, name) for name in sorted(names) if name[0] != ".")


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename}: cannot be listed ({error.strerror}). Check its permissions.")


def largest_copies(files: Iterable[Path], prefix: str, wanted: Collection[str]) -> dict[str, Path]:
    """The file for each wanted id, which is `prefix` and its stem. A smaller copy may be a cut download."""
    ids = {name.casefold(): name for name in wanted}
    found: dict[str, Path] = {}
    for file in files:
        name = ids.get(prefix + file.stem.casefold().removeprefix(prefix))
        if (
            name
            and file.is_file()
            and (name not in found or file.stat().st_size > found[name].stat().st_size)
        ):
            found[name] = file
    return found


def file_stamp(path: Path) -> list[int] | None:
    """Changes when a file does, without reading it. None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns]


def cache_folder() -> Path:
    """Where the bundle is downloaded and unpacked."""
    if chosen := os.environ.get("SPINEFAIRBENCH_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spinefairbench"
