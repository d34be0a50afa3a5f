"""Unpacking the tarball into the cache, once. Only plain files are written, and only inside the target."""

import gzip
import logging
import posixpath
import re
import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath, PureWindowsPath

from filelock import FileLock
from tqdm import tqdm

from ..errors import InputError
from ..files import read_text, sha256_file, sha256_json
from ..folders import cache_folder, file_stamp

logger = logging.getLogger(__name__)

MAX_UNPACKED_BYTES = 64 << 30
MAX_ENTRIES = 1_000_000


def checksum_names(tarball: str) -> tuple[str, str]:
    """What the file of the tarball's own SHA-256 may be called."""
    return f"{tarball}.sha256", f"{tarball.removesuffix('.tar.gz')}.sha256"


def parse_checksum(text: str) -> str | None:
    match = re.search(r"\b[0-9a-f]{64}\b", text.lower())
    return match[0] if match else None


def unpack(tarball: Path) -> Path:
    """The folder that holds the tarball's content. It appears only when it is whole."""
    target = cache_folder() / "unpacked" / sha256_json([tarball.name, file_stamp(tarball)])[:16]
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.is_dir():
            _check_against_sibling(tarball)
            logger.info("Unpacking %s into %s", tarball, target)
            partial = target.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            try:
                _extract(tarball, partial)
                partial.rename(target)
            except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
                cause = str(error).splitlines()[0].rstrip(":")
                raise InputError(f"{tarball}: not a whole tarball ({cause}). Download it again.") from None
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return target


def _check_against_sibling(tarball: Path) -> None:
    for sibling in map(tarball.with_name, dict.fromkeys(checksum_names(tarball.name))):
        if sibling.is_file() and parse_checksum(read_text(sibling)) != sha256_file(tarball):
            raise InputError(
                f"{tarball}: its checksum is not the one in {sibling.name}. Download both again."
            )


def _extract(tarball: Path, target: Path) -> None:
    size = 0
    with (
        tarball.open("rb") as file,
        tarfile.open(fileobj=file) as archive,
        tqdm(desc="Unpacking", total=tarball.stat().st_size, unit="B", unit_scale=True, disable=None) as bar,
    ):
        for count, entry in enumerate(archive, 1):
            path = target / _inside(tarball, entry.name, entry.name)
            if entry.issym():
                _inside(tarball, entry.name, posixpath.join(posixpath.dirname(entry.name), entry.linkname))
            # A hard link becomes a copy. Nothing that we read is a symbolic link or a device.
            original = target / _inside(tarball, entry.name, entry.linkname) if entry.islnk() else None
            size += original.stat().st_size if original else entry.size
            if size > MAX_UNPACKED_BYTES or count > MAX_ENTRIES:
                raise InputError(
                    f"{tarball}: past the limit of {MAX_UNPACKED_BYTES >> 30} GiB or {MAX_ENTRIES:,} entries,"
                    " so not the released bundle. Check the path."
                )
            if original:
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(original, path)
            elif entry.isfile() and (content := archive.extractfile(entry)):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as copy:
                    shutil.copyfileobj(content, copy)
            bar.update(file.tell() - bar.n)


def _inside(tarball: Path, entry: str, name: str) -> PurePosixPath:
    path = PurePosixPath(posixpath.normpath(name.replace("\\", "/")))
    if path.is_absolute() or ".." in path.parts or PureWindowsPath(path).drive:
        raise InputError(
            f"{tarball}: its entry {entry[:200]!r} leads outside the folder that it unpacks to, so it is "
            "refused. Download the bundle from its authors."
        )
    return path
