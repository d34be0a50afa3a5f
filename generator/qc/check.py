"""Apply the gates to two images, or to every pair of a dataset."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import median
from typing import Any

from tqdm import tqdm

from spinefairbench_dataset.records import SHAM
from spinefairbench_dataset.render import render
from spinefairbench_dataset.store import PreparedDataset

from ..pairs import as_dataset, check_unchanged, has_phantoms, load_image, require_edits
from .gates import Gates, Quality
from .records import GateTally, Tally

SCHEMA_VERSION = "spinefairbench-qc-v1"


def check_images(source: str | Path, edit: str | Path, gates: Gates | None = None) -> dict[str, Any]:
    """`ssim`, `edge_preservation`, `lpips` and `passed` for one edit, and how they were measured."""
    gates = gates or Gates()
    (quality,) = gates.measure(render(Path(source)), [render(Path(edit))])
    return {"schema_version": SCHEMA_VERSION, **quality.to_json(), "failed": quality.failed, **gates.record()}


def check_dataset(data: str | Path | PreparedDataset, gates: Gates | None = None) -> dict[str, Any]:
    """Measure every pair, and store each result with its pair, where `freeze` finds it.

    A frozen or released dataset is measured too, but keeps the results that selected its pairs.
    """
    dataset, gates = as_dataset(data), gates or Gates()
    edits = require_edits(dataset)
    sources = {source_id: dataset.sources[source_id].image for source_id in edits}
    check_unchanged(dataset, [*sources.values(), *(image for found in edits.values() for _, image in found)])
    record = gates.record()
    measured: dict[str, Quality] = {}
    for source_id, found in tqdm(edits.items(), desc="QC", unit="source", disable=None):
        images = [load_image(dataset, image) for _, image in found]
        qualities = gates.measure(load_image(dataset, sources[source_id]), images)
        measured.update(zip((pair.pair_id for pair, _ in found), qualities, strict=True))
    rows = {pair_id: quality.to_json() for pair_id, quality in measured.items()}
    stored = dataset.kind not in ("frozen", "release")
    if stored:
        pairs = [replace(pair, qc=rows.get(pair.pair_id, {})) for pair in dataset.pairs]
        replace(dataset, pairs=pairs, provenance={**dataset.provenance, "qc": record}).save()
    shams = {pair.pair_id for pair in dataset.pairs if pair.cell == SHAM}
    return {
        "schema_version": SCHEMA_VERSION,
        "dataset_fingerprint": dataset.fingerprint,
        "phantoms": has_phantoms(dataset),
        "stored": stored,
        **record,
        "edits": asdict(_tally([found for pair_id, found in measured.items() if pair_id not in shams])),
        "shams": asdict(_tally([found for pair_id, found in measured.items() if pair_id in shams])),
        "pairs": rows,
    }


def _tally(qualities: Sequence[Quality]) -> Tally:
    verdicts = [quality.passed for quality in qualities]
    gates = {}
    for gate in ("ssim", "edge_preservation", "lpips"):
        values = [value for quality in qualities if (value := getattr(quality, gate)) is not None]
        failed = sum(gate in quality.failed for quality in qualities)
        gates[gate] = GateTally(median(values), failed) if values else GateTally(None, None)
    return Tally(len(qualities), verdicts.count(True), verdicts.count(False), verdicts.count(None), gates)
