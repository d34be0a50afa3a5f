"""Finding how the authors rendered their sources, which they did not publish.

If ours is padded where theirs was stretched, a model sees a difference that has nothing to do with age.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product, zip_longest
from pathlib import Path
from statistics import fmean
from typing import Any, get_args

from PIL import Image
from tqdm import tqdm

from ..files import sha256_text
from ..radiograph import Header, UnreadableImage
from ..render import Fit, Polarity, Rendering, Window, naming_faults, read_radiograph, render
from ..similarity import ssim, thumbnail

SAMPLE_SIZE = 12
# The authors' own floor: every released edit reached it against its true source.
MIN_AGREEMENT = 0.70
# A pair's flag, and the scope of the pairs without it.
MISALIGNED = "misaligned"
ALIGNED = "aligned"

# Padding with zeros after scaling to [-1, 1] gives grey.
_FITS: tuple[Fit, ...] = ("stretch", "pad", "pad-grey", "crop")
# A tie goes to the first, so each list starts with the likeliest.
CANDIDATES = tuple(Rendering(*choice) for choice in product(get_args(Window), get_args(Polarity), _FITS))
# Films are compared as thumbnails, so they are shrunk to about this before they are framed.
_WORKING_SIDE = 256


@dataclass(frozen=True)
class Candidate:
    """A rendering, and its mean SSIM with the edits of a sample of sources."""

    window: Window
    polarity: Polarity
    fit: Fit
    ssim: float
    n_sources: int


def choose_sample(headers: Mapping[str, Header]) -> list[str]:
    """Source ids in a fixed shuffle, taking turns between the polarities so that both are tested."""
    shuffled = sorted(headers, key=sha256_text)
    kinds = ([name for name in shuffled if headers[name].inverted == kind] for kind in (True, False))
    return [name for turn in zip_longest(*kinds) for name in turn if name][:SAMPLE_SIZE]


def best_rendering(ranking: Sequence[Mapping[str, Any]], edit: Path) -> Rendering:
    """The first of the stored candidates, at the size of a source's edit."""
    with naming_faults(edit), Image.open(edit) as image:
        if not ranking:
            return replace(CANDIDATES[0], size=image.size)
        return Rendering(ranking[0]["window"], ranking[0]["polarity"], ranking[0]["fit"], image.size)


def rank_renderings(sample: Sequence[tuple[Path, Path]]) -> list[Candidate]:
    """Every candidate, best first, from pairs of a film and an edit. Empty if no film can be read."""
    scores = []
    for film, edit in tqdm(sample, "Aligning", unit="source", disable=None):
        try:
            with naming_faults(film):
                scores.append(list(_score_candidates(film, edit)))
        except UnreadableImage:
            continue  # Rendering it will name it.
    candidates = [
        Candidate(rendering.window, rendering.polarity, rendering.fit, round(fmean(column), 4), len(column))
        for rendering, column in zip(CANDIDATES, zip(*scores, strict=True), strict=False)
    ]
    return sorted(candidates, key=lambda candidate: -candidate.ssim)


def _score_candidates(film: Path, edit: Path) -> Iterator[float]:
    radiograph, edited = read_radiograph(film), render(edit)
    target = thumbnail(edited)
    step = max(1, min(radiograph.pixels.shape) // _WORKING_SIDE)
    small = (_WORKING_SIDE, round(_WORKING_SIDE * edited.height / edited.width))
    toned = {}
    for candidate in CANDIDATES:
        tone = (candidate.window, candidate.polarity)
        if tone not in toned:
            toned[tone] = candidate.tone(radiograph).reduce(step)
        yield ssim(thumbnail(replace(candidate, size=small).frame(toned[tone])), target)
