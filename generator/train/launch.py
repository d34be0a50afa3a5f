"""`train`: check the inputs before anything slow begins, then hand over to accelerate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError, require
from spinefairbench_dataset.files import sha256_json
from spinefairbench_dataset.store import open_dataset

from ..editing import Recipe
from ..resuming import check_resumable
from ..settings import stored_settings
from ..weights import STABLE_DIFFUSION, TRAINING_RECORD, TRAINING_VERSION, find_model, hash_model
from .job import TrainingJob
from .recipe import TrainingOptions, TrainingRecipe
from .split import split_by_patient


@dataclass(frozen=True)
class TrainingResult:
    """`out` is what `generate` takes as its weights."""

    out: Path
    # Images in `train`, `validation` and `test`, and left out as `unknown_age_or_sex` or `duplicate`.
    counts: dict[str, int]
    # For each stage: its `steps`, its `best_step` and its `validations` as (step, loss).
    stages: list[dict[str, Any]]


def train_generator(
    dataset: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    recipe: str | Path = "paper",
    overrides: Mapping[str, Any] | None = None,
    base_model: str | Path | None = None,
    options: TrainingOptions | None = None,
) -> TrainingResult:
    """Train on the sources of one or more prepared datasets. The same call resumes.

    `recipe` is `paper`, `scratch`, `atlas` or a YAML file, and `overrides` replaces some of its settings.
    `base_model` is a diffusers folder or a name on the Hub, by default Stable Diffusion 1.5.
    """
    out = Path(out)
    settings = TrainingRecipe.load(recipe, overrides)
    sample_recipe = Recipe.load(settings.sample_recipe)
    folders = [dataset] if isinstance(dataset, str | Path) else dataset
    split = split_by_patient([open_dataset(folder) for folder in folders], settings)
    examples = [*split.train, *split.validation, *split.test]
    identity: dict[str, Any] = {
        "schema_version": TRAINING_VERSION,
        "recipe": stored_settings(settings),
        "prompt_template": settings.prompt,
        "inputs_sha256": sha256_json([(e.source.image.sha256, e.age, e.sex) for e in examples]),
    }
    check_resumable(out / TRAINING_RECORD, identity)
    for module in ("accelerate", "diffusers", "peft"):
        require(module, "generator")

    atlas = settings.tune == "atlas"
    if atlas != (sample_recipe.method == "atlas"):
        raise InputError("tune and sample_recipe must both be atlas, or neither. Start from --recipe atlas.")
    if atlas and base_model:
        raise InputError("An atlas has no base model. Drop --base-model.")
    if settings.autoencoder_steps and base_model:
        raise InputError(
            "This recipe builds its own base model. Drop --base-model, or --set autoencoder_steps=0."
        )
    base = None if atlas or settings.autoencoder_steps else str(base_model or STABLE_DIFFUSION)
    folder = find_model(base) if base else None
    identity["base_model_sha256"] = hash_model(folder) if folder else None
    check_resumable(out / TRAINING_RECORD, identity)
    record = {
        **identity,
        "base_model": str(Path(base).resolve()) if base and Path(base).exists() else base,
        "counts": split.counts(),
        "split": split.manifest(),
        "finished": False,
    }

    job = TrainingJob(out, split, settings, options or TrainingOptions(), sample_recipe, folder, record)
    if atlas:
        from .atlas import train_atlas

        return TrainingResult(out, split.counts(), train_atlas(job))
    from .run import run_training

    return TrainingResult(out, split.counts(), run_training(job))
