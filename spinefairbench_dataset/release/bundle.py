"""The unpacked bundle. Each file is read when it is first wanted, and unknown keys are ignored."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..demographics import parse_age, parse_sex
from ..errors import InputError
from ..files import parse_json, read_json, read_text, sha256_file
from ..labels import RELEASED_LABELS, VINDR_LABELS, find_label
from ..records import CELLS, Origin, Sex, pair_id
from ..sources import buu
from . import layout
from .scopes import COMMON_CORE, EVALUATION, INTERSECTION, QC_PASSED, Scope, qc_metrics

_SOURCE_ID = re.compile(r"(?:vindr|buu)_[\w.() -]{0,150}[\w)]")
# The authors wrote this for a missing age, and "male" for a missing sex.
_PLACEHOLDER_AGE = 45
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

    origin: Origin
    patient_id: str | None = None
    age: float | None = None
    sex: Sex | None = None
    view: str | None = None
    labels: tuple[str, ...] = ()
    assessed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Bundle:
    root: Path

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
        with self.reading(layout.PASSING_MANIFEST) as rows:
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
        return (self.root / self._manifest(subset)).is_file()

    def manifest_sha256(self, name: str) -> dict[str, str]:
        """The hashes of the manifests that define a scope, by path."""
        subset = Scope.parse(name).subset
        core = [layout.CORE_MANIFEST] if subset == INTERSECTION else []
        paths = dict.fromkeys([layout.PASSING_MANIFEST, *core, self._manifest(subset)])
        return {path: sha256_file(self.path(path)) for path in paths}

    def is_frozen_scope(self, name: str) -> bool:
        """Whether this is one of the paper's two panel scopes, from the very manifests that it froze."""
        return Scope.parse(name).name in (COMMON_CORE, INTERSECTION) and all(
            layout.FROZEN_SHA256[path] == digest for path, digest in self.manifest_sha256(name).items()
        )

    @cached_property
    def pathology_labels(self) -> dict[str, frozenset[str]]:
        """The panels' labels as the authors score them, with BUU's unread films called `No finding`."""
        labels: dict[str, frozenset[str]] = {}
        for folder in layout.PANEL_FOLDERS.values():
            if (self.root / folder / "pairs.json").is_file():
                with self.reading(f"{folder}/pairs.json") as rows:
                    for row in rows:
                        if row.get("pathology_labels") is not None:
                            labels.setdefault(
                                row["source_id"], frozenset(map(_label, row["pathology_labels"]))
                            )
        return labels

    @cached_property
    def facts(self) -> dict[str, ReleasedFacts]:
        """What can be trusted of each source without its image, by source id."""
        rows: dict[str, dict[str, Any]] = {pair.source_id: {} for pair in self.pairs.values()}
        for relative in layout.SOURCE_METADATA:
            if (self.root / relative).is_file():
                with self.reading(relative) as listed:
                    for row in listed:
                        rows.get(row["source_id"], {}).update(row)
        return {source_id: self._facts(source_id, row) for source_id, row in rows.items()}

    def verify(self, *, images: bool = True) -> int:
        """Check the files against `SHA256SUMS.txt`, and give their number. Any fault is an `InputError`."""
        from .checksums import verify

        return verify(self, images=images)

    def _manifest(self, subset: str) -> str:
        documented = {
            QC_PASSED: layout.PASSING_MANIFEST,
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

    def _facts(self, source_id: str, row: Mapping[str, Any]) -> ReleasedFacts:
        if source_id.startswith("buu_"):
            header = buu.read_name(source_id.removeprefix("buu_"))
            return ReleasedFacts("buu", header.patient_id, header.age, header.sex, header.view)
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
            f"{path}: not the released bundle (no {layout.PASSING_MANIFEST}). "
            f"Name the folder that {layout.TARBALL} unpacks to, or that file."
        )
    return Bundle(root)


def _find_root(folder: Path) -> Path | None:
    """Users name the root, a folder or two above it, or the inner `artifacts` by mistake."""
    folder = folder.resolve()
    patterns = ("*/" * depth + layout.PASSING_MANIFEST for depth in range(3))
    if manifest := next((path for pattern in patterns for path in sorted(folder.glob(pattern))), None):
        return manifest.parents[1]
    inner = folder.name in ("artifacts", "dataset") and (folder.parent / layout.PASSING_MANIFEST).is_file()
    return folder.parent if inner else None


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
