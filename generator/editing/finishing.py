"""From an editor's draft to an image of the source's size. This is the CPU's share of an edit."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image

from ..warping import warp
from .recipe import Recipe
from .requests import Draft, Editor, Levels, Request

# Clipping to the grey scale undoes a little of each correction.
_EXPOSURE_ROUNDS = 3
# Exposure is read from about this many rows and columns.
_SAMPLED_SIDE = 256


def edit(editor: Editor, request: Request, recipe: Recipe) -> list[Image.Image]:
    """One grey image a target, with every step on this thread."""
    return finish(editor.draft([request.shrunk(editor.resolution)])[0], request, recipe)


def finish(drafts: Sequence[Draft], request: Request, recipe: Recipe) -> list[Image.Image]:
    size, source = request.image.size, np.asarray(request.image, np.float32)
    # The mask holds the pixels as it did the latent.
    free = (
        1 - recipe.mask_blend * (np.asarray(request.mask.resize(size), np.float32) / 255)
        if request.mask
        else None
    )
    images = []
    for draft in drafts:
        levels = _resized(draft.levels, size)
        if draft.is_change:
            levels = source + (levels if free is None else levels * free)
        if draft.shift is not None:
            shift = np.stack([_resized(part, size) for part in draft.shift])
            levels = warp(torch.from_numpy(levels)[None, None], torch.from_numpy(shift)[None], "bicubic")[
                0, 0
            ].numpy()
            levels = levels if free is None else source + (levels - source) * free
        if recipe.hold_exposure:
            levels = _with_exposure_of(source, levels, np.ones_like(source) if free is None else free)
        images.append(Image.fromarray(levels.round().clip(0, 255).astype(np.uint8)))
    return images


def _resized(levels: Levels, size: tuple[int, int]) -> Levels:
    return np.asarray(Image.fromarray(levels).resize(size))


def _with_exposure_of(source: Levels, levels: Levels, free: Levels) -> Levels:
    """Where the mask leaves the edit free, give it the source's mean grey level and standard deviation."""
    sample = tuple(slice(None, None, max(1, side // _SAMPLED_SIDE)) for side in source.shape)
    weights = free[sample]
    if not weights.any():
        return levels

    def moments(values: Levels) -> tuple[float, float]:
        mean = float(np.average(values, weights=weights))
        return mean, float(np.sqrt(np.average((values - mean) ** 2, weights=weights)))

    (mean, spread), gain, offset = moments(source[sample]), 1.0, 0.0
    for _ in range(_EXPOSURE_ROUNDS):
        mean_now, spread_now = moments((gain * levels[sample] + offset).clip(0, 255))
        scale = spread / spread_now if spread_now else 1
        gain, offset = gain * scale, (offset - mean_now) * scale + mean
    return levels + free * ((gain - 1) * levels + offset)
