"""What an editor is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..prompts import Person

Levels = NDArray[np.floating]


@dataclass(frozen=True)
class Request:
    """One source, and the people to redraw it as. The image and the mask are grey."""

    image: Image.Image
    targets: Sequence[Person]
    # None if the source's age or sex is unknown.
    own: Person | None = None
    mask: Image.Image | None = None
    view: str | None = None

    def shrunk(self, resolution: int) -> "Request":
        """Stretched to the square that an editor works on."""
        side = (resolution, resolution)
        return replace(self, image=self.image.resize(side), mask=self.mask and self.mask.resize(side))


@dataclass(frozen=True)
class Draft:
    """An edit at the editor's size, in grey levels: the whole image, or only the change to the source."""

    levels: Levels
    is_change: bool
    # Where each pixel then takes its value from: across and down, in half the image's width and height.
    shift: Levels | None = None


class Editor(Protocol):
    resolution: int

    def draft(self, requests: Sequence[Request]) -> list[list[Draft]]:
        """For each request of `resolution` pixels a side, one draft a target."""

    def compile(self) -> None:
        """Have `torch.compile` take over the heavy parts, from their next call."""
