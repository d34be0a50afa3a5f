"""Radiographs saved as ordinary pictures: PNG of any depth, JPEG, TIFF, BMP and WebP."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps

from . import tiff
from .radiograph import Header, Radiograph, check_size, luminance, on_black

FORMATS = ("PNG", "JPEG", "JPEG2000", "TIFF", "BMP", "WEBP")
# Pillow keeps only the high bytes of 16-bit PNGs that have several channels. These modes give the low.
_LOW_BYTES = {"RGB;16B": "RGB;16L", "RGBA;16B": "RGBA;16L", "LA;16B": "RGBA"}


def read_header(path: Path) -> Header:
    if tiff.is_deep(path):
        return Header()
    with _open(path):
        return Header()


def read_radiograph(path: Path) -> Radiograph:
    if tiff.is_deep(path):
        return tiff.read_radiograph(path)
    with _open(path) as opened:
        stored_mode = str(opened.tile[0].args) if opened.format == "PNG" else ""
        ImageOps.exif_transpose(opened, in_place=True)
        if stored_mode in _LOW_BYTES:
            return Radiograph(_deep_colour(path, np.asarray(opened), stored_mode), bits=16)
        if opened.mode.startswith(("I", "F")):
            return Radiograph(np.asarray(opened), bits=16)
        pages = tiff.count_pages(path) if opened.format == "TIFF" else 1
        return Radiograph(np.asarray(flatten(opened)), bits=8, pages=pages)


def flatten(image: Image.Image) -> Image.Image:
    """An 8-bit picture as grey. What is transparent is black, as unexposed film is on a screen."""
    if not image.has_transparency_data:
        return image.convert("L")
    black = Image.new("RGBA", image.size, "black")
    return Image.alpha_composite(black, image.convert("RGBA")).convert("L")


@contextmanager
def _open(path: Path) -> Iterator[ImageFile.ImageFile]:
    # Given a name, Pillow maps an uncompressed TIFF into memory, and scrambles one that is to be turned.
    with path.open("rb") as file:
        try:
            image = Image.open(file, formats=FORMATS)
        except Image.UnidentifiedImageError:
            raise ValueError("not a DICOM, PNG, JPEG, TIFF, BMP or WebP image") from None
        check_size(*image.size)
        yield image


def _deep_colour(path: Path, high: NDArray[Any], stored_mode: str) -> NDArray[Any]:
    with _open(path) as again:
        again.tile = [again.tile[0]._replace(args=_LOW_BYTES[stored_mode])]
        ImageOps.exif_transpose(again, in_place=True)
        low = np.asarray(again)
    if stored_mode == "LA;16B":
        low = low[..., [1, 1, 1, 3]]
    channels = high.astype(np.uint16) << 8 | low
    return luminance(channels) if channels.shape[2] == 3 else on_black(luminance(channels), channels[..., 3])
