"""A user's Python object, named as `FILE.py:NAME` or `MODULE:NAME`. Loading it runs her code."""

import inspect
import pkgutil
import runpy
import sys
from contextlib import suppress
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_file, sha256_text

from .entries import suggestion


def file_of(reference: str) -> Path | None:
    where = reference.rpartition(":")[0]
    return Path(where) if where.endswith(".py") else None


def located(reference: str, folder: Path) -> str:
    """With its file's path made absolute."""
    file = file_of(reference)
    return f"{(folder / file).resolve()}:{reference.rpartition(':')[2]}" if file else reference


def load_object(reference: str) -> object:
    file, name = file_of(reference), reference.rpartition(":")[2]
    if file and not file.is_file():
        raise InputError(f"{file}: no such file. Check the path.")
    try:
        if not file:
            return pkgutil.resolve_name(reference)
        names = _run(file)
    except Exception as error:
        raise InputError(f"{reference} does not load ({type(error).__name__}: {error}). Mend it.") from error
    if name not in names:
        own = [other for other, value in names.items() if callable(value) and not other.startswith("_")]
        raise InputError(f"{file} has no {name}. {suggestion(name, own, 'Define it')}.")
    return names[name]


def code_sha256(reference: str) -> str:
    """Of its whole file; for a module, which may be a notebook, of the function's own source."""
    if file := file_of(reference):
        return sha256_file(file)
    function = load_object(reference)
    with suppress(OSError, TypeError):
        return sha256_text(inspect.getsource(function) if callable(function) else reference)
    return sha256_text(reference)


def _run(file: Path) -> dict[str, object]:
    # As for a script, the modules beside it can be imported.
    sys.path.insert(0, str(file.parent))
    try:
        return runpy.run_path(str(file))
    finally:
        sys.path.remove(str(file.parent))
