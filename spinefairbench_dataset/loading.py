"""Pairs as a Hugging Face `Dataset`, from a prepared folder or straight from the bundle."""

import logging
from dataclasses import replace
from pathlib import Path

import pyarrow
from datasets import Dataset

from .errors import InputError, listed
from .export import arrow_batches, arrow_schema
from .files import sha256_json
from .folders import cache_folder
from .output import sole_writer
from .release.join import prepare_release
from .store import INDEX, PreparedDataset, open_dataset

logger = logging.getLogger(__name__)


def load_pairs(
    path: str | Path | None = None,
    *,
    vindr: str | Path | None = None,
    buu: str | Path | None = None,
    scope: str | None = None,
) -> Dataset:
    """One row a pair, for `scope` or else for every pair. Nothing is read from the cache of `datasets`.

    `path` is a prepared folder; or the bundle, as a folder or tarball, whose pairs are then joined to the
    sources under `vindr` and `buu`; or None, to download the bundle.
    """
    dataset = resolve_pairs(path, vindr=vindr, buu=buu, scope=scope)
    return Dataset(pyarrow.Table.from_batches(arrow_batches(dataset), arrow_schema()))


def resolve_pairs(
    path: str | Path | None, *, vindr: str | Path | None, buu: str | Path | None, scope: str | None
) -> PreparedDataset:
    """The pairs that `load_pairs` describes. A bundle is prepared into the cache, once."""
    if path is not None and (Path(path) / INDEX).is_file():
        dataset = open_dataset(path)
        return replace(dataset, pairs=dataset.pairs_in(scope or "all"))
    if path is not None and not Path(path).exists():
        raise InputError(f"{path}: no such folder or file. Name a prepared dataset, or the released bundle.")
    inputs = [place and str(Path(place).resolve()) for place in (path, vindr, buu)]
    out = cache_folder() / "prepared" / sha256_json([inputs, scope])[:16]
    with sole_writer(out, wait=True):
        preparation = prepare_release(path, out, vindr=vindr, buu=buu, scope=scope)
    missing = sum(len(found["missing"]) for found in preparation.dataset.provenance["collections"].values())
    if missing:
        logger.warning("Partial: %d of the sources are missing.%s", missing, listed(preparation.skipped))
    for note in preparation.notes:
        logger.warning("%s", note)
    return preparation.dataset
