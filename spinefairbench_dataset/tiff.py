"""TIFF of more than 8 bits a sample, which Pillow reads with too few bits or the wrong way round."""

from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import tifffile
from numpy.typing import NDArray
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from .radiograph import Radiograph, check_size, luminance, on_black

# By the orientation tag: quarter turns anticlockwise, then whether to mirror.
_UPRIGHT = {
    2: (0, True),
    3: (2, False),
    4: (2, True),
    5: (3, True),
    6: (3, False),
    7: (1, True),
    8: (1, False),
}
_MAX_SAMPLES = 4


def is_deep(path: Path) -> bool:
    with path.open("rb") as file:
        if not imagecodecs.tiff_check(file.read(8)):
            return False
    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        check_size(page.imagewidth, page.imagelength)
        return bool(np.max(page.bitspersample) > 8)


def count_pages(path: Path) -> int:
    """Up to 2, and without thumbnails."""
    with tifffile.TiffFile(path) as tiff:
        later = (page.keyframe for page in tiff.pages[1:8])
        return 1 + any(page and not page.is_reduced and not page.is_mask for page in later)


def read_radiograph(path: Path) -> Radiograph:
    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        if page.imagedepth > 1 or page.samplesperpixel > _MAX_SAMPLES:
            raise ValueError("a TIFF of a volume or of many channels, where a radiograph is one picture")
        pixels = _grey(page)
        turns, mirrored = _UPRIGHT.get(page.tags.valueof("Orientation", 1), (0, False))
    pixels = np.rot90(pixels, turns)
    return Radiograph(
        np.fliplr(pixels) if mirrored else pixels,
        bits=16,
        inverted=page.photometric == PHOTOMETRIC.MINISWHITE,
        pages=count_pages(path),
    )


def _grey(page: tifffile.TiffPage) -> NDArray[Any]:
    # Samples lie on the first axis or the last, as they are stored in planes or side by side.
    stored = page.asarray(squeeze=False, maxworkers=1)[:, 0]
    samples = np.moveaxis(stored, 0, -1).reshape(page.imagelength, page.imagewidth, -1)
    if page.photometric == PHOTOMETRIC.RGB:
        grey = luminance(samples)
    elif page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        grey = luminance(page.colormap.T)[samples[..., 0]]
    elif page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE):
        grey = samples[..., 0]
    else:
        raise ValueError("a TIFF of over 8 bits that is neither grey nor RGB")
    return on_black(grey, samples[..., -1]) if EXTRASAMPLE.UNASSALPHA in page.extrasamples else grey
