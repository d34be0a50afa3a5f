"""Fetching the release from the Hugging Face Hub. An interrupted download carries on where it stopped."""

import io
import logging
from pathlib import Path

from filelock import FileLock
from huggingface_hub import get_hf_file_metadata, hf_hub_url
from huggingface_hub.errors import EntryNotFoundError
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers

from ..errors import InputError
from ..files import sha256_file
from ..folders import cache_folder
from .archive import checksum_names, parse_checksum
from .layout import REPOSITORY, TARBALL

logger = logging.getLogger(__name__)


def download() -> Path:
    """The tarball in the cache. Once it is there, the network is not used."""
    tarball = cache_folder() / TARBALL
    tarball.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(tarball.with_suffix(".lock")):
        try:
            if not tarball.is_file():
                _fetch(tarball)
        except InputError:
            raise
        except Exception as error:  # The Hub's HTTP library, and so its errors, change between releases.
            raise InputError(
                f"{_url(TARBALL)}: the download failed ({' '.join(str(error).split())[:200]}). Run the same "
                "command to resume it, or fetch that file yourself and name it with --artifacts."
            ) from error
    return tarball


def _fetch(tarball: Path) -> None:
    remote = get_hf_file_metadata(_url(TARBALL))
    # The Hub's tag for a large file is its SHA-256.
    expected = _published_checksum() or parse_checksum(remote.etag or "")
    if expected is None:
        raise ValueError("no SHA-256 is published for it")
    # `hf_hub_download` throws away a partial file when its process ends, so we keep our own.
    partial = tarball.with_name(f"{expected}.partial")
    with partial.open("ab") as file:
        logger.info("%s %s to %s", "Resuming" if file.tell() else "Downloading", REPOSITORY, tarball.parent)
        http_get(
            _url(TARBALL),
            file,
            resume_size=file.tell(),
            headers=build_hf_headers(),
            expected_size=remote.size,
            displayed_filename=TARBALL,
        )
    if sha256_file(partial) != expected:
        partial.unlink()
        raise InputError(
            f"{_url(TARBALL)}: the download fails its published checksum. Run the command again."
        )
    partial.replace(tarball)


def _published_checksum() -> str | None:
    for name in checksum_names(TARBALL):
        content = io.BytesIO()
        try:
            http_get(_url(name), content, headers=build_hf_headers())
        except EntryNotFoundError:
            continue
        return parse_checksum(content.getvalue().decode(errors="replace"))
    return None


def _url(name: str) -> str:
    return hf_hub_url(REPOSITORY, name, repo_type="dataset")
