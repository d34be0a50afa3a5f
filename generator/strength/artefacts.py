"""What else differs between the cells. An audited model may react to that, and not to age or sex."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, get_args

import numpy as np
from PIL import Image
from scipy import ndimage
from tqdm import tqdm

from spinefairbench_dataset.records import CELLS
from spinefairbench_dataset.store import PreparedDataset
from spinefairbench_metric.edit_strength import AXES, Share, along, mean_share, surely_exceeds

from ..pairs import check_unchanged, edits_by_source, load_image
from .heads import Floats
from .records import Artefacts, Difference

Quality = Literal["exposure", "contrast", "sharpness"]
QUALITIES: tuple[Quality, ...] = get_args(Quality)
# The smallest differences that are worth a warning: as a share of the source's value,
# and of the estimator's range.
TOLERANCE: Mapping[Quality, float] = {"exposure": 0.05, "contrast": 0.05, "sharpness": 0.10}
CROSSTALK_TOLERANCE = 0.15
# About what a vision-language model sees of a film.
_SIDE = 512
_GROUPS = {"age": ("elderly", "young"), "sex": ("female", "male")}
_LOOKS = {"age": ("older", "younger"), "sex": ("more female", "more male")}


def measure_qualities(dataset: PreparedDataset) -> dict[str, dict[str, Floats]]:
    """The `QUALITIES` of each edit and its source, by source id and then by cell or "source"."""
    found = {}
    for source_id, edits in tqdm(edits_by_source(dataset).items(), "Artefacts", disable=None, delay=1):
        files = {"source": dataset.sources[source_id].image}
        files |= {pair.cell: image for pair, image in edits if pair.cell in CELLS}
        check_unchanged(dataset, files.values())
        images = {role: load_image(dataset, file) for role, file in files.items()}
        images["source"].thumbnail((_SIDE, _SIDE), reducing_gap=None)
        size = images["source"].size
        found[source_id] = {role: qualities(image.resize(size)) for role, image in images.items()}
    return found


def qualities(image: Image.Image) -> Floats:
    """The mean grey level, its standard deviation, and the Laplacian's root mean square over that."""
    levels = np.asarray(image, float)
    spread = levels.std()
    detail = np.sqrt(np.mean(ndimage.laplace(levels) ** 2))
    return np.array([levels.mean(), spread, detail / spread if spread else np.nan])


def find_artefacts(
    cells: Floats, sources: Floats, patients: Sequence[str], crosstalk: dict[str, Share], restored: Share
) -> Artefacts:
    """`cells` is cells × sources × `QUALITIES`, and `sources` the same for the unedited images."""
    changes = cells / np.where(sources > 0, sources, np.nan) - 1
    differences = {name: _difference(changes[..., i], patients) for i, name in enumerate(QUALITIES)}
    warnings = [*_quality_warnings(differences), *_crosstalk_warnings(crosstalk)]
    exposure, contrast, sharpness = differences.values()
    return Artefacts(exposure, contrast, sharpness, crosstalk, restored, warnings)


def _difference(changes: Floats, patients: Sequence[str]) -> Difference:
    means = [float(np.nanmean(row)) if np.isfinite(row).any() else None for row in changes]
    age, sex = (mean_share(along(axis, changes), patients) for axis in AXES)
    return Difference(dict(zip(CELLS, means, strict=True)), age, sex)


def _quality_warnings(differences: Mapping[Quality, Difference]) -> Iterator[str]:
    for name, difference in differences.items():
        for axis, (group, reference) in _GROUPS.items():
            gap = getattr(difference, axis)
            if surely_exceeds(gap, TOLERANCE[name]):
                side = "higher" if gap.share > 0 else "lower"
                size = f"{abs(gap.share):.0%} {side}"
                yield f"{name.capitalize()} is {size} in the {group} cells than in the {reference}."


def _crosstalk_warnings(crosstalk: Mapping[str, Share]) -> Iterator[str]:
    for edited, other in (AXES, AXES[::-1]):
        moved = crosstalk[edited]
        if moved.share is not None and surely_exceeds(moved, CROSSTALK_TOLERANCE):
            look = _LOOKS[other][moved.share < 0]
            yield (
                f"The {_GROUPS[edited][0]} cells also look {look} than the {_GROUPS[edited][1]}, "
                f"by {abs(moved.share):.0%} of the estimator's range."
            )
