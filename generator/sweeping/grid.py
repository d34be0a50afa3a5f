"""Try a grid of recipe settings, and measure edit strength against preservation at each."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_versioned, sha256_json, sha256_text, write_json, write_text
from spinefairbench_dataset.store import PreparedDataset

from ..editing import GenerationOptions, Recipe, generate
from ..editing.launch import check_fit
from ..masks import find_masks
from ..pairs import as_dataset, findings_kept, has_phantoms
from ..qc import Gates, check_dataset
from ..settings import stored_settings
from ..strength import Backbone, Estimator, Judge, store_strength
from ..strength.measure import check_estimator, check_independent
from ..weights import find_weights
from .plot import plot_sweep
from .records import MIN_PRESERVED, PAPER_LABEL

logger = logging.getLogger(__name__)

SCHEMA_VERSION = "spinefairbench-sweep-v1"
RESULT, PLOT = "sweep.json", "sweep.png"
MAX_POINTS = 100


def sweep(
    dataset: str | Path | PreparedDataset,
    out: str | Path,
    *,
    weights: str | Path,
    vary: Mapping[str, Sequence[Any]],
    recipe: str | Path = "strong",
    base_model: str | Path | None = None,
    masks: str | Path | None = None,
    limit: int = 32,
    gates: Gates | None = None,
    estimator: Backbone | Estimator | str | None = None,
    options: GenerationOptions | None = None,
) -> dict[str, Any]:
    """Edit `limit` sources with the paper's recipe, and with `recipe` at each combination of `vary`.

    One estimator, fitted on all the dataset's sources, judges every point. `out` receives `sweep.json`,
    `sweep.png`, and each point's pairs and recipe file. The same call resumes, and so does a wider grid.
    """
    dataset, out, gates = as_dataset(dataset), Path(out), gates or Gates()
    recipes = _grid(recipe, vary)
    _check_folder(out)
    found = find_weights(weights, base_model)
    sample = _sample(dataset, found.trained_on, limit)
    # Each of these can refuse its input, and must do so before hours of editing.
    for settings in recipes:
        check_fit(weights, found, settings, list(sample.sources.values()))
    check_independent(estimator, found.atlas.teacher if found.atlas else None)
    find_masks(sample, masks)
    result: dict[str, Any] = {"schema_version": SCHEMA_VERSION, "qc": gates.record(), "points": []}
    judge = Judge(dataset, estimator)
    result["estimator"] = check_estimator(judge.reference)
    if not any(result["estimator"][axis]["readable"] for axis in ("age", "sex")):
        raise InputError(
            f"{dataset.root}: the estimator reads neither age nor sex on these sources, so no recipe can be "
            "judged. `spinefairbench edit-strength` shows its error. Add sources, or try another estimator."
        )
    result["phantoms"] = has_phantoms(sample)
    if not (out / RESULT).exists():
        write_json(out / RESULT, result)
    for number, (settings, label) in enumerate(recipes.items(), 1):
        logger.info(f"Recipe {number} of {len(recipes)}: {label}")
        name = sha256_json(stored_settings(settings))[:8]
        pairs = generate(
            sample,
            out / name,
            weights=weights,
            base_model=base_model,
            recipe=settings,
            masks=masks,
            options=options,
        )
        write_text(out / f"{name}.yaml", yaml.safe_dump(stored_settings(settings), sort_keys=False))
        point = {
            "label": label,
            "recipe": stored_settings(settings),
            "recipe_file": f"{name}.yaml",
            "folder": name,
        }
        result["points"].append(point | _measure(pairs, gates, judge))
    result["best"] = _best(result["points"])
    write_json(out / RESULT, result)
    plot_sweep(result, out / PLOT)
    return result


def _grid(recipe: str | Path, vary: Mapping[str, Sequence[Any]]) -> dict[Recipe, str]:
    """Each distinct recipe and its label, the paper's first. An atlas cannot run that one."""
    count = math.prod(map(len, vary.values()))
    if not 1 <= count <= MAX_POINTS:
        raise InputError(f"The settings to vary make {count:,} combinations. Give from 1 to {MAX_POINTS}.")
    recipes = {} if Recipe.load(recipe).method == "atlas" else {Recipe.load("paper"): PAPER_LABEL}
    for values in product(*vary.values()):
        changed = dict(zip(vary, values, strict=True))
        label = " ".join(f"{name}={value}" for name, value in changed.items()) or Path(recipe).stem
        recipes.setdefault(Recipe.load(recipe, changed), label)
    return recipes


def _check_folder(out: Path) -> None:
    if (out / RESULT).exists():
        read_versioned(out / RESULT, SCHEMA_VERSION)
    elif out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: it holds something other than a sweep. Choose a new or empty --out.")


def _sample(dataset: PreparedDataset, trained_on: frozenset[str], limit: int) -> PreparedDataset:
    """Sources that the generator has not seen come first, since it may edit its training images better."""
    if limit < 1:
        raise InputError(f"limit {limit}: no source would be edited. Give 1 or more.")
    chosen = sorted(
        dataset.sources.values(),
        key=lambda source: (source.image.sha256 in trained_on, sha256_text(source.source_id)),
    )[:limit]
    if seen := sum(source.image.sha256 in trained_on for source in chosen):
        logger.warning(f"The generator trained on {seen:,} of these {len(chosen):,} sources.")
    return replace(dataset, sources={source.source_id: source for source in chosen}, pairs=[])


def _measure(pairs: PreparedDataset, gates: Gates, judge: Judge) -> dict[str, Any]:
    quality = check_dataset(pairs, gates)["edits"]
    strength = store_strength(pairs, judge)
    kept = findings_kept(pairs)
    return {
        "age": strength["age"],
        "sex": strength["sex"],
        "warnings": strength["artefacts"]["warnings"],
        "qc": quality,
        "within_gates": 1 - quality["failed"] / quality["n_pairs"],
        "findings_kept": sum(kept.values()) / len(kept) if kept else None,
    }


def _best(points: Sequence[Mapping[str, Any]]) -> int | None:
    """The index of the point whose weaker axis is nearest to the intended change, of those that preserve."""
    shortfalls = {}
    for index, point in enumerate(points):
        preserved = [share for share in (point["within_gates"], point["findings_kept"]) if share is not None]
        shares = [point[axis]["share"] for axis in ("age", "sex") if point[axis]["share"] is not None]
        if shares and min(preserved) >= MIN_PRESERVED:
            shortfalls[index] = max(abs(1 - share) for share in shares)
    return min(shortfalls, key=shortfalls.__getitem__, default=None)
