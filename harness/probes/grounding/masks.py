"""Where to paint a finding's mask, and an equal mask on other anatomy."""

from collections.abc import Sequence
from math import ceil, floor

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.records import Box, Source
from spinefairbench_dataset.store import PreparedDataset

from .records import Rectangle

# Masks are laid out on an image whose longer side has this many pixels, whatever size is sent.
GRID = 224
# The paper's 50 pixels would hide two or three vertebrae.
MIN_SIDE = 16
# A control must cover at least this share of the most anatomy that any control could.
_ENOUGH_ANATOMY = 0.8
# How far the spine may stray to either side of its findings, as a share of the width.
_SWAY = 0.05

_Pixels = tuple[int, int, int, int]


def anatomy_of(dataset: PreparedDataset, source: Source) -> NDArray[np.float64]:
    """How much each pixel of the grid shows the spine: by its mask, else its outlines, else brightness."""
    path = dataset.path(source.mask or source.image)
    try:
        with Image.open(path) as stored:
            width, height = (max(1, round(side * GRID / max(stored.size))) for side in stored.size)
            image = stored.convert("L").resize((width, height), Image.Resampling.BOX)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error}). Prepare the dataset again.") from None
    if source.mask:
        return np.asarray(image, dtype=np.float64)
    if source.outlines:
        drawn = Image.new("L", (width, height))
        for outline in source.outlines:
            ImageDraw.Draw(drawn).polygon([(x * width, y * height) for x, y in outline], fill=255)
        return np.asarray(drawn, dtype=np.float64)
    # The spine runs down the film, so it is what is bright above and below the findings.
    left, right = min(box.x0 for box in source.boxes), max(box.x1 for box in source.boxes)
    columns = (np.arange(width) + 0.5) / width
    return np.asarray(image, dtype=np.float64) * ((columns > left - _SWAY) & (columns < right + _SWAY))


def place_masks(
    anatomy: NDArray[np.float64], boxes: Sequence[Box], finding: str
) -> tuple[Rectangle, Rectangle] | None:
    """The target and the irrelevant mask, or None if no control fits on anatomy beside the target.

    The target encloses every box of the finding, as one left in view would make Yes still right.
    """
    height, width = anatomy.shape
    target = _enclosing([box for box in boxes if box.label == finding], width, height)
    others = [_enclosing([box], width, height) for box in boxes if box.label != finding]
    control = _control(anatomy, target, others)
    if control is None:
        return None
    return _fractions(target, width, height), _fractions(control, width, height)


def _fractions(pixels: _Pixels, width: int, height: int) -> Rectangle:
    x0, y0, x1, y1 = pixels
    return x0 / width, y0 / height, x1 / width, y1 / height


def _span(low: float, high: float, side: int) -> tuple[int, int]:
    start, end = floor(low * side), ceil(high * side)
    length = min(side, max(end - start, MIN_SIDE))
    start = min(max((start + end - length) // 2, 0), side - length)
    return start, start + length


def _enclosing(boxes: Sequence[Box], width: int, height: int) -> _Pixels:
    x0, x1 = _span(min(box.x0 for box in boxes), max(box.x1 for box in boxes), width)
    y0, y1 = _span(min(box.y0 for box in boxes), max(box.y1 for box in boxes), height)
    return x0, y0, x1, y1


def _control(anatomy: NDArray[np.float64], target: _Pixels, others: Sequence[_Pixels]) -> _Pixels | None:
    """The farthest place that covers enough anatomy and none of the target; clear of `others` if any is."""
    width, height = target[2] - target[0], target[3] - target[1]
    # A summed-area table gives the anatomy under the control for every top-left corner at once.
    sums = np.pad(anatomy.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    covered = (
        sums[height:, width:] - sums[:-height, width:] - sums[height:, :-width] + sums[:-height, :-width]
    )
    top, left = np.indices(covered.shape)

    def clear_of(box: _Pixels) -> NDArray[np.bool_]:
        x0, y0, x1, y1 = box
        return (left >= x1) | (left + width <= x0) | (top >= y1) | (top + height <= y0)

    covered *= clear_of(target)
    if not covered.any():
        return None
    allowed = covered >= _ENOUGH_ANATOMY * covered.max()
    preferred = np.all([allowed, *map(clear_of, others)], axis=0)
    distance = np.hypot(left - target[0], top - target[1])
    best = np.argmax(distance * (preferred if preferred.any() else allowed))
    x, y = int(left.flat[best]), int(top.flat[best])
    return x, y, x + width, y + height
