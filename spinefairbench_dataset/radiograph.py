"""A decoded radiograph, what its header says of the patient, and the limits on both."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .records import Sex

MAX_PIXELS = 80_000_000
MAX_FILE_BYTES = 1 << 30

Curve = Callable[[NDArray[Any]], NDArray[np.float64]]


class UnreadableImage(InputError):
    """A file that is not a usable radiograph. Given a folder, `prepare` names it and goes on."""


@dataclass(frozen=True)
class Radiograph:
    """Grey values as they were stored, and how the file asks for them to be shown."""

    pixels: NDArray[Any]
    bits: int
    # Stored values to the modality's own units.
    modality: Curve = lambda values: values.astype(np.float64)
    # Those units to [0, 1], by the file's window or VOI LUT.
    voi: Curve | None = None
    # Low values are to be shown white.
    inverted: bool = False
    # The lowest and highest of the values that fill the frame outside the exposure.
    padding: tuple[float, float] | None = None
    # A detector's values, before the processing that makes them fit to read.
    raw: bool = False
    pages: int = 1

    def exposed(self) -> NDArray[Any]:
        """The pixels that are not padding."""
        if self.padding is None:
            return self.pixels
        exposed = self.pixels[(self.pixels < self.padding[0]) | (self.pixels > self.padding[1])]
        return exposed if exposed.size else self.pixels


@dataclass(frozen=True, slots=True)
class Header:
    """None means unknown. `patient_key` groups films in memory and is never written down."""

    patient_key: str | None = None
    age: float | None = None
    sex: Sex | None = None
    view: str | None = None
    modality: str | None = None
    inverted: bool = False
    burned_in_text: bool = False


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ValueError(f"{width:,} × {height:,} pixels is past the limit of {MAX_PIXELS:,}")


def luminance(colour: NDArray[Any]) -> NDArray[Any]:
    """Rec. 601 grey, as Pillow makes it, at the array's own depth."""
    # Single precision would round the white of 32 bits up, and past the largest value.
    precision = np.float32 if colour.itemsize <= 2 else np.float64
    grey = colour[..., :3] @ np.array([0.299, 0.587, 0.114], precision)
    return grey if colour.dtype.kind == "f" else np.rint(grey).astype(colour.dtype)


def on_black(grey: NDArray[Any], alpha: NDArray[Any]) -> NDArray[Any]:
    if alpha.dtype.kind == "f":
        return grey * alpha
    return np.rint(grey * (alpha / np.iinfo(alpha.dtype).max)).astype(grey.dtype)
