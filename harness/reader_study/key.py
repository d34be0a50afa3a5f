"""A study's key: which case each reader was shown when, and how. It never goes to a reader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TypedDict

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_versioned, sha256_json, write_json
from spinefairbench_dataset.store import PreparedDataset

from ..records import decode, encode

SCHEMA_VERSION = "spinefairbench-reader-key-v1"
KEY = "key.json"


@dataclass(frozen=True)
class Showing:
    """One screen of a packet. `version` is the side of a pair's edit, or the mask on a single image."""

    case_id: str
    version: str
    repeat: bool = False


@dataclass(frozen=True)
class Packet:
    """What one reader reads in one sitting. `name` is its folder's."""

    name: str
    reader: str
    showings: Sequence[Showing]


class CaseFacts(TypedDict, total=False):
    """What the analysis needs to know of a case. Each kind of packet has its own keys beside `cluster`."""

    cluster: str
    # A whole number stays one, since the study's id is a hash of this.
    age: int | float | None
    sex: str | None
    cell: str
    stratum: str
    finding: str
    hard: bool
    # By model: under masks, its answer to each version; of an error, its confidence.
    models: dict[str, dict[str, bool | None] | float | None]


@dataclass(frozen=True)
class StudyKey:
    kind: str
    seed: int
    dataset_root: str
    dataset_fingerprint: str
    phantoms: bool
    cases: Mapping[str, CaseFacts]
    packets: Sequence[Packet]

    @classmethod
    def of(
        cls,
        dataset: PreparedDataset,
        kind: str,
        seed: int,
        cases: Mapping[str, CaseFacts],
        packets: Sequence[Packet],
    ) -> "StudyKey":
        phantoms = any(source.origin == "phantom" for source in dataset.sources.values())
        return cls(kind, seed, str(dataset.root), dataset.fingerprint, phantoms, cases, packets)

    @cached_property
    def study_id(self) -> str:
        """The same for the same study built again, so a lost key can be replaced."""
        stored = {field.name: getattr(self, field.name) for field in fields(StudyKey)}
        return sha256_json(encode({**stored, "dataset_root": None}))[:16]

    @property
    def readers(self) -> list[str]:
        return list(dict.fromkeys(packet.reader for packet in self.packets))

    @cached_property
    def clusters(self) -> dict[str, str]:
        return {case_id: facts["cluster"] for case_id, facts in self.cases.items()}

    def save(self, study: Path) -> None:
        write_json(study / KEY, {"schema_version": SCHEMA_VERSION, "study_id": self.study_id, **encode(self)})


def read_key(study: Path) -> StudyKey:
    if not (study / KEY).is_file():
        raise InputError(
            f"{study}: not a reader study (no {KEY}). Name the folder that `readers build` wrote."
        )
    stored = read_versioned(study / KEY, SCHEMA_VERSION)
    cure = "Restore it, or repeat the `readers build` command with a new --out"
    key = decode(stored, StudyKey, study / KEY, cure)
    if key.study_id != stored.get("study_id"):
        raise InputError(f"{study / KEY}: changed since the packets were built. {cure}.")
    return key
