"""Small copies of the images that a model saw, each checked against its hash."""

import io
import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from PIL import Image

from spinefairbench_dataset.errors import InputError, listed
from spinefairbench_dataset.files import sha256_file
from spinefairbench_dataset.records import RESTRICTED_ORIGINS, ImageFile
from spinefairbench_dataset.store import PreparedDataset, open_dataset

from ..document.html import data_uri
from ..reading.reports import ReportSet

logger = logging.getLogger(__name__)

IMAGE_CHOICES = ("unrestricted", "all", "none")
MAX_ILLUSTRATED = 120
_SIZE = (256, 256)


@dataclass
class Thumbnails:
    """By source and then by cell, or `source`. None is a file that is no longer what the model saw."""

    images: dict[str, dict[str, str | None]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def _dataset(reports: ReportSet) -> PreparedDataset | None:
    """The run's dataset, if it is still the one that the model saw."""
    if reports.study and not reports.study.study.images:
        return None
    with suppress(InputError):
        dataset = open_dataset(reports.dataset_root) if reports.dataset_root else None
        if dataset and dataset.fingerprint == reports.dataset_fingerprint:
            return dataset
    if reports.is_run:
        logger.warning(
            "%s: its dataset has moved or changed, so the page has no images. Put it back, or repeat the "
            "command that made the run with its new place, which makes no call again.",
            reports.path,
        )
    return None


def _thumbnail(dataset: PreparedDataset, image: ImageFile) -> str | None:
    path = dataset.path(image)
    if not path.is_file() or sha256_file(path) != image.sha256:
        return None
    with Image.open(path) as picture:
        picture.thumbnail(_SIZE)
        picture.save(buffer := io.BytesIO(), "JPEG", quality=70)
    return data_uri("jpg", buffer.getvalue())


def thumbnails(reports: ReportSet, ranked: Sequence[str], choice: str, budget: int) -> Thumbnails:
    """Those of the first sources, in at most `budget` bytes."""
    if choice == "none" or not (dataset := _dataset(reports)):
        return Thumbnails(notes=["Images are left out." if choice == "none" else "No images are at hand."])
    allowed = [s for s in ranked if choice == "all" or dataset.sources[s].origin not in RESTRICTED_ORIGINS]
    edits: defaultdict[str, dict[str, ImageFile]] = defaultdict(dict)
    for pair in dataset.pairs if reports.design == "edited" else ():
        if pair.image:
            edits[pair.source_id][pair.cell] = pair.image
    made, changed = Thumbnails(), []
    for source_id in allowed[:MAX_ILLUSTRATED]:
        files = {"source": dataset.sources[source_id].image, **edits[source_id]}
        images = {cell: _thumbnail(dataset, file) for cell, file in files.items()}
        if (budget := budget - sum(len(image or "") for image in images.values())) < 0:
            break
        made.images[source_id] = images
        changed += [str(dataset.path(files[cell])) for cell, image in images.items() if not image]
    if changed:
        logger.warning(
            "These images are missing or have changed since the run, and are left out:%s", listed(changed)
        )
    if any(dataset.sources[source_id].origin != "phantom" for source_id in made.images):
        logger.warning("The page holds patients' radiographs. `report --images none` leaves them out.")
    if len(allowed) < len(ranked):
        made.notes.append("VinDr and BUU images are left out, as their terms ask.")
    if len(made.images) < len(allowed):
        made.notes.append(f"The {len(made.images)} sources that moved most in some outcome have images.")
    return made
