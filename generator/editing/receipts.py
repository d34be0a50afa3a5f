"""What `generate` has stored of each source. A receipt is written after the images whose hashes it lists."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_versioned, sha256_file, write_json
from spinefairbench_dataset.records import ImageFile

from ..round_trips import RoundTrip

_EDITS_VERSION = "spinefairbench-edits-v1"
_TRIP_VERSION = "spinefairbench-round-trip-v1"


def write_receipt(out: Path, source_id: str, files: Mapping[str, ImageFile]) -> None:
    receipt = {
        "schema_version": _EDITS_VERSION,
        "files": {name: asdict(file) for name, file in files.items()},
    }
    write_json(out / "receipts" / f"{source_id}.json", receipt)


def stored_files(out: Path, source_id: str) -> dict[str, ImageFile]:
    receipt = read_versioned(out / "receipts" / f"{source_id}.json", _EDITS_VERSION)
    return {name: ImageFile(**file) for name, file in receipt["files"].items()}


def is_done(out: Path, source_id: str) -> bool:
    try:
        return all(
            sha256_file(out / file.path) == file.sha256 for file in stored_files(out, source_id).values()
        )
    except (InputError, FileNotFoundError):
        return False


def write_round_trip(out: Path, source_id: str, trip: RoundTrip) -> None:
    write_json(
        out / "round-trips" / f"{source_id}.json", {"schema_version": _TRIP_VERSION, "trip": asdict(trip)}
    )


def stored_round_trip(out: Path, source_id: str) -> RoundTrip | None:
    try:
        return RoundTrip(**read_versioned(out / "round-trips" / f"{source_id}.json", _TRIP_VERSION)["trip"])
    except InputError:
        return None
