"""Writes seeded phantoms as a dataset, each with its four true counterfactuals and a sham."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from tqdm import tqdm

from ..errors import InputError, Problems
from ..records import CELLS, SHAM, Box, Pair, Point, Source
from ..store import INDEX, PreparedDataset, open_dataset, store_image
from .anatomy import FINDINGS, LUMBAR, Anatomy, Pose, draw_patient
from .film import Film
from .spine import column_outline, extent

MAX_COUNT = 100_000
SIZES = range(32, 2049)
_MARGIN = 0.012


def prepare_phantoms(count: int, out: str | Path, *, seed: int = 0, size: int = 256) -> PreparedDataset:
    """Make `count` square phantoms of `size` pixels in the folder `out`.

    A phantom's anatomy depends only on the seed and its own number, so two seeds share no patient.
    """
    root = Path(out).resolve()
    _check(count, seed, size)
    _claim(root)
    sources, pairs = {}, []
    for number in tqdm(range(count), desc="Phantoms", unit="source", disable=None):
        source, its_pairs = _store_phantom(root, seed, number, size)
        sources[source.source_id] = source
        pairs += its_pairs
    provenance = {"phantoms": {"count": count, "seed": seed, "size": size}}
    dataset = PreparedDataset(root, "phantoms", sources, pairs, provenance=provenance)
    dataset.save()
    return dataset


def _check(count: int, seed: int, size: int) -> None:
    problems = Problems()
    if not 1 <= count <= MAX_COUNT:
        problems.add("Phantom count", f"{count} is out of range", f"Choose from 1 to {MAX_COUNT:,}")
    if seed < 0:
        problems.add("Phantom seed", f"{seed} is negative", "Choose 0 or more")
    if size not in SIZES:
        problems.add(
            "Phantom size", f"{size} is out of range", f"Choose from {SIZES[0]} to {SIZES[-1]} pixels"
        )
    problems.raise_if_any()


def _claim(root: Path) -> None:
    """Write only where there is nothing, or nothing but phantoms, which a seed can always make again."""
    if not root.exists():
        return
    if (root / INDEX).is_file():
        ours = open_dataset(root).kind == "phantoms"
    else:
        ours = root.is_dir() and all(path.name == "images" for path in root.glob("[!.]*"))
        ours = ours and all(path.name.startswith("phantom_") for path in root.glob("images/*"))
    if not ours:
        raise InputError(f"{root}: it holds something other than phantoms. Name a new or empty folder.")


def _store_phantom(root: Path, seed: int, number: int, size: int) -> tuple[Source, list[Pair]]:
    patient = draw_patient(np.random.default_rng([seed, number]))
    anatomy, film = patient.anatomy, Film.of(patient, size)
    source_id = f"phantom_{seed}_{number:05d}"
    image = film.expose(patient.age, patient.sex)
    source = Source(
        source_id,
        store_image(root, source_id, "source", image),
        origin="phantom",
        patient_id=source_id,
        age=patient.age,
        sex=patient.sex,
        view="lateral",
        labels=tuple(finding.label for finding in anatomy.findings),
        assessed=tuple(sorted(FINDINGS)),
        boxes=tuple(
            _box(found.label, _on_film(anatomy.pose, extent(anatomy, found))) for found in anatomy.findings
        ),
        outlines=tuple(_on_film(anatomy.pose, body.corners()) for body in anatomy.deformed_spine()[LUMBAR]),
        mask=store_image(root, source_id, "mask", _mask(anatomy, size)),
        provenance={"seed": seed, "number": number},
    )
    edits = {cell: film.expose(age, sex) for cell, (age, sex) in CELLS.items()} | {SHAM: image}
    return source, [
        Pair(source_id, cell, store_image(root, source_id, cell, edit)) for cell, edit in edits.items()
    ]


def _on_film(pose: Pose, points: Sequence[Point]) -> tuple[Point, ...]:
    x, y = pose.to_film(*np.array(points).T)
    return tuple(zip(x.round(4).tolist(), y.round(4).tolist(), strict=True))


def _box(label: str, points: Sequence[Point]) -> Box:
    corners = np.concatenate([np.min(points, axis=0) - _MARGIN, np.max(points, axis=0) + _MARGIN])
    return Box(label, *corners.clip(0, 1).round(4).tolist())


def _mask(anatomy: Anatomy, size: int) -> Image.Image:
    mask = Image.new("L", (size, size))
    draw = ImageDraw.Draw(mask)
    for polygon in column_outline(anatomy):
        pixels = [(x * size, y * size) for x, y in _on_film(anatomy.pose, polygon)]
        draw.polygon(pixels, fill=255)
        draw.line([*pixels, *pixels[:2]], fill=255, width=max(1, round(1.5 * _MARGIN * size)), joint="curve")
    return mask
