"""Which images train, which validate, and which are never read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.records import Source
from spinefairbench_dataset.store import PreparedDataset

from .recipe import TrainingRecipe


@dataclass(frozen=True)
class Example:
    """A source whose age and sex are known."""

    source: Source
    path: Path
    age: float
    sex: str

    def image(self) -> Image.Image:
        with Image.open(self.path) as image:
            return image.convert("L")


@dataclass(frozen=True)
class Split:
    train: list[Example]
    validation: list[Example]
    test: list[Example]
    # Counts of images, by the reason for leaving them out.
    left_out: dict[str, int]

    def counts(self) -> dict[str, int]:
        return {name: len(part) for name, part in self.manifest().items()} | self.left_out

    def manifest(self) -> dict[str, dict[str, str]]:
        """The image hash of each source in each part."""
        parts = {"train": self.train, "validation": self.validation, "test": self.test}
        return {
            name: {e.source.source_id: e.source.image.sha256 for e in part} for name, part in parts.items()
        }


def describe_counts(counts: Mapping[str, int]) -> str:
    return (
        "Split by patient: {train:,} images to train, {validation:,} to validate, {test:,} held out. "
        "Left out: {unknown_age_or_sex:,} of unknown age or sex, {duplicate:,} duplicates."
    ).format_map(counts)


def split_by_patient(datasets: Sequence[PreparedDataset], recipe: TrainingRecipe) -> Split:
    """Real sources only: a dataset's edits and true counterfactuals never reach training."""
    examples, left_out = _examples(datasets)
    patients = sorted({example.source.cluster for example in examples})
    order = np.random.default_rng(recipe.seed).permutation(len(patients))
    place = dict(zip(patients, order.tolist(), strict=True))
    validation_end = max(1, round(recipe.validation_share * len(patients)))
    test_end = validation_end + round(recipe.test_share * len(patients))

    def part(start: int, end: int) -> list[Example]:
        return [example for example in examples if start <= place[example.source.cluster] < end]

    split = Split(
        part(test_end, len(patients)), part(0, validation_end), part(validation_end, test_end), left_out
    )
    if len(split.train) < recipe.batch_size:
        raise InputError(
            f"{len(split.train)} images are left to train on, fewer than one batch of {recipe.batch_size} "
            f"({left_out['unknown_age_or_sex']} lack an age or a sex). "
            "Add images or their metadata, or --set a smaller batch_size."
        )
    return split


def _examples(datasets: Sequence[PreparedDataset]) -> tuple[list[Example], dict[str, int]]:
    problems = Problems()
    left_out = {"unknown_age_or_sex": 0, "duplicate": 0}
    examples: dict[str, Example] = {}
    hashes = set()
    for dataset in datasets:
        for source in dataset.sources.values():
            path = dataset.path(source.image)
            if source.age is None or source.sex is None:
                left_out["unknown_age_or_sex"] += 1
            elif source.image.sha256 in hashes:
                # A copy under another name could sit on both sides of the split.
                left_out["duplicate"] += 1
            elif source.source_id in examples:
                problems.add(path, "another dataset has a different image with this id", "Rename one of them")
            elif not path.is_file():
                problems.add(path, "this image is missing", "Prepare the dataset again")
            else:
                hashes.add(source.image.sha256)
                examples[source.source_id] = Example(source, path, source.age, source.sex)
    problems.raise_if_any()
    return [examples[source_id] for source_id in sorted(examples)], left_out
