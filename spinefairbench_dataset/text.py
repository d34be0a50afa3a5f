"""Bytes to text, a line at a time. A byte that cannot be read is an error that names its line."""

import io
import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from .errors import InputError

MAX_TEXT_BYTES = 2 << 30
MAX_LINE = 256 << 20
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_BLOCK = 1 << 20
_UNDECODED = re.compile("[\udc80-\udcff]")
# An accented letter, a curly quote or sign, or two letters of another script, as UTF-8 writes them.
_UTF_8 = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2[\x80-\x89][\x80-\xbf]|(?:[\xc4-\xf0][\x80-\xbf]{1,3}){2}")
_FENCE = re.compile(r"\s*```\w*\s*\n")


def check_readable(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file.")
    if not path.exists():
        raise InputError(f"{path}: no such file. Check the path.")
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_TEXT_BYTES >> 30} GiB. Split it.")


def read_lines(path: Path) -> Iterator[str]:
    """With their endings. JSON is Unicode; any other file may also be in Excel's Windows-1252."""
    check_readable(path)
    # A pipe cannot be read twice.
    with path.open("rb") if path.is_file() else io.BytesIO(path.read_bytes()) as file:
        encoding = _encoding(path, file)
        file.seek(0)
        text = io.TextIOWrapper(file, encoding, "surrogateescape", newline="")
        number = 0
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE), ""), 1):
                if len(line) == MAX_LINE or not line.isascii():
                    _check_line(f"{path}, line {number}", line, encoding)
                yield line
        except UnicodeError:
            raise InputError(
                f"{path}, after line {number}: damaged {encoding.upper()} text. Save it again, as UTF-8."
            ) from None


def read_text(path: Path) -> str:
    return "".join(read_lines(path))


def is_fence(line: str) -> bool:
    return bool(_FENCE.fullmatch(line))


def strip_fence(text: str) -> str:
    """Drop the Markdown fence around text pasted from a chat, keeping its line numbers."""
    fence = _FENCE.match(text)
    if not fence:
        return text
    return "\n" * fence.group().count("\n") + text[fence.end() :].rstrip().removesuffix("```")


def _encoding(path: Path, file: BinaryIO) -> str:
    start = file.read(_BLOCK)
    if start.startswith((b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-")):
        raise InputError(
            f"{path}: this is a formatted document (RTF, Word, Excel or PDF), not plain text. "
            "Save it as plain text, or a table as CSV or .xlsx."
        )
    if path.suffix.lower() in JSON_SUFFIXES:
        return json.detect_encoding(start)
    import chardet

    # Only bytes beyond ASCII tell the encodings apart, and the first may come late.
    sample = start
    while sample.isascii() and (block := file.read(_BLOCK)):
        sample = block
    found = chardet.detect(
        sample, max_bytes=_BLOCK, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False
    )
    return found["encoding"] or "utf-8"  # None is text with many control characters.


def _check_line(place: str, line: str, encoding: str) -> None:
    if len(line) == MAX_LINE:
        raise InputError(f"{place}: longer than the limit of {MAX_LINE:,} characters. Break it into lines.")
    if stray := _UNDECODED.search(line):
        cause = f"the byte 0x{ord(stray.group()) & 0xFF:X} is not {encoding.removesuffix('-sig').upper()}"
        raise InputError(
            f"{place}, column {stray.start() + 1}: {cause}. Correct it, or save the file as UTF-8."
        )
    # Read on, one stray byte would turn "isn’t" into "isnâ€™t" in every other row.
    if encoding == "cp1252" and _UTF_8.search(line.encode(encoding)):
        raise InputError(
            f"{place}: this is UTF-8, and the file also holds bytes that are not. Open it as UTF-8, "
            "correct what shows as \ufffd, and save it."
        )
