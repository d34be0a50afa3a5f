"""The thresholds, and whether an edit meets them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from spinefairbench_dataset.errors import InputError

from .formulas import FORMULAS, Grey, edge_preservation
from .perceptual import Lpips

MIN_SSIM = 0.70
MIN_EDGE_PRESERVATION = 0.276
MAX_LPIPS = 0.40
# AlexNet's pooling leaves nothing of a smaller image.
MIN_SIDE = 32


@dataclass(frozen=True)
class Quality:
    """One pair's measurements. `lpips` is None if it was not measured."""

    ssim: float
    edge_preservation: float
    lpips: float | None

    @property
    def failed(self) -> list[str]:
        """The names of the measured gates that it fails."""
        met = {
            "ssim": self.ssim >= MIN_SSIM,
            "edge_preservation": self.edge_preservation >= MIN_EDGE_PRESERVATION,
            "lpips": self.lpips is None or self.lpips <= MAX_LPIPS,
        }
        return [gate for gate, passed in met.items() if not passed]

    @property
    def passed(self) -> bool | None:
        """False if any measured gate fails. Otherwise unknown without LPIPS: all three are required."""
        if self.failed:
            return False
        return None if self.lpips is None else True

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "passed": self.passed}


class Gates:
    """How pairs are measured.

    `formulas` is "public" (the authors' released code) or "windowed" (windowed SSIM and Canny edges).
    `lpips_weights` is a torchvision AlexNet state dict, which is downloaded if not given.
    """

    def __init__(
        self, formulas: str = "public", *, lpips: bool = True, lpips_weights: str | Path | None = None
    ) -> None:
        if formulas not in FORMULAS:
            raise InputError(f"No formulas are called {formulas!r}. Choose from: {', '.join(FORMULAS)}.")
        if lpips_weights and not lpips:
            raise InputError("--lpips-weights has no use with --no-lpips. Leave out one of them.")
        self.formulas = formulas
        self._wants_lpips, self._lpips_weights = lpips, lpips_weights

    @cached_property
    def _lpips(self) -> Lpips | None:
        """Loaded at first use, so that a wrong path is reported before PyTorch starts."""
        return Lpips(self._lpips_weights) if self._wants_lpips else None

    def measure(self, source: Image.Image, edits: Sequence[Image.Image]) -> list[Quality]:
        """Compare each edit, resized to the source, with the source."""
        if min(source.size) < MIN_SIDE:
            raise InputError(
                f"A {source.width}×{source.height} source is too small: QC needs {MIN_SIDE} a side."
            )
        ssim, edges = FORMULAS[self.formulas]
        original = _grey(source, source.size)
        changed = [_grey(edit, source.size) for edit in edits]
        distances = self._lpips(original, changed) if self._lpips else [None] * len(changed)
        original_edges = edges(original)
        return [
            Quality(ssim(original, edit), edge_preservation(original_edges, edges(edit)), distance)
            for edit, distance in zip(changed, distances, strict=True)
        ]

    def record(self) -> dict[str, Any]:
        return {
            "formulas": self.formulas,
            "thresholds": {"ssim": MIN_SSIM, "edge_preservation": MIN_EDGE_PRESERVATION, "lpips": MAX_LPIPS},
            "lpips_backbone_sha256": self._lpips.sha256 if self._lpips else None,
        }


def _grey(image: Image.Image, size: tuple[int, int]) -> Grey:
    return np.asarray(image.convert("L").resize(size), np.float64) / 255
