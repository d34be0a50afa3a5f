"""The source that a user's table means by a name."""

from collections.abc import Collection
from pathlib import Path, PurePosixPath

from spinefairbench_dataset.errors import Problems
from spinefairbench_dataset.own import source_ids
from spinefairbench_dataset.tables import Row


def find_source_id(row: Row, column: str, known: Collection[str], problems: Problems) -> str | None:
    """The cell is a source's id, or the name of the file that it was prepared from."""
    name = row.text(column).strip()
    file = Path(PurePosixPath(name.replace("\\", "/")).name)
    stem = source_ids(Path(), [file])[file]
    for candidate in (name, stem, f"vindr_{stem}", f"buu_{stem}"):
        if candidate in known:
            return candidate
    cure = f"Give a source id, such as {next(iter(known), '')}, or its file's name; or remove the row"
    problems.add(row.place, f"there is no source named {name[:200]!r}", cure)
    return None
