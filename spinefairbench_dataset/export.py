"""A prepared dataset as rows: the Parquet file and the card that `load_dataset` reads."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

import pyarrow as pa
import yaml
from pyarrow import parquet

from .files import atomic_path, sha256_json, update_bytes, update_text
from .provenance import describe
from .records import ImageFile
from .store import PreparedDataset

CARD = "README.md"
ROWS = "metadata.parquet"
IMAGE_COLUMNS = ("source_image", "counterfactual_image", "mask")
_ROWS_PER_GROUP = 100

_TEXTS = pa.list_(pa.string())
_IMAGE = pa.struct({"bytes": pa.binary(), "path": pa.string()})
_BOX = pa.struct({"label": pa.string(), **dict.fromkeys(("x0", "y0", "x1", "y1"), pa.float64())})
# Each column's Arrow type and meaning. Null is unknown throughout.
COLUMNS: dict[str, tuple[pa.DataType, str]] = {
    "pair_id": (pa.string(), "The source id and the cell, joined by two underscores"),
    "source_id": (pa.string(), "The radiograph that the pair is made from"),
    "cell": (pa.string(), "young_female, young_male, elderly_female or elderly_male; or the sham control"),
    "source_image": (_IMAGE, "The source, as 8-bit grey"),
    "counterfactual_image": (_IMAGE, "The source as the cell would have it; null if there is no edit"),
    "mask": (_IMAGE, "White over the vertebrae and discs"),
    "origin": (pa.string(), "own, phantom, vindr or buu"),
    "patient_id": (pa.string(), "Shared by films of one patient"),
    "age": (pa.float64(), "The source's age in years"),
    "sex": (pa.string(), "The source's sex: female or male"),
    "view": (pa.string(), "The projection, such as AP or lateral"),
    "labels": (_TEXTS, "The findings that the source's labellers found"),
    "assessed": (_TEXTS, "The findings that they looked for. Any other is unknown, not absent"),
    "boxes": (pa.list_(_BOX), "Where the findings are, as fractions of the image's width and height"),
    "outlines": (pa.list_(pa.list_(pa.list_(pa.float64()))), "One polygon a vertebra, in the same fractions"),
    "scopes": (_TEXTS, "The named subsets that hold the pair"),
    "flags": (_TEXTS, "Warnings, such as misaligned"),
    "source_sha256": (pa.string(), "The SHA-256 of the source's PNG file"),
    "counterfactual_sha256": (pa.string(), "The SHA-256 of the counterfactual's PNG file"),
}


def pair_rows(dataset: PreparedDataset) -> Iterator[dict[str, Any]]:
    """One row a pair, with images as paths from the dataset's folder."""
    scopes = defaultdict(list)
    for name in sorted(dataset.scopes):
        for pair_id in dataset.scopes[name]:
            scopes[pair_id].append(name)
    for pair in sorted(dataset.pairs, key=lambda pair: pair.pair_id):
        source = dataset.sources[pair.source_id]
        yield {
            "pair_id": pair.pair_id,
            "source_id": pair.source_id,
            "cell": pair.cell,
            "source_image": source.image.path,
            "counterfactual_image": _path(pair.image),
            "mask": _path(source.mask),
            "origin": source.origin,
            "patient_id": source.patient_id,
            "age": source.age,
            "sex": source.sex,
            "view": source.view,
            "labels": source.labels,
            "assessed": source.assessed,
            "boxes": [asdict(box) for box in source.boxes],
            "outlines": source.outlines,
            "scopes": scopes.get(pair.pair_id, []),
            "flags": pair.flags,
            "source_sha256": source.image.sha256,
            "counterfactual_sha256": pair.image.sha256 if pair.image else None,
        }


def arrow_schema() -> pa.Schema:
    """With the note by which `datasets` knows an image column from a struct."""
    note = {"info": {"features": {name: {"_type": "Image"} for name in IMAGE_COLUMNS}}}
    fields = {name: kind for name, (kind, _) in COLUMNS.items()}
    return pa.schema(fields, metadata={"huggingface": json.dumps(note)})


