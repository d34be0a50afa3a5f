"""What a judge saw in each image. It is stored, so that `freeze` can drop pairs and need no judge."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_versioned, write_json
from spinefairbench_dataset.store import PreparedDataset

from .heads import Floats

SCHEMA_VERSION = "spinefairbench-estimates-v1"
FILE = "edit_strength_estimates.json"


@dataclass(frozen=True)
class Reference:
    """An estimator, and the real sources on which it was checked."""

    description: dict[str, Any]
    source_ids: list[str]
    patients: list[str]
    # Rows of age and femaleness, as they are and as estimated with the patient held out. NaN is unknown.
    truth: Floats
    held_out: Floats


@dataclass(frozen=True)
class Estimates:
    reference: Reference
    # Age and P(female), by source id and then by cell or "source".
    images: dict[str, dict[str, Floats]]
    # Exposure, contrast and sharpness, likewise. A file may lack them.
    qualities: dict[str, dict[str, Floats]] = field(default_factory=dict)

    def save(self, dataset: PreparedDataset) -> None:
        reference = self.reference
        document = {
            "schema_version": SCHEMA_VERSION,
            "dataset_fingerprint": dataset.fingerprint,
            "reference": vars(reference)
            | {"truth": _with_nulls(reference.truth), "held_out": _with_nulls(reference.held_out)},
            "images": _each(_with_nulls, self.images),
            "qualities": _each(_with_nulls, self.qualities),
        }
        write_json(dataset.root / FILE, document)

    @classmethod
    def load(cls, dataset: PreparedDataset) -> "Estimates | None":
        """None unless they were made of these very images."""
        path = dataset.root / FILE
        stored = read_versioned(path, SCHEMA_VERSION) if path.is_file() else {}
        if stored.get("dataset_fingerprint") != dataset.fingerprint:
            return None
        try:
            arrays = {name: np.array(stored["reference"][name], float) for name in ("truth", "held_out")}
            images, qualities = (
                _each(lambda row: np.array(row, float), table)
                for table in (stored["images"], stored.get("qualities", {}))
            )
            return cls(Reference(**stored["reference"] | arrays), images, qualities)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}: damaged ({error!r}). Run `edit-strength` again.") from None


def _each(convert: Callable[[Any], Any], table: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    return {name: {role: convert(row) for role, row in rows.items()} for name, rows in table.items()}


def _with_nulls(values: Floats) -> Any:
    return np.where(np.isnan(values), np.array(None), values).tolist()
