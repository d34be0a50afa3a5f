"""Names the user's radiographs. An id, once given, stays: runs are keyed by it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from .files import sha256_file, sha256_text
from .records import Source

_WINDOWS_DEVICES = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)
_PATH_HASH = re.compile(r"-[0-9a-f]{10}$")
_LONGEST_ID = 80


def source_ids(root: Path, files: Sequence[Path], earlier: Iterable[Source] = ()) -> dict[Path, str]:
    """Each file's stem, made safe as a folder's name on any system, and free of the pair ids' `__`.

    Where stems clash, a hash of the path tells them apart: folders are often named after patients.
    """
    stems = {file: _safe_stem(file) for file in files}
    counts = Counter(stem.casefold() for stem in stems.values())
    hashed = {file: _hashed(stem, file.relative_to(root).as_posix()) for file, stem in stems.items()}
    fresh = {
        file: stem
        if stem and counts[stem.casefold()] == 1 and not _WINDOWS_DEVICES.fullmatch(stem)
        else hashed[file]
        for file, stem in stems.items()
    }
    ids = _earlier_ids(fresh, hashed, {source.source_id: source for source in earlier})
    taken = {name.casefold() for name in ids.values()}
    for file in files:
        if file not in ids:
            name = fresh[file]
            while name.casefold() in taken:
                name = _hashed(stems[file], name)
            ids[file] = name
            taken.add(name.casefold())
    return {file: ids[file] for file in files}


def _earlier_ids(
    fresh: dict[Path, str], hashed: dict[Path, str], earlier: dict[str, Source]
) -> dict[Path, str]:
    """The dataset stores no path, so a film is known by its path's hash, or else by its stem and content."""
    ids = {file: name for file, name in hashed.items() if name in earlier}
    unclaimed = defaultdict(list)
    for name in sorted(earlier.keys() - ids.values()):
        unclaimed[_family(name), earlier[name].provenance.get("input_sha256")].append(name)
    # Files are hashed only where an earlier id would otherwise go unused.
    in_doubt = {_family(name) for name in earlier.keys() - ids.values() - set(fresh.values())}
    for file, name in fresh.items():
        family = _family(name)
        if file not in ids and family in in_doubt and (same := unclaimed[family, _content(file)]):
            ids[file] = same.pop(0)
    return ids


def _content(file: Path) -> str:
    try:
        return sha256_file(file)
    except OSError:
        return ""  # It is named and skipped when it is read.


def _family(source_id: str) -> str:
    return _PATH_HASH.sub("", source_id).replace(".", "-").casefold()


def _hashed(stem: str, path: str) -> str:
    return f"{stem.replace('.', '-') or 'image'}-{sha256_text(path)[:10]}"


def _safe_stem(file: Path) -> str:
    # The last part of a DICOM UID looks like an extension, and is what tells two files apart.
    stem = unicodedata.normalize("NFC", file.name if file.suffix[1:].isdecimal() else file.stem)
    # Letters, their marks and digits of any script stay.
    kept = "".join(char if char in "-." or unicodedata.category(char)[0] in "LMN" else "_" for char in stem)
    return re.sub(r"_+", "_", kept).encode()[:_LONGEST_ID].decode(errors="ignore").strip("-._")
