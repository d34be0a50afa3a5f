"""Read the files that readers return. A partial, duplicate or wrong-study file is named, never merged."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import check_readable, read_versioned, sha256_file
from spinefairbench_metric.readers.ratings import Rating

from ..document import printable
from .forms import load_form
from .key import Packet, StudyKey
from .records import ReadersNote, Receipt

ANSWERS_VERSION = "spinefairbench-reader-answers-v1"
ANSWERS = "answers"
_EXPORT_AGAIN = "Ask the reader to export it again"
_JOIN = "To join them, load both in the packet's page and export once"
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")


@dataclass(frozen=True)
class AnswerFile:
    path: Path
    packet: Packet
    # The cases with every question answered.
    ratings: Sequence[Rating]
    notes: Sequence[ReadersNote]
    # In UTC, by the reader's clock. An older page gave only the time of each case's last answer.
    exported_at: str = ""
    last_answer_at: str = ""

    @property
    def shortfall(self) -> str | None:
        done, total = len(self.ratings), len(self.packet.showings)
        return f"partial, with {done} of {total} cases answered" if done < total else None

    def receipt(self) -> Receipt:
        counts = len(self.ratings), len(self.packet.showings)
        return Receipt(self.path.name, sha256_file(self.path), self.packet.name, *counts)


def read_answers(
    key: StudyKey, places: Sequence[Path], allow_partial: bool
) -> tuple[list[AnswerFile], list[str]]:
    """One file for each packet, and what `allow_partial` let through. `places` are files or folders."""
    problems = Problems()
    by_packet: dict[str, AnswerFile] = {}
    for path in _files(places):
        file = _read_file(path, key, problems)
        if file and (first := by_packet.setdefault(file.packet.name, file)) is not file:
            counts = f"{len(file.ratings)} cases answered here and {len(first.ratings)} there"
            cause = f"a duplicate of {first.path}, as both are for {file.packet.name} ({counts})"
            problems.add(path, cause, _which_to_keep(first, file))
    if not by_packet and not problems:
        raise InputError(f"{', '.join(map(str, places))}: no answer files. Put the readers' exports there.")

    gaps = [(str(file.path), file.shortfall) for file in by_packet.values() if file.shortfall]
    gaps += [(packet.name, "no usable answer file") for packet in key.packets if packet.name not in by_packet]
    if not allow_partial:
        for place, cause in gaps:
            problems.add(place, cause, "Ask the reader for a finished export, or pass --allow-partial")
    problems.raise_if_any()
    files = [by_packet[packet.name] for packet in key.packets if packet.name in by_packet]
    return files, [f"{place}: {cause}." for place, cause in gaps]


def _which_to_keep(*files: AnswerFile) -> str:
    by_export = all(file.exported_at for file in files)
    times = {(file.exported_at if by_export else file.last_answer_at): file for file in files}
    if len(times) < 2 or "" in times:
        same = len({(str(file.ratings), str(file.notes)) for file in files}) == 1
        return (
            "They hold the same answers: keep either" if same else f"Neither says that it is later. {_JOIN}"
        )
    (then, earlier), (now, later) = sorted(times.items())
    clock = " against ".join(time[:19].replace("T", " ") for time in (now, then))
    order = f"{later.path.name} is later ({'exported' if by_export else 'last answered'} {clock} UTC)"
    answered = {(rating.case_id, rating.repeat) for rating in later.ratings}
    if lost := sum((rating.case_id, rating.repeat) not in answered for rating in earlier.ratings):
        return f"{order}, but lacks {lost} of the other's cases. {_JOIN}"
    return f"{order}. Keep only that one"


def _files(places: Sequence[Path]) -> Iterator[Path]:
    for place in places:
        if place.is_dir():
            yield from sorted(path for path in place.iterdir() if not _is_litter(path))
        else:
            yield place


def _is_litter(path: Path) -> bool:
    return path.name.startswith(".") or path.name.lower() in ("thumbs.db", "desktop.ini")


def _read_file(path: Path, key: StudyKey, problems: Problems) -> AnswerFile | None:
    check_readable(path)
    try:
        stored = read_versioned(path, ANSWERS_VERSION)
    except InputError:
        cause = f"damaged, or not a file that the page exported ({ANSWERS_VERSION})"
        problems.add(path, cause, "Leave it out, or ask the reader to export it again")
        return None
    if stored.get("study_id") != key.study_id:
        cause = f"from another study ({stored.get('study_id')!r:.40}; this one is {key.study_id!r})"
        problems.add(path, cause, "Leave it out, or analyse it with its own study")
        return None
    packet = next((packet for packet in key.packets if packet.name == stored.get("packet")), None)
    if packet is None or not isinstance(stored.get("cases"), dict):
        problems.add(path, "its `packet` or `cases` was changed or lost", _EXPORT_AGAIN)
        return None

    options = load_form(key.kind).options
    showings = {str(number): showing for number, showing in enumerate(packet.showings, 1)}
    ratings, notes = [], []
    for number, entry in stored["cases"].items():
        if fault := _fault(entry, options) if number in showings else "the packet has no such case":
            problems.add(f"{path}, case {printable(number[:20])}", fault, _EXPORT_AGAIN)
            return None
        showing, answers = showings[number], entry["answers"]
        if len(answers) == len(options):
            ratings.append(Rating(packet.reader, showing.case_id, showing.version, answers, showing.repeat))
        if note := str(entry.get("note") or "").strip():
            notes.append(ReadersNote(packet.reader, showing.case_id, note))
    last = max((_time(entry.get("answered_at")) for entry in stored["cases"].values()), default="")
    return AnswerFile(path, packet, ratings, notes, _time(stored.get("exported_at")), last)


def _time(stored: object) -> str:
    return stored if isinstance(stored, str) and _TIME.fullmatch(stored) else ""


def _fault(entry: object, options: Mapping[str, Sequence[str]]) -> str | None:
    if not isinstance(entry, dict) or not isinstance(entry.get("answers"), dict):
        return "it has no `answers` object"
    for question, answer in entry["answers"].items():
        if question not in options:
            return f"there is no question {question!r:.40}"
        if answer not in options[question]:
            return f"{question} is {answer!r:.40}, not one of {', '.join(map(repr, options[question]))}"
    return None
