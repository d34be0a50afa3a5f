"""An estimator of age and sex, with its record on real images."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.records import ImageFile
from spinefairbench_dataset.store import PreparedDataset

from ..pairs import as_dataset, check_unchanged, edits_by_source, has_phantoms, load_image
from .estimates import Estimates, Reference
from .estimators import Backbone, Estimator, call_estimator, load_estimator
from .features import FeatureCache
from .heads import FOLDS, Floats, Heads

_BATCH = 16


class Judge:
    """Fitted on a dataset's real sources, never on an edit. One judge can then measure many datasets.

    `estimator` is a backbone, on which heads are cross-fitted by patient, or a trained estimator of your own:
    a function, or its name as `module:function` or `file.py:function`.
    """

    def __init__(
        self, data: str | Path | PreparedDataset, estimator: Backbone | Estimator | str | None = None
    ) -> None:
        dataset = as_dataset(data)
        sources = [
            source for _, source in sorted(dataset.sources.items()) if source.age is not None or source.sex
        ]
        if not sources:
            raise InputError(
                f"{dataset.root}: no source has a known age or sex, so no estimator can be checked on it. "
                "Prepare it with --metadata, or give --reference a dataset that has them."
            )
        estimator = estimator or Backbone()
        description = {
            **_describe(estimator),
            "reference_fingerprint": dataset.fingerprint,
            "checked_on_phantoms": has_phantoms(dataset),
        }
        self._look = load_estimator(estimator) if isinstance(estimator, str) else estimator
        self._seen: dict[str, Floats] = {}
        patients = [source.cluster for source in sources]
        truth = np.array([(source.age, source.sex and source.sex == "female") for source in sources], float)
        features = self._features(dataset, [source.image for source in sources], "Reading sources")
        self._heads = Heads.fit(features, truth, patients) if isinstance(estimator, Backbone) else None
        held_out = self._heads.predict(features, patients) if self._heads else features
        self.reference = Reference(description, [s.source_id for s in sources], patients, truth, held_out)

    def estimate(self, dataset: PreparedDataset) -> Estimates:
        """Of each edit and its source."""
        images = []
        for source_id, edits in edits_by_source(dataset).items():
            source = dataset.sources[source_id]
            images += [(source, "source", source.image), *((source, p.cell, image) for p, image in edits)]
        found: dict[str, dict[str, Floats]] = {}
        if images:
            rows = self._features(dataset, [image for *_, image in images], "Reading edits")
            if self._heads:
                rows = self._heads.predict(rows, [source.cluster for source, *_ in images])
            for (source, role, _), row in zip(images, rows, strict=True):
                found.setdefault(source.source_id, {})[role] = row
        return Estimates(self.reference, found)

    def _features(self, dataset: PreparedDataset, images: Sequence[ImageFile], task: str) -> Floats:
        """Each distinct image is looked at once, and by a backbone once for good."""
        check_unchanged(dataset, images)
        cache = FeatureCache(dataset.root, self._look.key) if isinstance(self._look, Backbone) else None
        for sha256 in {image.sha256 for image in images} - self._seen.keys():
            if cache and (kept := cache.get(sha256)) is not None:
                self._seen[sha256] = kept.astype(float)
        new = list({image.sha256: image for image in images if image.sha256 not in self._seen}.values())
        with tqdm(total=len(new), desc=task, unit="image", disable=None) as progress:
            for start in range(0, len(new), _BATCH):
                batch = new[start : start + _BATCH]
                pictures = [load_image(dataset, image) for image in batch]
                rows = (
                    self._look(pictures)
                    if isinstance(self._look, Backbone)
                    else call_estimator(self._look, pictures)
                )
                for image, row in zip(batch, rows, strict=True):
                    self._seen[image.sha256] = row.astype(float)
                    if cache:
                        cache.put(image.sha256, row.astype(np.float32))
                progress.update(len(batch))
        return np.array([self._seen[image.sha256] for image in images], float)


def _describe(estimator: Backbone | Estimator | str) -> dict[str, Any]:
    if isinstance(estimator, Backbone):
        return {**asdict(estimator), "cross_fitted": True, "folds": FOLDS}
    name = (
        estimator if isinstance(estimator, str) else getattr(estimator, "__name__", type(estimator).__name__)
    )
    return {"name": name, "cross_fitted": False}
