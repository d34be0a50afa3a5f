"""A `generate` job whose inputs have been checked."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spinefairbench_dataset.store import PreparedDataset

from ..weights import Weights
from .recipe import GenerationOptions, Recipe

if TYPE_CHECKING:
    from ..masks import Masks

SCHEMA_VERSION = "spinefairbench-generation-v1"
RECORD = "generation.json"
# On the pairs of a source that the generator has seen, which it may edit better than it would a new one.
TRAINED_ON = "trained_on"


@dataclass(frozen=True)
class GenerationJob:
    dataset: PreparedDataset
    out: Path
    # Of the sources to edit.
    masks: "Masks"
    weights: Weights
    recipe: Recipe
    options: GenerationOptions
    # All that decides the images, for `generation.json`.
    record: dict[str, Any]
