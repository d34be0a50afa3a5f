"""`checkpoint-N` folders. They hold what trains and its optimiser, never the frozen model."""

import pickle
from pathlib import Path
from typing import Any

import torch

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import atomic_path

SCHEMA_VERSION = "spinefairbench-checkpoint-v1"
_STATE = "state.pt"
_KEPT = 2


def _checkpoints(out: Path) -> list[Path]:
    """Oldest first."""
    found = {
        path.parent.name.removeprefix("checkpoint-"): path for path in out.glob(f"checkpoint-*/{_STATE}")
    }
    return [found[step] for step in sorted(filter(str.isdecimal, found), key=int)]


def save_checkpoint(out: Path, step: int, state: dict[str, Any]) -> None:
    with atomic_path(out / f"checkpoint-{step}" / _STATE) as temporary:
        torch.save({"schema_version": SCHEMA_VERSION, **state}, temporary)
    for old in _checkpoints(out)[:-_KEPT]:
        old.unlink()
        if not any(old.parent.iterdir()):
            old.parent.rmdir()


def latest_checkpoint(out: Path) -> dict[str, Any] | None:
    if not (checkpoints := _checkpoints(out)):
        return None
    path = checkpoints[-1]
    try:
        state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
    except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
        raise InputError(
            f"{path}: damaged. Delete its folder to resume from the checkpoint before."
        ) from None
    if state.get("schema_version") != SCHEMA_VERSION:
        raise InputError(
            f"{path}: not in the format {SCHEMA_VERSION}. Resume with the release that wrote it."
        )
    return state
