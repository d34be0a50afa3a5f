"""What `prepare` found, as JSON and in words."""

import shlex
from collections.abc import Iterator
from typing import Any

from spinefairbench_dataset.output import Preparation
from spinefairbench_dataset.sources import COLLECTIONS
from spinefairbench_dataset.store import PreparedDataset

from ..document.terminal import figure, printable, table

SCHEMA_VERSION = "spinefairbench-preparation-v1"


def preparation_json(preparation: Preparation) -> dict[str, Any]:
    dataset = preparation.dataset
    return {
        "schema_version": SCHEMA_VERSION,
        "dataset": str(dataset.root),
        "kind": dataset.kind,
        "fingerprint": dataset.fingerprint,
        "partial": dataset.partial,
        "n_sources": len(dataset.sources),
        "n_pairs": len(dataset.pairs),
        "rendered": preparation.rendered,
        "reused": preparation.reused,
        "skipped": list(preparation.skipped),
        "notes": list(preparation.notes),
        "files": {source_id: str(path) for source_id, path in preparation.files.items()},
        "provenance": dict(dataset.provenance),
    }


def preparation_summary(preparation: Preparation, out: str) -> str:
    dataset = preparation.dataset
    sources = dataset.sources.values()
    known = {
        "age": sum(source.age is not None for source in sources),
        "sex": sum(source.sex is not None for source in sources),
        "patient": sum(source.patient_id is not None for source in sources),
        "labels": sum(bool(source.assessed) for source in sources),
    }
    what = "simulated phantoms" if dataset.kind == "phantoms" else "sources"
    design = "stated" if dataset.kind == "own" else "edited"
    lines = [
        f"Prepared {len(sources):,} {what} and {len(dataset.pairs):,} pairs in {printable(out)}"
        + (" (partial)." if dataset.partial else "."),
        f"Rendered {preparation.rendered:,}, already done {preparation.reused:,}, "
        f"skipped as unreadable {len(preparation.skipped):,}.",
        f"Sources with known {', '.join(f'{name} {count:,}' for name, count in known.items())}.",
        *(_release_lines(dataset) if dataset.kind == "release" else ()),
        *(f"Note: {printable(note)}" for note in preparation.notes),
        f"Next: spinefairbench run --dataset {printable(shlex.quote(out))} --design {design} "
        "--model PROVIDER/NAME --out RUN",
    ]
    return "\n".join(lines)


def _release_lines(dataset: PreparedDataset) -> Iterator[str]:
    provenance = dataset.provenance
    checked = provenance["bundle"]["files_checked"]
    yield f"The bundle's {checked:,} checksums hold.\n" if checked else ""
    rows = []
    for origin, name in COLLECTIONS.items():
        found = provenance["collections"][origin]
        best = provenance["alignment"].get(origin, [{}])[0]
        recipe = "{fit}, {polarity} polarity, {window} window".format(**best) if best else "n/a"
        rows.append(
            [name, f"{found['found']:,}", f"{len(found['missing']):,}", recipe, figure(best.get("ssim"))]
        )
    yield table(["Sources", "Found", "Missing", "Best rendering", "SSIM"], rows) + "\n"
    present = {pair.pair_id for pair in dataset.pairs}
    rows = [
        [
            name + " (default)" * (name == dataset.default_scope),
            f"{len(present & set(ids)):,}",
            f"{len(ids):,}",
        ]
        for name, ids in dataset.scopes.items()
    ]
    yield table(["Scope", "Pairs here", "Of"], rows) + "\n"
    for origin, name in COLLECTIONS.items():
        found = provenance["collections"][origin]
        if found["missing"] and found["given"]:
            yield f"Missing from {name}, such as: {found['missing'][0]}. dataset.json lists them all."
        elif found["missing"]:
            yield f"Add --{origin} to join the pairs from {name}."
