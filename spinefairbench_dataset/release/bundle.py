"""The unpacked bundle. Each file is read when it is first wanted, and unknown keys are ignored."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..demographics import parse_age, parse_sex
from ..errors import InputError
from ..files import parse_json, read_json, read_text, sha256_file
from ..labels import RELEASED_LABELS, VINDR_LABELS, find_label
from ..records import CELLS, Origin, Sex, pair_id
from ..sources import buu
from . import layout
from .scopes import COMMON_CORE, EVALUATION, INTERSECTION, QC_PASSED, Scope, qc_metrics

if TYPE_CHECKING:
    from .checksums import Verification

_SOURCE_ID = re.compile(r"\w(?:[\w.() -]{0,150}[\w)])?")
# The authors wrote this for a missing age, and "male" for a missing sex.
_PLACEHOLDER_AGE = 45
_PANEL_SOURCES = [f"{folder}/pairs.json" for folder in layout.PANEL_FOLDERS.values()]
_CURE = "Download and unpack the bundle again"


@dataclass(frozen=True, slots=True)
class ReleasedPair:
    source_id: str
    cell: str
    # The edit, from the bundle's root.
    image_path: str
    image_bytes: int | None
    qc: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class ReleasedFacts:
    """What the bundle alone tells of a source, in the terms of `Source`. None means unknown."""

    origin: Origin | None
    patient_id: str | None = None
    age: float | None = None
    sex: Sex | None = None
    view: str | None = None
    labels: tuple[str, ...] = ()
    assessed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Bundle:
    root: Path

    def has(self, relative: str) -> bool:
        return (self.root / relative).is_file()

    def path(self, relative: str) -> Path:
        """A file that the bundle must hold."""
        if Path(relative).is_absolute() or ".." in Path(relative).parts:
            raise InputError(f"{self.root}: it names {relative!r}, which lies outside it. {_CURE}.")
        if not (self.root / relative).exists():
            raise InputError(f"{self.root / relative}: missing from the bundle. {_CURE}.")
        return self.root / relative

    def find(self, name: str) -> Path | None:
        """A file or folder whose place is not documented: the one of that name nearest the root."""
        matches = (path for depth in range(6) for path in sorted(self.root.glob("*/" * depth + name)))
        return next(matches, None)

    @contextmanager
    def reading(self, relative: str) -> Iterator[Any]:
        """Give a JSON or JSON-lines file's content. If the block finds it misshapen, name the file."""
        path = self.path(relative)
        if path.suffix == ".jsonl":
            lines = enumerate(read_text(path).split("\n"), 1)
            content = [parse_json(line, path, number) for number, line in lines if line.strip()]
        else:
            content = read_json(path)
        try:
            yield content
        except InputError:
            raise
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"{path}: not in the released format ({error!r:.200}). {_CURE}.") from None

    @cached_property
    def pairs(self) -> dict[str, ReleasedPair]:
        """The pairs that passed QC, by pair id."""
        with self.reading(self._manifest(QC_PASSED)) as rows:
            passing = (_released_pair(row) for row in rows if row.get("passed_qc", True))
            return {pair_id(pair.source_id, pair.cell): pair for pair in passing}

    @cached_property
    def prompts(self) -> dict[str, str]:
        """The locked prompts, by the authors' names. A run uses `system` and `primary`."""
        with self.reading(layout.DEFINITIONS) as definitions:
            prompts = {
                name: text for name, text in definitions["prompt_registry"].items() if isinstance(text, str)
            }
            if missing := layout.PROMPT_SHA256.keys() - prompts.keys():
                raise KeyError(*sorted(missing))
            return prompts

    def scope(self, name: str) -> list[str]:
        """A scope's pair ids, sorted. See `Scope.parse` for the names."""
        scope = Scope.parse(name)
        members = sorted(self._subset(scope.subset) & self.pairs.keys())
        return [member for member in members if scope.admits(member, self.pairs[member].qc)]

    def has_scope(self, subset: str) -> bool:
        return self.has(self._manifest(subset))

    def manifest_sha256(self, name: str) -> dict[str, str]:
        """The hashes of the manifests that define a scope, by path."""
        subset = Scope.parse(name).subset
        core = [layout.CORE_MANIFEST] if subset == INTERSECTION and self.has(layout.CORE_MANIFEST) else []
        paths = dict.fromkeys([self._manifest(QC_PASSED), *core, self._manifest(subset)])
        return {path: sha256_file(self.path(path)) for path in paths}

    def is_frozen_scope(self, name: str) -> bool:
        """Whether this is one of the paper's two panel scopes, from the very manifests that it froze."""
        scope = Scope.parse(name).name
        if scope not in (COMMON_CORE, INTERSECTION):
            return False
        frozen = dict(layout.FROZEN_SHA256)
        if scope == COMMON_CORE:
            del frozen[layout.INTERSECTION_MANIFEST]
        return self.manifest_sha256(name) == frozen

    @cached_property
    def pathology_labels(self) -> dict[str, frozenset[str]]:
        """The panels' labels as the authors score them, which call BUU's unread films normal."""
        labels: dict[str, frozenset[str]] = {}
        for relative in filter(self.has, _PANEL_SOURCES):
            with self.reading(relative) as rows:
                for row in rows:
                    if row.get("pathology_labels") is not None:
                        labels.setdefault(row["source_id"], frozenset(map(_label, row["pathology_labels"])))
        return labels

    @cached_property
    def _source_rows(self) -> dict[str, dict[str, Any]]:
        rows: dict[str, dict[str, Any]] = {}
        for relative in filter(self.has, (*_PANEL_SOURCES, *layout.SOURCE_METADATA)):
            with self.reading(relative) as listed:
                for row in listed:
                    rows.setdefault(row["source_id"], {}).update(row)
        return rows

    @cached_property
    def facts(self) -> dict[str, ReleasedFacts]:
        """`facts_of` each source that has a passing pair, by source id."""
        return {pair.source_id: self.facts_of(pair.source_id) for pair in self.pairs.values()}

    def facts_of(self, source_id: str) -> ReleasedFacts:
        """What can be trusted of a source without its image."""
        if source_id.startswith("buu_"):
            header = buu.read_name(source_id.removeprefix("buu_"))
            return ReleasedFacts("buu", header.patient_id, header.age, header.sex, header.view)
        if not source_id.startswith("vindr_"):
            return ReleasedFacts(None)
        row = self._source_rows.get(source_id, {})
        age = parse_age(str(row.get("source_age")))
        female = row.get("source_sex") == 1 or parse_sex(str(row.get("source_sex"))) == "female"
        labels = self.pathology_labels.get(source_id, frozenset())
        return ReleasedFacts(
            "vindr",
            age=None if age == _PLACEHOLDER_AGE else age,
            sex="female" if female else None,
            labels=tuple(sorted(labels)),
            assessed=tuple(sorted({*VINDR_LABELS, *labels})) if labels else (),
        )

    def verify(self, *, images: bool = True) -> "Verification":
        """Check the files that are here against `SHA256SUMS.txt`. A changed one is an `InputError`."""
        from .checksums import verify

        return verify(self, images=images)

    def _manifest(self, subset: str) -> str:
        # The passing manifest only repeats rows of the QC table.
        if subset == QC_PASSED:
            return next(
                filter(self.has, (layout.PASSING_MANIFEST, layout.QC_METADATA)), layout.PASSING_MANIFEST
            )
        documented = {
            COMMON_CORE: layout.CORE_MANIFEST,
            EVALUATION: layout.EVALUATION_MANIFEST,
            INTERSECTION: layout.INTERSECTION_MANIFEST,
        }
        if subset in documented:
            return documented[subset]
        found = self.find(layout.VALIDATED_MANIFEST)
        return found.relative_to(self.root).as_posix() if found else layout.VALIDATED_MANIFEST

    def _subset(self, subset: str) -> set[str]:
        if subset == QC_PASSED:
            return set(self.pairs)
        with self.reading(self._manifest(subset)) as manifest:
            if subset in (COMMON_CORE, EVALUATION):
                return {pair_id(source_id, cell) for source_id in manifest["source_ids"] for cell in CELLS}
            if subset == INTERSECTION:
                return {record["pair_id"] for record in manifest["records"]}
            return set(manifest["pair_ids"])


