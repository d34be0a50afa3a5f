"""A `train` job whose inputs have been checked."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..editing import Recipe
from .recipe import TrainingOptions, TrainingRecipe
from .split import Split


@dataclass(frozen=True)
class TrainingJob:
    out: Path
    split: Split
    recipe: TrainingRecipe
    options: TrainingOptions
    sample_recipe: Recipe
    # None if the recipe builds its own.
    base_model: Path | None
    # The start of `training.json`.
    record: dict[str, Any]