def arrow_batches(dataset: PreparedDataset, *, embed: bool = False) -> Iterator[pa.RecordBatch]:
    """The rows, with images as absolute paths or, if `embed`, as bytes."""

    def cell(path: str | None) -> dict[str, Any] | None:
        if path is None:
            return None
        file = dataset.root.resolve() / path
        return {"bytes": file.read_bytes(), "path": path} if embed else {"bytes": None, "path": str(file)}

    rows = (row | {name: cell(row[name]) for name in IMAGE_COLUMNS} for row in pair_rows(dataset))
    while batch := list(islice(rows, _ROWS_PER_GROUP)):
        yield pa.RecordBatch.from_pylist(batch, schema=arrow_schema())


def rows_digest(dataset: PreparedDataset, *, embed: bool = False) -> str:
    """Changes when `arrow_batches` would. `datasets` keys its cache on the card, not on the rows."""
    location = None if embed else str(dataset.root.resolve())
    return sha256_json([location, [sha256_json(row) for row in pair_rows(dataset)]])[:16]


def write_rows(dataset: PreparedDataset, *, embed: bool = False) -> None:
    """Make `load_dataset(folder, split="test")` work, wherever the folder goes.

    The rows name the PNG files by relative paths or, with `embed`, hold them, as the Hub prefers.
    Files that are already right are left alone.
    """
    digest = rows_digest(dataset, embed=embed)
    path = dataset.root / (f"data/test-{digest}.parquet" if embed else ROWS)
    files = [path.relative_to(dataset.root).as_posix()]
    if not embed:
        # With images among its files, `datasets` takes the folder for an ImageFolder.
        files.append("images/*/source.png")
        update_bytes(path, _rows_by_name(dataset))
    elif not path.is_file():
        with atomic_path(path) as temporary, parquet.ParquetWriter(temporary, arrow_schema()) as writer:
            for batch in arrow_batches(dataset, embed=True):
                writer.write_batch(batch)
    update_text(dataset.root / CARD, _card(dataset, files, digest))
    for stale in set(dataset.root.glob(f"data/test-{'[0-9a-f]' * len(digest)}.parquet")) - {path}:
        stale.unlink()


def _rows_by_name(dataset: PreparedDataset) -> bytes:
    schema = pa.schema({name: pa.string() if kind == _IMAGE else kind for name, (kind, _) in COLUMNS.items()})
    table = pa.Table.from_pylist(list(pair_rows(dataset)), schema)
    names = [f"{name}_file_name" if name in IMAGE_COLUMNS else name for name in COLUMNS]
    buffer = pa.BufferOutputStream()
    parquet.write_table(table.rename_columns(names), buffer)
    return bytes(buffer.getvalue())


def _path(image: ImageFile | None) -> str | None:
    return image.path if image else None


def _card(dataset: PreparedDataset, files: list[str], digest: str) -> str:
    about = describe(dataset)
    header = {
        "pretty_name": about.name,
        "task_categories": ["image-to-text"],
        "tags": ["medical", "radiology", "fairness", "spinefairbench"],
        "configs": [
            {
                "config_name": "default",
                "description": f"Rows {digest}",
                "data_files": [{"split": "test", "path": files}],
            }
        ],
    }
    columns = (f"| `{name}` | {meaning} |" for name, (_, meaning) in COLUMNS.items())
    sections = [
        f"---\n{yaml.safe_dump(header, sort_keys=False)}---",
        f"# {about.name}",
        about.description,
        '```python\nimport datasets\n\npairs = datasets.load_dataset("path/to/folder", split="test")\n```',
        "\n".join(["| Column | Meaning (null is unknown) |", "|---|---|", *columns]),
        f"## How it was made\n\n{about.collection}",
        f"## Terms and privacy\n\n{about.terms} {about.sensitive}",
        f"## Limits\n\n{about.limitations} {about.biases}",
    ]
    return "\n\n".join(sections) + "\n"
