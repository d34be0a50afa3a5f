"""Where a probe, the mitigation or a reader study leaves its result, for `report` to find."""

from collections.abc import Collection
from pathlib import Path

from spinefairbench_dataset.errors import InputError

from .runs import plan_names

RESULT = "result.json"


def check_own_folder(folder: Path, plans: Collection[str]) -> None:
    """A folder has one result, so it must hold no plans but those that make it."""
    if others := [name for name in plan_names(folder) if name not in plans]:
        raise InputError(f"{folder}: it holds another run ({', '.join(others)}). Give --out a new folder.")
