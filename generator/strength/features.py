"""A backbone's features, kept beside the images that they describe, one file an image."""

import logging
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spinefairbench_dataset.files import atomic_path

logger = logging.getLogger(__name__)

# Raise the version when `Backbone` computes anything else from the same weights.
FOLDER = ".cache/features-v1"


class FeatureCache:
    """Keyed by content, so that other weights or other pixels never meet a stale row."""

    def __init__(self, dataset_root: Path, backbone_key: str) -> None:
        self._folder = dataset_root / FOLDER / backbone_key
        self._writable = True

    def get(self, image_sha256: str) -> NDArray[np.float32] | None:
        try:
            return np.asarray(np.load(self._folder / f"{image_sha256}.npy"))
        except (OSError, ValueError, EOFError):
            return None

    def put(self, image_sha256: str, features: NDArray[np.float32]) -> None:
        if not self._writable:
            return
        try:
            with atomic_path(self._folder / f"{image_sha256}.npy") as temporary:
                np.save(temporary, features)
        except OSError as error:
            self._writable = False
            logger.warning(f"The judge's features are not kept, so the next run computes them again: {error}")
