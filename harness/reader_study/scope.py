"""Keep the pairs that readers passed as a scope of their dataset."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_text, sha256_file, write_text
from spinefairbench_dataset.store import INDEX, PreparedDataset, open_dataset

from ..preparation.prepare import finish_dataset
from .key import StudyKey
from .records import PairsResult

DEFAULT_SCOPE = "reader-validated"
_CHECKSUMS = "SHA256SUMS.txt"


def with_scope(result: PairsResult, key: StudyKey, moved_to: str | Path | None, name: str) -> PairsResult:
    """Save the passing pairs as a scope, if the dataset can be found."""
    root, passed = Path(moved_to or key.dataset_root), result.validation.passed
    if not moved_to and not (root / INDEX).is_file():
        warning = f"No scope was saved: the dataset is no longer at {root}. Name it with --dataset."
        return replace(result, warnings=[*result.warnings, warning])
    _save_scope(key, root, name, passed)
    return replace(result, scope=name if passed else None)


def _save_scope(key: StudyKey, root: Path, name: str, passed: Sequence[str]) -> None:
    """Only the study that made a scope may replace it, or withdraw it once no pair passes."""
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,63}", name):
        raise InputError(f"{name!r:.80} cannot name a scope. Use up to 64 letters, digits or dashes.")
    dataset = open_dataset(root)
    if dataset.fingerprint != key.dataset_fingerprint:
        raise InputError(f"{root}: its images are not those that were read. Name the study's own --dataset.")
    studies = dict(dataset.provenance.get("reader_studies", {}))
    if (name == "all" or name in dataset.scopes) and studies.get(name) != key.study_id:
        raise InputError(f"{root}: its scope {name!r} is not from this study. Choose another --scope-name.")
    scopes = {**dataset.scopes, name: list(passed)}
    studies[name] = key.study_id
    if not passed:
        del scopes[name], studies[name]
    if scopes != dataset.scopes:
        _save(replace(dataset, scopes=scopes, provenance={**dataset.provenance, "reader_studies": studies}))


def _save(dataset: PreparedDataset) -> None:
    """Keep true all that quotes the index: a frozen dataset's checksums, the rows and the description."""
    index, checksums = dataset.root / INDEX, dataset.root / _CHECKSUMS
    before = sha256_file(index)
    dataset.save()
    if checksums.is_file():
        # An index that had already been changed still fails its check.
        write_text(checksums, read_text(checksums).replace(before, sha256_file(index)))
    finish_dataset(dataset)
