"""Open a dataset, and get at its images and edited pairs."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import sha256_file
from spinefairbench_dataset.phantoms import read_phantom
from spinefairbench_dataset.records import SHAM, ImageFile, Pair
from spinefairbench_dataset.store import INDEX, PreparedDataset, open_dataset


def as_dataset(data: str | Path | PreparedDataset) -> PreparedDataset:
    if isinstance(data, PreparedDataset):
        return data
    if _is_bundle(Path(data)):
        raise InputError(
            f"{data}: the released bundle holds edits but not their sources. Join it to yours first: "
            f"spinefairbench prepare --artifacts {data} --vindr DIR --buu DIR --out DATA"
        )
    return open_dataset(data)


def has_phantoms(dataset: PreparedDataset) -> bool:
    return any(source.origin == "phantom" for source in dataset.sources.values())


def edits_by_source(dataset: PreparedDataset) -> dict[str, list[tuple[Pair, ImageFile]]]:
    """Each source's pairs that have an image, the sham included."""
    edits = defaultdict(list)
    for pair in dataset.pairs:
        if pair.image:
            edits[pair.source_id].append((pair, pair.image))
    return dict(edits)


def require_edits(dataset: PreparedDataset) -> dict[str, list[tuple[Pair, ImageFile]]]:
    edits = edits_by_source(dataset)
    if not edits:
        raise InputError(
            f"{dataset.root}: it has no edited images. Make them with `spinefairbench generate`."
        )
    return edits


def check_unchanged(dataset: PreparedDataset, images: Iterable[ImageFile]) -> None:
    """A figure is stored under its images' hashes, so it must be measured on those very images."""
    problems = Problems()
    for image in dict.fromkeys(images):
        path = dataset.path(image)
        if not path.is_file():
            problems.add(path, "missing", "Restore it, or make the dataset again")
        elif sha256_file(path) != image.sha256:
            problems.add(path, "changed since the dataset was made", "Restore it, or make the dataset again")
    problems.raise_if_any()


def load_image(dataset: PreparedDataset, image: ImageFile) -> Image.Image:
    with Image.open(dataset.path(image)) as stored:
        return stored.convert("L")


def findings_kept(dataset: PreparedDataset) -> dict[str, bool]:
    """By pair id, whether an edited phantom shows its findings and no others. Real films need a reader."""
    kept = {}
    for pair in dataset.pairs:
        source = dataset.sources[pair.source_id]
        if source.origin == "phantom" and pair.image and pair.cell != SHAM:
            reading = read_phantom(load_image(dataset, pair.image))
            kept[pair.pair_id] = reading is not None and set(reading.labels) == set(source.labels)
    return kept


def _is_bundle(path: Path) -> bool:
    unpacked = any((root / "dataset/qc_metadata.jsonl").is_file() for root in (path, path / "artifacts"))
    return (unpacked and not (path / INDEX).is_file()) or (path.is_file() and path.name.endswith(".tar.gz"))
