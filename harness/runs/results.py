"""Where a probe, the mitigation or a reader study leaves its result, for `report` to find."""

from collections.abc import Collection
from pathlib import Path

from spinefairbench_dataset.errors import InputError

from .layout import AUDIT, plan_names

RESULT = "result.json"


def check_own_folder(folder: Path, plans: Collection[str]) -> None:
    """A folder has one result, so it must hold no plans but those that make it."""
    held = plan_names(folder)
    # An audit leaves no result, so one that was run here later must not keep these plans from resuming.
    allowed = {*plans, AUDIT} if set(held) & set(plans) else plans
    if others := [name for name in held if name not in allowed]:
        raise InputError(f"{folder}: it holds another run ({', '.join(others)}). Give --out a new folder.")
