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
    # The value that fills the frame outside the exposure.
    padding: int | None = None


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
    return np.rint(colour[..., :3] @ np.array([0.299, 0.587, 0.114], np.float32)).astype(colour.dtype)
