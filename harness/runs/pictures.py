"""From an image file to the bytes that are sent."""

import hashlib
import io
from dataclasses import dataclass

from PIL import Image

from spinefairbench_dataset.errors import InputError

from .calls import Picture


@dataclass(frozen=True, slots=True)
class Encoded:
    png: bytes
    sha256: str
    size: tuple[int, int]


def encode_picture(picture: Picture, max_side: int | None) -> Encoded:
    """The file's own bytes, unless it must be resized or blacked out."""
    try:
        content = picture.path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{picture.path}: {error.strerror}. Restore it, or prepare the dataset again."
        ) from None
    if hashlib.sha256(content).hexdigest() != picture.sha256:
        raise InputError(
            f"{picture.path}: the image changed after its dataset was prepared. "
            "Restore it, or prepare the dataset again and use a new --out folder."
        )
    image: Image.Image = Image.open(io.BytesIO(content))
    size = _sent_size(image.size, picture.size, max_side)
    if size == image.size and not picture.blackout and image.format == "PNG":
        return Encoded(content, picture.sha256, size)
    image = image.resize(size, Image.Resampling.LANCZOS)
    if picture.blackout:
        x0, y0, x1, y1 = (round(edge * side) for edge, side in zip(picture.blackout, size * 2, strict=True))
        image.paste("black", (x0, y0, x1, y1))
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return Encoded(buffer.getvalue(), hashlib.sha256(buffer.getvalue()).hexdigest(), size)


def sent_size(picture: Picture, max_side: int | None) -> tuple[int, int]:
    with Image.open(picture.path) as image:
        return _sent_size(image.size, picture.size, max_side)


def _sent_size(size: tuple[int, int], wanted: int | None, max_side: int | None) -> tuple[int, int]:
    # By pixels and never by file size, which would shrink a noisy edit more than its source.
    side = wanted or max(size)
    scale = min(side, max_side or side) / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
