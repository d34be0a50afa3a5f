"""The boxes that a reader study validated, for the grounding probe."""

from collections.abc import Mapping
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_versioned

from ..records import decode
from ..runs.results import RESULT
from .key import read_key
from .records import SharesResult


def accurate_boxes(study: Path, dataset_fingerprint: str) -> Mapping[str, bool]:
    key, file = read_key(study), study / RESULT
    if key.kind != "boxes" or key.dataset_fingerprint != dataset_fingerprint:
        raise InputError(
            f"{study}: not a study of this dataset's boxes. Build one from a grounding run on it, with "
            "`readers build --packet boxes`."
        )
    cure = "Run `spinefairbench readers analyse` on it"
    if file.is_file():
        result = decode(read_versioned(file, SharesResult.schema_version), SharesResult, file, cure)
        if result.accurate_boxes is not None:
            return result.accurate_boxes
    raise InputError(f"{study}: it holds no verdict on each box yet. {cure}.")
