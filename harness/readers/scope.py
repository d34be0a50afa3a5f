"""Keep the pairs that readers passed as a scope of their dataset."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.store import open_dataset

from .key import StudyKey

DEFAULT_SCOPE = "reader-validated"


def save_scope(key: StudyKey, root: Path, name: str, passed: Sequence[str]) -> None:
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
        replace(dataset, scopes=scopes, provenance={**dataset.provenance, "reader_studies": studies}).save()
