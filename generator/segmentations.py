"""Read where the vertebrae are, from TSXR's NRRD files or the user's PNGs. A bad file raises ValueError."""

import math
import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from spinefairbench_dataset.errors import require

# Rows of (x, y), as fractions of the image's width and height.
Points = NDArray[np.float64]

MAX_VOXELS = 2 << 30
# No spine has more vertebrae, so a PNG with a higher value is a drawing and not a numbering.
MAX_LABEL = 33
# A segment that covers less of the image than this is a stray speck.
_SMALLEST = 2e-4
_VERTEBRA = re.compile(r"vertebrae?[-_ ][CTLS]\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Segmentation:
    """Either each vertebra's outline, or a finished mask `drawn` by the user."""

    size: tuple[int, int]
    vertebrae: Sequence[Points] = ()
    drawn: Image.Image | None = None


def read_tsxr(path: Path) -> Segmentation:
    """TSXR writes 3D Slicer's format: the header names each segment, its layer and its value there."""
    nrrd = require("nrrd", "generator")
    try:
        with path.open("rb") as file:
            header = nrrd.read_header(file)
            if math.prod(map(int, header["sizes"])) > MAX_VOXELS or {"data file", "datafile"} & set(header):
                raise ValueError(f"it must hold its own pixels, and at most {MAX_VOXELS:,} of them")
            voxels = nrrd.read_data(header, file)
    except (nrrd.NRRDError, KeyError, StopIteration, EOFError, zlib.error) as error:
        raise ValueError(f"not a whole NRRD file ({error})") from None
    layered = header.get("kinds", ["domain"])[0] in ("vector", "list")
    layers = voxels if layered else voxels[None]
    # A flat image may keep a third axis of length 1.
    plane = [length for length in layers.shape[1:] if length > 1]
    if len(plane) != 2:
        raise ValueError(f"its shape {voxels.shape} is not that of a radiograph")
    layers = layers.reshape(len(layers), *plane)
    segments = [
        key.removesuffix("_Name")
        for key, name in header.items()
        if re.fullmatch(r"Segment\d+_Name", key) and _VERTEBRA.fullmatch(name)
    ]
    if not segments:
        raise ValueError("it names no vertebra, as TSXR's tsxr-v2-ep1000b2_vertebrae model would")
    places = [
        (int(header.get(f"{key}_Layer", 0)), int(header.get(f"{key}_LabelValue", 1))) for key in segments
    ]
    if not all(0 <= layer < len(layers) for layer, _ in places):
        raise ValueError("its header names a layer that it does not hold")
    return Segmentation((plane[0], plane[1]), _outlines(value == layers[layer].T for layer, value in places))


def read_png(path: Path) -> Segmentation:
    """White on black is a finished mask. Values 1, 2, 3... number the vertebrae."""
    try:
        with Image.open(path) as image:
            values = _values(image)
    except (Image.UnidentifiedImageError, SyntaxError):
        raise ValueError("not a readable PNG") from None
    size = (values.shape[1], values.shape[0])
    labels = np.unique(values[values > 0])
    if len(labels) > 1 and labels[-1] <= MAX_LABEL:
        return Segmentation(size, _outlines(values == label for label in labels))
    # Soft edges are fine, but a picture that is largely grey is not a mask.
    brightest = float(values.max())
    if ((values > 0.1 * brightest) & (values < 0.9 * brightest)).sum() > (values >= 0.9 * brightest).sum():
        raise ValueError(f"it is neither white on black nor vertebrae numbered from 1 to {MAX_LABEL}")
    return Segmentation(size, drawn=Image.fromarray(values > brightest / 2))


def _values(image: Image.Image) -> NDArray[np.integer]:
    """One number a pixel, 0 for the background."""
    if image.mode in ("L", "I", "I;16"):
        return np.asarray(image)
    colours = np.asarray(image.convert("RGBA"))
    grey, opacity = colours[..., :3].max(axis=-1), colours[..., 3]
    if opacity.min() < opacity.max() and image.mode != "P":
        return opacity
    # Labelling tools number the segments by palette index, with 0 in black.
    if image.mode == "P" and not grey[np.asarray(image) == 0].any() and np.asarray(image).max() <= MAX_LABEL:
        return np.asarray(image)
    return grey


def _outlines(segments: Iterable[NDArray[np.bool_]]) -> list[Points]:
    """The border of each segment's largest piece."""
    outlines = []
    for segment in segments:
        if not segment.any():
            continue
        pieces, _ = ndimage.label(segment)
        piece = pieces == np.bincount(pieces[segment]).argmax()
        if piece.mean() >= _SMALLEST:
            rows, columns = np.nonzero(piece & ~ndimage.binary_erosion(piece))
            outlines.append((np.c_[columns, rows] + 0.5) / piece.shape[::-1])
    return outlines
