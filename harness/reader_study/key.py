"""A study's key: which case each reader was shown when, and how. It never goes to a reader."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_versioned, sha256_json, write_json
from spinefairbench_dataset.store import PreparedDataset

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


@dataclass(frozen=True)
class StudyKey:
    kind: str
    seed: int
    dataset_root: str
    dataset_fingerprint: str
    phantoms: bool
    # What the analysis needs to know of each case.
    cases: Mapping[str, Mapping[str, Any]]
    packets: Sequence[Packet]

    @classmethod
    def of(
        cls,
        dataset: PreparedDataset,
        kind: str,
        seed: int,
        cases: Mapping[str, Mapping[str, Any]],
        packets: Sequence[Packet],
    ) -> "StudyKey":
        phantoms = any(source.origin == "phantom" for source in dataset.sources.values())
        return cls(kind, seed, str(dataset.root), dataset.fingerprint, phantoms, cases, packets)

    @cached_property
    def study_id(self) -> str:
        """The same for the same study built again, so a lost key can be replaced."""
        return sha256_json({**asdict(self), "dataset_root": None})[:16]

    @property
    def readers(self) -> list[str]:
        return list(dict.fromkeys(packet.reader for packet in self.packets))

    def save(self, study: Path) -> None:
        write_json(study / KEY, {"schema_version": SCHEMA_VERSION, "study_id": self.study_id, **asdict(self)})


def read_key(study: Path) -> StudyKey:
    if not (study / KEY).is_file():
        raise InputError(
            f"{study}: not a reader study (no {KEY}). Name the folder that `readers build` wrote."
        )
    stored = read_versioned(study / KEY, SCHEMA_VERSION)
    del stored["schema_version"]
    cure = "Restore it, or repeat the `readers build` command with a new --out"
    try:
        study_id = stored.pop("study_id")
        stored["packets"] = [
            Packet(packet["name"], packet["reader"], [Showing(**showing) for showing in packet["showings"]])
            for packet in stored["packets"]
        ]
        key = StudyKey(**stored)
    except (KeyError, TypeError) as error:
        raise InputError(f"{study / KEY}: damaged ({error!r}). {cure}.") from None
    if key.study_id != study_id:
        raise InputError(f"{study / KEY}: changed since the packets were built. {cure}.")
    return key
