"""A user's table of facts about their radiographs, matched to the files."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from .demographics import MAX_AGE, means_no_age, means_no_sex, parse_age, parse_sex, parse_view
from .errors import Problems
from .labels import LABELS, NO_FINDING, read_labels
from .records import Sex
from .tables import Columns, Row, fold_name, read_rows

_ALIASES = {
    "file": "filename file_name filepath file_path path image image_file image_name image_path",
    "patient_id": "patient patientid subject subject_id",
    "age": "age_years age_yrs age_y age_in_years patient_age",
    "sex": "gender patient_sex patient_gender sex_m_f",
    "view": "projection view_position",
    "labels": "label finding findings finding_labels",
}
COLUMNS = Columns(
    required=["file"],
    optional=["patient_id", "age", "sex", "view", "labels", "assessed"],
    aliases={alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()},
)


@dataclass(frozen=True, slots=True)
class Facts:
    """What the table says of one image. None means that it does not say."""

    patient_id: str | None = None
    age: float | None = None
    sex: Sex | None = None
    view: str | None = None
    labels: tuple[str, ...] = ()
    assessed: tuple[str, ...] = ()
    extra: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Metadata:
    facts: dict[Path, Facts] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_metadata(
    path: Path, root: Path, files: Sequence[Path], keep: Sequence[str], problems: Problems
) -> Metadata:
    """Read the table at `path`, whose rows name some of `files`, the images under `root`."""
    kept = {fold_name(heading): heading for heading in keep}
    columns = replace(COLUMNS, optional=[*COLUMNS.optional, *kept])
    index = _FileIndex(root, files)
    facts: dict[Path, Facts] = {}
    places: dict[Path, str] = {}
    unknown_labels: set[str] = set()
    present: set[str] = set()
    for row in read_rows(path, columns, problems):
        file = index.find(row, problems)
        found = replace(_read_facts(row, unknown_labels, problems), extra=_read_extra(row, kept))
        present.update(row.values)
        if file and facts.setdefault(file, found) != found:
            cause = f"{file.name} has another row, with other values ({places[file]})"
            problems.add(row.place, cause, "Keep one row for each image, with `;` between its labels")
        elif file:
            places.setdefault(file, row.place)
    if not facts and not problems:
        problems.add(path, "it has no rows", "Add a row for each image, or leave out --metadata")
    for name, heading in kept.items():
        if present and present.isdisjoint({name, COLUMNS.aliases.get(name)}):
            problems.add(path, f"it has no column {heading!r} to keep", f"Choose from: {_some(present)}")
    notes = []
    if unused := present - {*columns.required, *columns.optional}:
        notes.append(
            f"Columns not used: {_some(unused)}. We read {', '.join(COLUMNS.optional)}; --keep stores others."
        )
    if unknown_labels:
        notes.append(
            f"Labels not understood, so left out: {_some(unknown_labels)}. "
            f"Name only what is present, with `;` between, from: {', '.join(LABELS)}."
        )
    return Metadata(_normals_lack_the_rest(facts), notes)


class _FileIndex:
    """Finds a file by its path or any tail of it, with or without the extension, in any letter case."""

    def __init__(self, root: Path, files: Sequence[Path]) -> None:
        self._root = root
        self._exact = {_parts(str(file.relative_to(root))): file for file in files}
        self._whole: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        self._tails: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        for file in files:
            parts = _parts(str(file.relative_to(root)).casefold())
            self._whole[parts].append(file)
            stem = PurePosixPath(parts[-1]).stem
            # A spreadsheet turns the name 007 into 7.
            for last in {parts[-1], stem, stem.lstrip("0") if stem.isdecimal() else stem}:
                for start in range(len(parts)):
                    self._tails[(*parts[start:-1], last)].append(file)

    def find(self, row: Row, problems: Problems) -> Path | None:
        name = row.text("file").strip()
        if exact := self._exact.get(_parts(name)):
            return exact
        parts = _parts(name.casefold())
        # A path from further up, or from another machine, ends with the path from the folder of images.
        from_above = (self._whole.get(parts[start:]) for start in range(max(len(parts) - 64, 0), len(parts)))
        matches = self._tails.get(parts) or next(filter(None, from_above), [])
        if len(matches) == 1:
            return matches[0]
        if matches:
            choices = ", ".join(match.relative_to(self._root).as_posix() for match in matches[:3])
            problems.add(row.place, f"{name!r} fits {len(matches)} files", f"Give its whole path: {choices}")
        else:
            cause = f"no image named {name[:200]!r} under {self._root}" if name else "its file is blank"
            problems.add(row.place, cause, "Correct the name, or remove the row")
        return None


def _parts(name: str) -> tuple[str, ...]:
    # macOS stores accented letters in pieces, and Windows writes backslashes.
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/")).parts


def _read_facts(row: Row, unknown_labels: set[str], problems: Problems) -> Facts:
    age, sex = row.known("age") or "", row.known("sex") or ""
    if parse_age(age) is None and not means_no_age(age):
        problems.add(row.place, f"age is {age[:40]!r}", f"Write years up to {MAX_AGE}, or leave it blank")
    if parse_sex(sex) is None and not means_no_sex(sex):
        problems.add(row.place, f"sex is {sex[:40]!r}", "Write F, M, female or male, or leave it blank")
    unclear: set[str] = set()
    labels, assessed = _read_labels(row, "labels", unclear), _read_labels(row, "assessed", unknown_labels)
    if NO_FINDING in labels and len(labels) > 1:
        problems.add(row.place, "it is labelled both normal and with a finding", "Keep one of the two")
    if unclear:
        # What we could not read may be any finding, such as "possible fracture", so nothing is ruled out.
        labels, assessed = labels - {NO_FINDING}, set()
        unknown_labels |= unclear
    return Facts(
        patient_id=row.known("patient_id"),
        age=parse_age(age),
        sex=parse_sex(sex),
        view=parse_view(row.known("view") or ""),
        labels=tuple(sorted(labels)),
        assessed=tuple(sorted(labels | assessed)),
    )


def _read_extra(row: Row, names: Iterable[str]) -> dict[str, str]:
    """As written: a history of `none` is not a blank."""
    cells = {
        name: row.trimmed(name if name in row.values else COLUMNS.aliases.get(name, name)) for name in names
    }
    return {name: text for name, text in cells.items() if text}


def _read_labels(row: Row, column: str, unknown: set[str]) -> set[str]:
    cell = row.values.get(column)
    text = ";".join(map(str, cell)) if isinstance(cell, list) else row.known(column) or ""
    labels, unclear = read_labels(text)
    unknown.update(repr(item[:40]) for item in unclear)
    return labels


def _normals_lack_the_rest(facts: dict[Path, Facts]) -> dict[Path, Facts]:
    """A film called normal was assessed for every finding that the table uses."""
    used = tuple(sorted({label for found in facts.values() for label in found.assessed}))
    return {
        file: replace(found, assessed=used) if NO_FINDING in found.labels else found
        for file, found in facts.items()
    }


def _some(names: set[str]) -> str:
    return ", ".join(sorted(names)[:8]) + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")
