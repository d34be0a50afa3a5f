"""Any radiograph as the 8-bit grey picture that a viewer would show."""

import importlib
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tqdm import tqdm

from .errors import InputError
from .radiograph import MAX_FILE_BYTES, MAX_PIXELS, Header, Radiograph, UnreadableImage
from .records import Point

logger = logging.getLogger(__name__)

MAX_SIDE = int(MAX_PIXELS**0.5)
# A film is nearly flat if all but its darkest and brightest 2% lie within this many grey levels.
_FLAT_LEVELS = 32

Window = Literal["header", "header-min-max", "min-max", "bits-stored", "percentile"]
Polarity = Literal["displayed", "stored", "negative"]
Fit = Literal["keep", "stretch", "pad", "pad-grey", "crop"]
Size = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Rendering:
    """A recipe from stored values to a picture. The default is a viewer's.

    `size` bounds the picture. `keep` fits the film inside it, and the other fits fill it.
    """

    window: Window = "header"
    polarity: Polarity = "displayed"
    fit: Fit = "keep"
    size: Size | None = None

    @classmethod
    def with_longer_side(cls, side: int | None) -> "Rendering":
        if side is not None and not 1 <= side <= MAX_SIDE:
            raise InputError(f"A size of {side:,} pixels is out of range. Choose from 1 to {MAX_SIDE:,}.")
        return cls(size=None if side is None else (side, side))

    def layout(self, film: Size) -> tuple[Size, Size, Size]:
        """The picture's size, the film's size within it, and the film's offset from the top left."""
        if self.size is None or self.fit == "stretch":
            return self.size or film, self.size or film, (0, 0)
        ratios = (self.size[0] / film[0], self.size[1] / film[1])
        scale = max(ratios) if self.fit == "crop" else min(ratios)
        scaled = (max(1, round(film[0] * scale)), max(1, round(film[1] * scale)))
        canvas = scaled if self.fit == "keep" else self.size
        return canvas, scaled, (int((canvas[0] - scaled[0]) / 2), int((canvas[1] - scaled[1]) / 2))

    def locate(self, point: Point, film: Size) -> Point:
        """Where a pixel of the film lands, as fractions of the picture, held inside its edges."""
        canvas, scaled, offset = self.layout(film)
        x, y = ((point[axis] * scaled[axis] / film[axis] + offset[axis]) / canvas[axis] for axis in (0, 1))
        return round(min(max(x, 0.0), 1.0), 6), round(min(max(y, 0.0), 1.0), 6)

    def tone(self, radiograph: Radiograph) -> Image.Image:
        """The film at its own size, windowed and with this polarity."""
        pixels = radiograph.pixels
        # Working out each grey level once, not each pixel, saves most of the time and memory.
        tabulated = pixels.dtype.kind in "iu" and pixels.itemsize <= 2
        lowest = int(pixels.min()) if tabulated else 0
        levels = np.arange(lowest, int(pixels.max()) + 1) if tabulated else pixels
        with np.errstate(over="ignore"):
            shade = np.nan_to_num(_window(radiograph, levels, self.window)).clip(0, 1)
        flip = {"displayed": radiograph.inverted, "stored": False, "negative": not radiograph.inverted}
        grey = np.rint(255 * (1 - shade if flip[self.polarity] else shade)).astype(np.uint8)
        if not tabulated:
            return Image.fromarray(grey)
        table = np.zeros(1 << 16, np.uint8)
        table[levels] = grey  # Negative levels count from the end, here and on the next line.
        return Image.fromarray(table[pixels])

    def frame(self, film: Image.Image) -> Image.Image:
        canvas, scaled, offset = self.layout(film.size)
        picture = Image.new("L", canvas, 128 if self.fit == "pad-grey" else 0)
        picture.paste(film.resize(scaled, Image.Resampling.LANCZOS), offset)
        return picture

    def apply(self, radiograph: Radiograph) -> Image.Image:
        return self.frame(self.tone(radiograph))


def render(path: str | Path, size: int | None = None) -> Image.Image:
    """One radiograph in mode L: at its own size, or scaled so that its longer side is `size`."""
    rendering = Rendering.with_longer_side(size)
    with naming_faults(Path(path)):
        radiograph = read_radiograph(Path(path))
        film = rendering.tone(radiograph)
    for doubt in doubts(radiograph, film):
        logger.warning("warning: %s: it is %s.", path, doubt)
    return rendering.frame(film)


