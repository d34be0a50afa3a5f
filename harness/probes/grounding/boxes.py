"""A user's table of boxes, laid over a prepared dataset."""

import unicodedata
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from spinefairbench_dataset.errors import Problems
from spinefairbench_dataset.labels import NO_FINDING, find_label
from spinefairbench_dataset.records import Box, Source
from spinefairbench_dataset.render import Rendering
from spinefairbench_dataset.store import PreparedDataset
from spinefairbench_dataset.tables import Columns, Row, read_rows

from ..naming import find_source_id

_EDGES = ("xmin", "ymin", "xmax", "ymax")
_ALIASES = {
    "image": "source_id image_id id file filename file_name image_name",
    "finding": "label lesion_type class class_name",
    "xmin": "x_min x0 left",
    "ymin": "y_min y0 top",
    "xmax": "x_max right",
    "ymax": "y_max bottom",
}
_COLUMNS = Columns(
    required=["image", "finding", *_EDGES],
    aliases={alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()},
)
_LONGEST_FINDING = 80
# Drawing tools let a box run a little off the image. More than this share means the wrong units.
_OVERHANG = 0.05


class _Entry(NamedTuple):
    place: str
    source: Source
    finding: str
    edges: list[float]


def with_boxes(dataset: PreparedDataset, path: Path) -> PreparedDataset:
    """The dataset with the table's boxes. An image in the table lacks the table's other findings."""
    problems = Problems()
    spellings: dict[str, str] = {}
    entries = [
        entry._replace(finding=spellings.setdefault(entry.finding.casefold(), entry.finding))
        for row in read_rows(path, _COLUMNS, problems)
        if (entry := _read(row, dataset, problems))
    ]
    if not entries and not problems:
        problems.add(path, "it has no rows", "Add a row for each box")
    in_fractions = all(edge <= 1 + _OVERHANG for entry in entries for edge in entry.edges)
    labels: defaultdict[str, set[str]] = defaultdict(set)
    boxes: defaultdict[str, list[Box]] = defaultdict(list)
    for entry in entries:
        labels[entry.source.source_id] |= {entry.finding} - {NO_FINDING}
        if entry.edges and (box := _box(entry, dataset, in_fractions, problems)):
            boxes[entry.source.source_id].append(box)
    problems.raise_if_any()

    assessed = set().union(*labels.values())
    sources = dict(dataset.sources)
    for source_id, found in labels.items():
        source = sources[source_id]
        sources[source_id] = replace(
            source,
            labels=tuple(sorted(found.union(source.labels))),
            assessed=tuple(sorted(assessed.union(source.assessed))),
            boxes=(*(box for box in source.boxes if box.label not in found), *boxes[source_id]),
        )
    return replace(dataset, sources=sources)


def _read(row: Row, dataset: PreparedDataset, problems: Problems) -> _Entry | None:
    before = len(problems)
    source_id = find_source_id(row, "image", dataset.sources, problems)
    finding = " ".join(unicodedata.normalize("NFC", row.known("finding") or "").replace('"', "").split())
    if not 0 < len(finding) <= _LONGEST_FINDING:
        cure = f"Name it in up to {_LONGEST_FINDING} characters, or write {NO_FINDING}"
        problems.add(row.place, "its finding is blank or too long", cure)
    edges = [edge for column in _EDGES if (edge := row.number(column, problems)) is not None]
    if 0 < sum(row.known(column) is not None for column in _EDGES) < len(_EDGES):
        problems.add(row.place, "its box lacks an edge", "Give all four, or none")
    if source_id is None or len(problems) > before:
        return None
    return _Entry(row.place, dataset.sources[source_id], find_label(finding) or finding, edges)


def _box(entry: _Entry, dataset: PreparedDataset, in_fractions: bool, problems: Problems) -> Box | None:
    """The box on the prepared image, which may be a resized, padded or cropped copy of the user's file."""
    film = _original_size(dataset, entry.source)
    width, height = film
    scale = film * 2 if in_fractions else (1, 1, 1, 1)
    x0, y0, x1, y1 = (edge * factor for edge, factor in zip(entry.edges, scale, strict=True))
    if x0 >= x1 or y0 >= y1:
        problems.add(entry.place, "its box has no area", "Make xmax exceed xmin, and ymax exceed ymin")
    elif min(x0 / width, y0 / height) < -_OVERHANG or max(x1 / width, y1 / height) > 1 + _OVERHANG:
        cure = "Give pixels of the file that you prepared, or fractions from 0 to 1 throughout"
        problems.add(entry.place, f"its box lies outside the {width} × {height} image", cure)
    provenance = entry.source.provenance
    rendering = Rendering(fit=provenance.get("fit", "keep"), size=provenance.get("size"))
    (left, top), (right, bottom) = (rendering.locate(corner, film) for corner in ((x0, y0), (x1, y1)))
    return Box(entry.finding, left, top, right, bottom) if left < right and top < bottom else None


def _original_size(dataset: PreparedDataset, source: Source) -> tuple[int, int]:
    if size := source.provenance.get("input_size"):
        return size[0], size[1]
    with Image.open(dataset.path(source.image)) as image:
        return image.size
