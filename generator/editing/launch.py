"""`generate`: check the inputs before anything slow begins, then edit."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spinefairbench_dataset.errors import InputError, require
from spinefairbench_dataset.files import sha256_json
from spinefairbench_dataset.records import Source
from spinefairbench_dataset.store import PreparedDataset

from ..atlas.contents import projection
from ..prompts import Person, describe
from ..resuming import check_resumable
from ..settings import stored_settings
from ..weights import Weights, find_weights
from .job import RECORD, SCHEMA_VERSION, GenerationJob
from .recipe import GenerationOptions, Recipe

if TYPE_CHECKING:
    from ..masks import Masks

_AUTOMATIC = GenerationOptions(batch_size=None, precision=None, compile=None)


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
    authors' LoRA. `recipe` is `paper`, `strong`, `atlas` or a YAML file, and `overrides` replaces settings.
    `masks` is a folder or `none`; by default the dataset's own serve. `limit` counts sources.
    """
    from ..masks import find_masks
    from ..pairs import as_dataset, check_unchanged

    dataset, out, settings = as_dataset(dataset), Path(out), Recipe.load(recipe, overrides)
    if limit is not None and limit < 1:
        raise InputError(f"limit {limit}: no source would be edited. Give 1 or more.")
    record: dict[str, Any] = {"schema_version": SCHEMA_VERSION, "recipe": stored_settings(settings)}
    check_resumable(out / RECORD, record)
    for module in ("accelerate", "diffusers", "peft"):
        require(module, "generator")
    found = find_weights(weights, base_model)
    found = replace(found, template=settings.prompt or found.template)
    source_ids = sorted(dataset.sources)[:limit]
    check_fit(weights, found, settings, [dataset.sources[source_id] for source_id in source_ids])
    check_unchanged(dataset, (dataset.sources[source_id].image for source_id in source_ids))
    regions = find_masks(dataset, masks, source_ids)
    record |= {
        **found.hashes(),
        "prompt_template": found.template,
        "recipe_sha256": sha256_json([stored_settings(settings), found.template]),
        "sources": len(source_ids),
        "inputs_sha256": _hash_inputs(dataset, regions, found),
    }
    if found.atlas:
        record["teacher"] = found.atlas.teacher

    from .run import run_generation

    job = GenerationJob(dataset, out, regions, found, settings, options or _AUTOMATIC, record)
    return run_generation(job)


def check_fit(name: str | Path, weights: Weights, recipe: Recipe, sources: Sequence[Source]) -> None:
    if (recipe.method == "atlas") != (weights.atlas is not None):
        kind, cure = ("an atlas", "atlas") if weights.atlas else ("a diffusion model", "paper or strong")
        raise InputError(f"{name}: this is {kind}, which this recipe cannot use. Give --recipe {cure}.")
    if weights.atlas:
        weights.atlas.check_views(sources)


def _hash_inputs(dataset: PreparedDataset, masks: "Masks", weights: Weights) -> str:
    """Each source's pixels, own prompt and mask, and its projection where that chooses the atlas."""
    inputs = {}
    for source_id, mask in masks.kept.items():
        source = dataset.sources[source_id]
        inputs[source_id] = [
            source.image.sha256,
            describe(Person.of(source), weights.template),
            mask and hashlib.sha256(mask.png).hexdigest(),
            *([projection(source.view)] if weights.atlas else []),
        ]
    return sha256_json(inputs)