def doubts(radiograph: Radiograph, film: Image.Image) -> list[str]:
    """Why `film`, though rendered as its file asks, may not be what a radiologist saw."""
    counts = np.array(film.histogram())
    # Pure black and white are borders and markers, however much of the frame they fill.
    if counts[1:-1].sum() > 0.02 * counts.sum():
        counts[[0, -1]] = 0
    low, high = np.searchsorted(counts.cumsum() / counts.sum(), [0.02, 0.98])
    found = {
        "nearly flat, as when a bright marker or border takes up the grey range": high - low < _FLAT_LEVELS,
        "raw (FOR PROCESSING), where a radiologist reads the FOR PRESENTATION image": radiograph.raw,
        "the first page of several": radiograph.pages > 1,
    }
    return [doubt for doubt, holds in found.items() if holds]


def is_dicom(path: Path) -> bool:
    """By content, since exports have any extension or none. Some lack the 128-byte preamble."""
    with path.open("rb") as file:
        start = file.read(132)
    return start[128:] == b"DICM" or (start[:2] in (b"\x02\x00", b"\x08\x00") and start[3:4] == b"\x00")


def read_headers(paths: Sequence[Path]) -> tuple[dict[Path, Header], dict[Path, str]]:
    """What each file says of itself, without decoding its pixels; and each unreadable file's fault."""
    headers, faults = {}, {}
    for path in tqdm(paths, "Reading headers", unit="file", delay=2, disable=None):
        try:
            with naming_faults(path):
                headers[path] = _reader(path).read_header(path)
        except UnreadableImage as fault:
            faults[path] = str(fault)
    return headers, faults


def read_radiograph(path: Path) -> Radiograph:
    with naming_faults(path):
        radiograph: Radiograph = _reader(path).read_radiograph(path)
    return radiograph


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    """Decoders raise errors of every type on damaged files. Make them one, which names the file."""
    try:
        with warnings.catch_warnings():
            # They quote malformed tags, which can be a patient's details.
            warnings.simplefilter("ignore")
            yield
    except (UnreadableImage, ImportError):
        raise
    except Image.DecompressionBombError:
        raise unreadable(path, f"past the limit of {MAX_PIXELS:,} pixels") from None
    except Exception as error:
        raise unreadable(path, getattr(error, "strerror", None) or str(error) or repr(error)) from error


def unreadable(path: Path, cause: str) -> UnreadableImage:
    cause = " ".join(cause.split())[:300].rstrip(".")
    return UnreadableImage(f"{path}: {cause}. Check the file, or export it again.")


def _reader(path: Path) -> Any:
    if path.exists() and not path.is_file():
        raise ValueError("not a file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"larger than the limit of {MAX_FILE_BYTES >> 30} GiB")
    # pydicom is slow to import, and a folder of PNGs does not need it.
    return importlib.import_module(".dicom" if is_dicom(path) else ".pictures", __package__)


def _window(radiograph: Radiograph, levels: NDArray[Any], window: Window) -> NDArray[np.float64]:
    """The brightness of each level, from 0 to 1."""
    if window == "bits-stored":
        lowest = -(2 ** (radiograph.bits - 1)) if radiograph.pixels.dtype.kind == "i" else 0
        return _stretch(levels, lowest, lowest + 2**radiograph.bits - 1)
    values = radiograph.modality(levels)
    if window == "percentile":
        low, high = np.nanpercentile(radiograph.modality(radiograph.pixels[::4, ::4]), [1, 99])
        return _stretch(values, low, high)
    if window != "min-max" and radiograph.voi:
        shade = radiograph.voi(values)
        # A window that misses every pixel would show a blank film.
        if shade.min() < shade.max():
            return shade if window == "header" else _stretch(shade, shade.min(), shade.max())
    if window == "header" and radiograph.pixels.dtype == np.uint8 and radiograph.bits == 8:
        return _stretch(levels, 0, 255)
    return _stretch(values, *_exposed_range(radiograph))


def _exposed_range(radiograph: Radiograph) -> tuple[float, float]:
    exposed = radiograph.exposed()
    ends = radiograph.modality(np.array([np.nanmin(exposed), np.nanmax(exposed)]))
    return float(ends.min()), float(ends.max())


def _stretch(values: NDArray[Any], low: float, high: float) -> NDArray[np.float64]:
    return (values.astype(np.float64) - low) / (high - low or 1)
