"""The region that an edit must keep: each source's vertebrae and discs, and Rule 1."""

import io
import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial import ConvexHull, QhullError
from tqdm import tqdm

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.records import Source
from spinefairbench_dataset.store import PreparedDataset

from .segmentations import Points, Segmentation, read_png, read_tsxr

logger = logging.getLogger(__name__)

MIN_VERTEBRAE = 4
NO_MASKS = "none"
_READERS = {".seg.nrrd": ("tsxr", read_tsxr), ".nrrd": ("tsxr", read_tsxr), ".png": ("png", read_png)}


@dataclass(frozen=True)
class Mask:
    """One source's mask. `vertebrae` is None if the mask does not tell them apart."""

    origin: str
    vertebrae: int | None
    # Compressed, because thousands are held at once.
    png: bytes

    def image(self) -> Image.Image:
        """Mode L, at the source's size: 255 over vertebrae and discs, 0 elsewhere."""
        return Image.open(io.BytesIO(self.png)).convert("L")


@dataclass(frozen=True)
class Masks:
    """The sources to edit, with their masks (None if none were wanted), and those that Rule 1 drops."""

    kept: Mapping[str, Mask | None]
    # The number of vertebrae found in each dropped source.
    dropped: Mapping[str, int]

    def image(self, source_id: str) -> Image.Image | None:
        mask = self.kept[source_id]
        return mask.image() if mask else None

    def record(self) -> dict[str, Any]:
        """For a generated dataset's `provenance["masks"]`, where `freeze` finds its first counts."""
        masks = self.kept.values()
        return {
            "sources": len(self.kept) + len(self.dropped),
            "origins": dict(Counter(mask.origin if mask else NO_MASKS for mask in masks)),
            "dropped_by_rule_1": dict(self.dropped),
            "rule_1_unchecked": sum(mask is None or mask.vertebrae is None for mask in masks),
        }


def find_masks(
    dataset: PreparedDataset, masks: str | Path | None = None, source_ids: Iterable[str] | None = None
) -> Masks:
    """The mask of each source, less the sources in which fewer than four vertebrae were found (Rule 1).

    `masks` is a folder of `<source_id>.seg.nrrd` (TSXR) or `<source_id>.png` files, or "none". A source
    with no file there uses the mask or outlines that the dataset holds. One with neither is an error.
    """
    wanted = sorted(dataset.sources if source_ids is None else source_ids)
    if masks == NO_MASKS:
        logger.warning("No masks: nothing holds the vertebrae in place, and Rule 1 is not applied.")
        return Masks(dict.fromkeys(wanted), {})
    files = _mask_files(Path(masks), dataset) if masks else {}
    problems = Problems()
    kept, dropped = {}, {}
    for source_id in tqdm(wanted, desc="Masks", unit="source", disable=None, delay=1):
        try:
            mask = _mask_of(dataset, dataset.sources[source_id], files.get(source_id))
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            problems.add(files.get(source_id, source_id), str(error).rstrip("."), "Make this mask again")
            continue
        if mask is None:
            cure = f"Put {source_id}.seg.nrrd or {source_id}.png in the --masks folder, or pass --masks none"
            problems.add(source_id, "it has no mask", cure)
        elif mask.vertebrae is not None and mask.vertebrae < MIN_VERTEBRAE:
            dropped[source_id] = mask.vertebrae
        else:
            kept[source_id] = mask
    problems.raise_if_any()
    found = Masks(kept, dropped)
    _report(found)
    return found


def fill_column(size: tuple[int, int], vertebrae: Sequence[Points]) -> Image.Image:
    """Paint each vertebra's convex hull, and the disc between each two neighbours."""
    mask = Image.new("1", size)
    draw = ImageDraw.Draw(mask)
    hulls = sorted((hull for hull in map(_hull, vertebrae) if len(hull)), key=lambda hull: hull[:, 1].mean())
    # A vertebra far from the rest has no neighbour: the space between them is not a disc.
    neighbours = [
        (upper, lower)
        for upper, lower in pairwise(hulls)
        if lower[:, 1].min() - upper[:, 1].max() < max(np.ptp(upper[:, 1]), np.ptp(lower[:, 1]))
    ]
    for hull in [*hulls, *(_hull(np.concatenate(pair)) for pair in neighbours)]:
        draw.polygon((hull * size - 0.5).round().ravel().tolist(), fill=1)
    return mask


def _hull(points: Points) -> Points:
    """Empty if the points enclose no area."""
    try:
        return points[ConvexHull(points).vertices]
    except QhullError:
        return points[:0]


def _mask_files(folder: Path, dataset: PreparedDataset) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. Give --masks a folder of mask files, or `none`.")
    names = {path.name.lower(): path for path in folder.iterdir()}
    files = {}
    for source_id in dataset.sources:
        # TSXR can leave a picture of its result beside it, so its own file comes first.
        candidates = (names.get(source_id.lower() + suffix) for suffix in _READERS)
        if path := next(filter(None, candidates), None):
            files[source_id] = path
    if not files:
        example = min(dataset.sources)
        raise InputError(f"{folder}: no file is named for a source. Name each as {example}.seg.nrrd or .png.")
    return files


def _mask_of(dataset: PreparedDataset, source: Source, file: Path | None) -> Mask | None:
    outlines = [np.array(outline) for outline in source.outlines]
    if not (file or source.mask or outlines):
        return None
    with Image.open(dataset.path(source.image)) as image:
        size = image.size
    if file:
        origin, read = _READERS[file.suffix.lower()]
        found = read(file)
    elif source.mask:
        origin, found = "dataset", read_png(dataset.path(source.mask))
    else:
        origin, found = "outlines", Segmentation(size, outlines)
    _check_shape(found.size, size)
    count: int | None
    if found.drawn is None:
        mask, count = fill_column(size, found.vertebrae), len(found.vertebrae)
    else:
        mask, count = found.drawn.resize(size, Image.Resampling.NEAREST), len(outlines) or None
    buffer = io.BytesIO()
    mask.save(buffer, "PNG")
    return Mask(origin, count if mask.getbbox() else 0, buffer.getvalue())


def _check_shape(mask: tuple[int, int], source: tuple[int, int]) -> None:
    if abs(mask[0] * source[1] / (mask[1] * source[0]) - 1) > 0.02:
        raise ValueError(
            f"it is {mask[0]}×{mask[1]}, another shape than the dataset's {source[0]}×{source[1]} source.png"
        )


def _report(masks: Masks) -> None:
    total = len(masks.kept) + len(masks.dropped)
    if masks.dropped:
        named = [f"{source_id} ({count})" for source_id, count in masks.dropped.items()]
        listing = ", ".join(named[:10]) + (", ..." if len(named) > 10 else "")
        summary = (
            f"Rule 1 drops {len(named):,} of {total:,} sources, in which fewer than {MIN_VERTEBRAE} "
            f"vertebrae were found: {listing}."
        )
        if not masks.kept:
            raise InputError(f"{summary} None is left to edit. Check the masks.")
        logger.warning(summary)
    if unchecked := masks.record()["rule_1_unchecked"]:
        logger.warning(f"Rule 1 is not applied to {unchecked:,} masks that do not number their vertebrae.")
