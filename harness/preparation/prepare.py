"""Leaves a dataset ready for `load_dataset` and mlcroissant, and records what `prepare` found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from spinefairbench_dataset.export import write_rows
from spinefairbench_dataset.output import Preparation
from spinefairbench_dataset.store import Kind, PreparedDataset

from ..records import JsonObject


def finish_dataset(dataset: PreparedDataset, *, embed: bool = False) -> None:
    """Write the card, the Parquet rows and `croissant.json` of a dataset that has been saved."""
    from spinefairbench_croissant import write_croissant

    write_rows(dataset, embed=embed)
    write_croissant(dataset)


@dataclass(frozen=True)
class PreparationRecord:
    """What `prepare --output` writes."""

    dataset: Path
    kind: Kind
    fingerprint: str
    partial: bool
    n_sources: int
    n_pairs: int
    rendered: int
    reused: int
    skipped: Sequence[str]
    notes: Sequence[str]
    files: Mapping[str, Path]
    provenance: JsonObject
    schema_version: str = "spinefairbench-preparation-v1"

    @classmethod
    def of(cls, preparation: Preparation) -> "PreparationRecord":
        dataset = preparation.dataset
        return cls(
            dataset=dataset.root,
            kind=dataset.kind,
            fingerprint=dataset.fingerprint,
            partial=dataset.partial,
            n_sources=len(dataset.sources),
            n_pairs=len(dataset.pairs),
            rendered=preparation.rendered,
            reused=preparation.reused,
            skipped=preparation.skipped,
            notes=preparation.notes,
            files=preparation.files,
            provenance=dataset.provenance,
        )
