"""Writes `croissant.json` for a prepared dataset, and the table of pairs that it points at."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from spinefairbench_dataset.export import COLUMNS, IMAGE_COLUMNS, pair_rows
from spinefairbench_dataset.files import read_json, sha256_text, update_text
from spinefairbench_dataset.provenance import describe
from spinefairbench_dataset.store import INDEX, PreparedDataset

CROISSANT = "croissant.json"
RELEASED_BENCHMARK = Path(__file__).parent / "data" / "released-benchmark.json"

_PAIRS = "data/pairs.jsonl"
_LISTS = ("labels", "assessed", "scopes", "flags")
# Croissant has no type for these, so they are JSON text.
_NESTED = ("boxes", "outlines")


def write_croissant(dataset: PreparedDataset) -> Path:
    """Describe a dataset in its own folder, by relative paths. An unchanged dataset is left untouched."""
    rows = (row | {name: json.dumps(row[name]) for name in _NESTED} for row in pair_rows(dataset))
    table = "".join(json.dumps(row) + "\n" for row in rows)
    update_text(dataset.root / _PAIRS, table)
    document = {
        **_core(dataset),
        "distribution": _files(sha256_text(table)),
        "recordSet": [_pairs(), _images()],
    }
    document |= _kept_fields(dataset.root / CROISSANT, document["version"])
    update_text(dataset.root / CROISSANT, json.dumps(document, indent=2) + "\n")
    return dataset.root / CROISSANT


def _core(dataset: PreparedDataset) -> dict[str, Any]:
    about, released = describe(dataset), read_json(RELEASED_BENCHMARK)
    saved = datetime.fromtimestamp((dataset.root / INDEX).stat().st_mtime, UTC)
    return {
        **{key: released[key] for key in ("@context", "@type", "conformsTo", "keywords")},
        "name": about.name,
        "description": about.description,
        # A local folder has no address and no known author. Its content names it.
        "url": f"urn:spinefairbench:dataset:{dataset.fingerprint}",
        "creator": {"@type": "sc:Organization", "name": "The dataset's owner, using SpineFairBench"},
        "datePublished": saved.date().isoformat(),
        "version": f"1.0.0+{dataset.fingerprint[:12]}",
        "license": about.terms,
        "citeAs": "; ".join([about.name, *(name for name, _ in about.derived_from)]),
        "rai:dataCollection": about.collection,
        "rai:dataLimitations": about.limitations,
        "rai:dataBiases": about.biases,
        "rai:personalSensitiveInformation": about.sensitive,
        "rai:dataUseCases": about.use_cases,
        "rai:dataSocialImpact": about.social_impact,
        "rai:hasSyntheticData": about.synthetic,
        "prov:wasDerivedFrom": [
            {"@type": "prov:Entity", "name": name, **({"url": url} if url else {})}
            for name, url in about.derived_from
        ],
        "prov:wasGeneratedBy": {"@type": "prov:Activity", "name": about.collection},
    }


def _kept_fields(path: Path, version: str) -> dict[str, Any]:
    """What only the owner can fill in, and the date of this version, survive a rewrite."""
    try:
        earlier = dict(read_json(path))
    except (TypeError, ValueError):
        return {}
    names = ["creator", *(name for name in ("url", "license") if str(earlier.get(name)).startswith("http"))]
    if earlier.get("version") == version:
        names.append("datePublished")
    return {name: earlier[name] for name in names if earlier.get(name)}


def _files(table_sha256: str) -> list[dict[str, Any]]:
    return [
        _node(
            "FileObject",
            "pair-table",
            contentUrl=_PAIRS,
            encodingFormat="application/jsonlines",
            sha256=table_sha256,
        ),
        _node("FileSet", "image-files", includes="images/*/*.png", encodingFormat="image/png"),
    ]


def _pairs() -> dict[str, Any]:
    fields = []
    for name, (_, meaning) in COLUMNS.items():
        form = ", as a path in `images`" if name in IMAGE_COLUMNS else ", as JSON" if name in _NESTED else ""
        fields.append(
            _node(
                "Field",
                f"pairs/{name}",
                description=meaning + form,
                dataType="sc:Float" if name == "age" else "sc:Text",
                source={"fileObject": {"@id": "pair-table"}, "extract": {"column": name}},
                **({"isArray": True, "arrayShape": "-1"} if name in _LISTS else {}),
            )
        )
    description = "One record a pair. A missing value is unknown."
    return _node("RecordSet", "pairs", description=description, key={"@id": "pairs/pair_id"}, field=fields)


def _images() -> dict[str, Any]:
    fields = [
        _node(
            "Field",
            f"images/{name}",
            dataType=data_type,
            source={"fileSet": {"@id": "image-files"}, "extract": {"fileProperty": part}},
        )
        for name, data_type, part in (("path", "sc:Text", "fullpath"), ("image", "sc:ImageObject", "content"))
    ]
    description = "Every source, counterfactual and mask."
    return _node("RecordSet", "images", description=description, key={"@id": "images/path"}, field=fields)


def _node(kind: str, identifier: str, **properties: Any) -> dict[str, Any]:
    return {"@type": f"cr:{kind}", "@id": identifier, "name": identifier.rpartition("/")[2], **properties}
