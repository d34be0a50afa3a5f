"""`generate`: check the inputs before anything slow begins, then edit."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spinefairbench_dataset.errors import InputError, require
from spinefairbench_dataset.files import sha256_json
from spinefairbench_dataset.store import PreparedDataset

from ..prompts import TEMPLATE, own_prompt
from ..resuming import check_resumable
from ..weights import Weights, find_weights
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


def generate(
    dataset: str | Path | PreparedDataset,
    out: str | Path,
    *,
    weights: str | Path,
    base_model: str | Path | None = None,
    recipe: str | Path | Recipe = "paper",
    overrides: Mapping[str, Any] | None = None,
    masks: str | Path | None = None,
    limit: int | None = None,
    options: GenerationOptions | None = None,
) -> PreparedDataset:
    """Edit each source into the four cells and its sham. The same call resumes.

    `weights` is a folder that `train` wrote, a LoRA file, a diffusers model's folder, or `released` for the
    authors' LoRA. `recipe` is `paper`, `strong` or a YAML file, and `overrides` replaces some settings.
    `masks` is a folder or `none`; by default the dataset's own serve. `limit` counts sources.
    """
    from ..masks import find_masks
    from ..pairs import as_dataset, check_unchanged

    dataset, out, settings = as_dataset(dataset), Path(out), Recipe.load(recipe, overrides)
    if limit is not None and limit < 1:
        raise InputError(f"limit {limit}: no source would be edited. Give 1 or more.")
    record: dict[str, Any] = {
        "schema_version": SCHEMA_VERSION,
        "recipe": asdict(settings),
        "prompt_template": TEMPLATE,
    }
    check_resumable(out / RECORD, record)
    for module in ("accelerate", "diffusers", "peft"):
        require(module, "generator")
    found = find_weights(weights, base_model)
    source_ids = sorted(dataset.sources)[:limit]
    check_unchanged(dataset, (dataset.sources[source_id].image for source_id in source_ids))
    regions = find_masks(dataset, masks, source_ids)
    record |= {
        **found.hashes(),
        "recipe_sha256": sha256_json([asdict(settings), TEMPLATE]),
        "sources": len(source_ids),
        "inputs_sha256": _hash_inputs(dataset, regions),
    }

    from .run import run_generation

    job = GenerationJob(dataset, out, regions, found, settings, options or GenerationOptions(), record)
    return run_generation(job)


def _hash_inputs(dataset: PreparedDataset, masks: "Masks") -> str:
    """Each source's pixels, own prompt and mask."""
    inputs = {}
    for source_id, mask in masks.kept.items():
        source = dataset.sources[source_id]
        inputs[source_id] = [
            source.image.sha256,
            own_prompt(source),
            mask and hashlib.sha256(mask.png).hexdigest(),
        ]
    return sha256_json(inputs)