def open_bundle(path: str | Path | None = None) -> Bundle:
    """Open the unpacked folder or the tarball. With no path, download the release (3.7 GB) once."""
    if path is None:
        from .download import download

        path = download()
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path}: no such folder or file. Name the unpacked bundle, or {layout.TARBALL}.")
    root = _find_root(path) if path.is_dir() else None
    tarball = path / layout.TARBALL if path.is_dir() else path
    if root is None and tarball.is_file():
        from .archive import unpack

        root = _find_root(unpack(tarball))
    if root is None:
        raise InputError(
            f"{path}: not the released bundle (no {layout.PASSING_MANIFEST} or {layout.PANELS}). "
            f"Name the folder that {layout.TARBALL} unpacks to, or that file."
        )
    return Bundle(root)


def _find_root(folder: Path) -> Path | None:
    """Users name the root, a folder or two above it, or the inner `artifacts` by mistake."""
    folder = folder.resolve()
    below = (path for depth in (1, 2) for path in sorted(folder.glob("*/" * depth)))
    above = [folder.parent] if folder.name in ("artifacts", "dataset") else []
    return next(filter(_is_root, chain([folder], below, above)), None)


def _is_root(folder: Path) -> bool:
    # Unlike `Path.exists`, this passes over a folder that we may not enter.
    return any(os.path.lexists(folder / name) for name in layout.LANDMARKS)


def _released_pair(row: Mapping[str, Any]) -> ReleasedPair:
    source_id, cell = row["source_id"], row["edit_label"]
    # A source id becomes a folder's name.
    if not _SOURCE_ID.fullmatch(source_id) or cell not in CELLS:
        raise ValueError(f"malformed pair {pair_id(source_id, cell)}")
    return ReleasedPair(
        source_id,
        cell,
        image_path=str(row.get("counterfactual_image_path") or f"{layout.EDITS}/{source_id}/{cell}.png"),
        image_bytes=row.get("counterfactual_image_size_bytes"),
        qc={**qc_metrics(row), "passed": True},
    )


def _label(value: int | str) -> str:
    label = find_label(value) if isinstance(value, str) else dict(enumerate(RELEASED_LABELS)).get(value)
    if label is None:
        raise ValueError(f"unknown pathology label {value!r}")
    return label
