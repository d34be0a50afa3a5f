"""Checking the bundle against its own list of SHA-256s."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from tqdm import tqdm

from ..errors import InputError, Problems
from ..files import read_text, sha256_file
from .layout import CHECKSUMS, EDITS

if TYPE_CHECKING:
    from .bundle import Bundle

_LINE = re.compile(r"([0-9a-fA-F]{64}) [ *]?(.+)")
_CURE = "Delete the unpacked bundle, then unpack or download it again"


@dataclass(frozen=True)
class Verification:
    """`absent` files are listed but not here. That is a fault only once something reads one."""

    checked: int
    absent: list[str]


def listed_checksums(bundle: "Bundle") -> dict[str, str]:
    """Each listed file's hash, by its path from the root. Empty if the bundle has no list."""
    if not bundle.has(CHECKSUMS):
        return {}
    path, problems, listed = bundle.path(CHECKSUMS), Problems(), {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        match = _LINE.fullmatch(line)
        name = PurePosixPath(match[2].replace("\\", "/")) if match else None
        if match and name and not name.is_absolute() and ".." not in name.parts:
            listed[str(name)] = match[1].lower()
        else:
            problems.add(f"{path}, line {number}", "not a SHA-256 and a path inside the bundle", _CURE)
    problems.raise_if_any()
    if not listed:
        raise InputError(f"{path}: it lists no files. {_CURE}.")
    # The list may have been made from the folder above the root.
    if sum(bundle.has(name.removeprefix("artifacts/")) for name in listed) > sum(map(bundle.has, listed)):
        listed = {name.removeprefix("artifacts/"): digest for name, digest in listed.items()}
    # No list can hold its own hash.
    listed.pop(CHECKSUMS, None)
    return listed


def verify(bundle: "Bundle", *, images: bool) -> Verification:
    listed = {
        name: digest
        for name, digest in listed_checksums(bundle).items()
        if images or not name.startswith(EDITS)
    }
    here = list(filter(bundle.has, listed))
    problems = Problems()
    pool = ThreadPoolExecutor(4)
    try:
        found = pool.map(sha256_file, (bundle.root / name for name in here))
        progress = tqdm(found, "Checking the bundle", len(here), unit="file", delay=1, disable=None)
        for name, digest in zip(here, progress, strict=True):
            if digest != listed[name]:
                problems.add(bundle.root / name, f"its checksum is not the one in {CHECKSUMS}", _CURE)
    finally:
        pool.shutdown(cancel_futures=True)
    problems.raise_if_any()
    if images:
        _check_unlisted_edits(bundle, listed)
    return Verification(len(here), sorted(listed.keys() - set(here)))


def _check_unlisted_edits(bundle: "Bundle", listed: dict[str, str]) -> None:
    """An edit with no checksum must at least have the size that the manifest gives."""
    problems = Problems()
    for pair in bundle.pairs.values():
        if pair.image_path not in listed and bundle.has(pair.image_path):
            path = bundle.path(pair.image_path)
            if pair.image_bytes not in (None, path.stat().st_size):
                problems.add(path, "its size is not the one in the manifest", _CURE)
    problems.raise_if_any()
