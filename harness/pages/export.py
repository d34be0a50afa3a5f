"""Writes a page's figures, tables and paragraphs as files."""

import hashlib
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from spinefairbench_dataset.errors import listed
from spinefairbench_dataset.files import read_versioned, sha256_file, write_bytes, write_json

from ..records import decode, encode

logger = logging.getLogger(__name__)

_INDEX = ".exported.json"
_VERSION = "spinefairbench-export-v1"
_LIKE_OURS = re.compile(r"\d+-.*\.(svg|pdf|csv|tex|txt)")


@dataclass(frozen=True)
class _Index:
    sha256: dict[str, str]
    schema_version: str = _VERSION


def export_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """What an earlier export left is removed, unless it has been edited since."""
    index = folder / _INDEX
    earlier = (
        decode(read_versioned(index, _VERSION), _Index, index, "Delete it").sha256 if index.is_file() else {}
    )
    for name, content in files.items():
        write_bytes(folder / name, content)
    strays = []
    for path in sorted(folder.iterdir()):
        if path.name not in files and path.is_file() and _LIKE_OURS.fullmatch(path.name):
            if earlier.get(path.name) == sha256_file(path):
                path.unlink()
            else:
                strays.append(path.name)
    write_json(
        index, encode(_Index({name: hashlib.sha256(content).hexdigest() for name, content in files.items()}))
    )
    if strays:
        logger.warning(
            "%s: these files are not from this report, and were left alone:%s", folder, listed(strays)
        )
