"""A prepared dataset, and its folder: `dataset.json` beside `images/<source_id>/<name>.png`."""

import hashlib
import io
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import msgspec

from .demographics import MAX_AGE
from .errors import InputError, Problems
from .files import read_versioned, sha256_json, write_bytes, write_json
from .records import CELLS, SHAM, ImageFile, Pair, Source

if TYPE_CHECKING:
    from PIL.Image import Image

    from .release.scopes import Scope

SCHEMA_VERSION = "spinefairbench-dataset-v1"
INDEX = "dataset.json"
EDIT_STRENGTH = "edit_strength.json"
EDIT_STRENGTH_VERSION = "spinefairbench-edit-strength-v1"

Kind = Literal["own", "phantoms", "release", "generated", "frozen"]
_Record = TypeVar("_Record", Source, Pair)
_CURE = "Correct it, or prepare the dataset again"


@dataclass(frozen=True)
class PreparedDataset:
    """Sources by id, and their pairs. Everything that makes or reads pairs meets here."""

    root: Path
    kind: Kind
    sources: Mapping[str, Source]
    pairs: Sequence[Pair]
    # Named subsets, as pair ids. A scope keeps the ids whose source is missing, so coverage shows.
    scopes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    default_scope: str | None = None
    # The bundle's locked prompts, by the authors' names.
    prompts: Mapping[str, str] = field(default_factory=dict)
    # True if some of the released pairs lack their source.
    partial: bool = False
    provenance: Mapping[str, Any] = field(default_factory=dict)

    def path(self, image: ImageFile) -> Path:
        return self.root / image.path

    @property
    def fingerprint(self) -> str:
        """Changes when any image or pair does, and not when the folder moves."""
        sources = sorted((source.source_id, source.image.sha256) for source in self.sources.values())
        pairs = sorted((pair.pair_id, pair.image.sha256 if pair.image else "") for pair in self.pairs)
        return sha256_json([sources, pairs])

    def scope_name(self, scope: str | None) -> str | None:
        """A scope's full name: by default the dataset's own default. The release's have short forms."""
        if scope and scope not in self.scopes and (released := self._released_scope(scope)):
            return released.name
        return scope or self.default_scope

    def pairs_in(self, scope: str | None) -> list[Pair]:
        """The pairs of a scope: by default the dataset's own default, and `all` for every pair."""
        scope = self.scope_name(scope)
        if scope is None or scope == "all":
            return list(self.pairs)
        if scope in self.scopes:
            wanted = set(self.scopes[scope])
            return [pair for pair in self.pairs if pair.pair_id in wanted]
        stricter = self._released_scope(scope)
        if stricter is None or stricter.subset not in self.scopes:
            known = ", ".join(["all", *sorted(self.scopes)])
            raise InputError(f"{self.root}: it has no scope {scope!r}. Choose from: {known}.")
        return [pair for pair in self.pairs_in(stricter.subset) if stricter.admits(pair.pair_id, pair.qc)]

    def _released_scope(self, name: str) -> "Scope | None":
        if self.kind != "release":
            return None
        from .release.scopes import Scope

        try:
            return Scope.parse(name)
        except InputError:
            return None

    def edit_strength(self) -> dict[str, Any] | None:
        """What `edit-strength` measured, or None if it has not run on these very images."""
        return read_edit_strength(self.root, self.fingerprint)

    def save(self) -> None:
        """Write the index, after the images: one atomic file, so a folder is whole or not yet a dataset."""
        index = {
            "schema_version": SCHEMA_VERSION,
            "kind": self.kind,
            "sources": [self.sources[source_id].to_json() for source_id in sorted(self.sources)],
            "pairs": [asdict(pair) for pair in sorted(self.pairs, key=lambda pair: pair.pair_id)],
            "scopes": {name: sorted(pair_ids) for name, pair_ids in self.scopes.items()},
            "default_scope": self.default_scope,
            "prompts": dict(self.prompts),
            "partial": self.partial,
            "provenance": dict(self.provenance),
        }
        write_json(self.root / INDEX, index)


def open_dataset(root: str | Path) -> PreparedDataset:
    """Open a folder that `prepare`, `generate` or `freeze` wrote."""
    root = Path(root)
    if not (root / INDEX).is_file():
        raise InputError(
            f"{root}: not a prepared dataset (no {INDEX}). Make one with `spinefairbench prepare`."
        )
    index = read_versioned(root / INDEX, SCHEMA_VERSION)
    problems = Problems()
    try:
        sources = [_record(row, Source, root, problems) for row in index["sources"]]
        pairs = [_record(row, Pair, root, problems) for row in index["pairs"]]
        problems.raise_if_any()
        bare = msgspec.convert({**index, "root": root.resolve(), "sources": {}, "pairs": []}, PreparedDataset)
    except (KeyError, TypeError, msgspec.ValidationError) as error:
        raise InputError(f"{root / INDEX}: damaged ({error!r}). Prepare the dataset again.") from None
    dataset = replace(bare, sources={s.source_id: s for s in sources if s}, pairs=list(filter(None, pairs)))
    _check(dataset, len(sources), problems)
    problems.raise_if_any()
    return dataset


def _record(row: object, kind: type[_Record], root: Path, problems: Problems) -> _Record | None:
    try:
        return msgspec.convert(row, kind)
    except msgspec.ValidationError as error:
        name = row.get("source_id") if isinstance(row, dict) else row
        problems.add(f"{root / INDEX}, {kind.__name__.lower()} {name!r:.100}", str(error), _CURE)
        return None


def _check(dataset: PreparedDataset, listed_sources: int, problems: Problems) -> None:
    """What an edit by hand can break, and types do not show."""
    place = dataset.root / INDEX
    if listed_sources > len(dataset.sources):
        problems.add(place, "two sources have one source_id", _CURE)
    for source in dataset.sources.values():
        if source.age is not None and not 0 < source.age <= MAX_AGE:
            problems.add(
                f"{place}, source {source.source_id!r}", f"age is {source.age}", "Write years, or null"
            )
    for pair in dataset.pairs:
        if pair.source_id not in dataset.sources:
            problems.add(f"{place}, pair {pair.pair_id!r}", "its source is not listed", _CURE)
        elif pair.cell not in CELLS and pair.cell != SHAM:
            problems.add(f"{place}, pair {pair.pair_id!r}", "there is no such cell", _CURE)


def read_edit_strength(root: Path, fingerprint: str) -> dict[str, Any] | None:
    if not (root / EDIT_STRENGTH).is_file():
        return None
    stored = read_versioned(root / EDIT_STRENGTH, EDIT_STRENGTH_VERSION)
    return stored if stored.get("dataset_fingerprint") == fingerprint else None


def store_image(root: Path, source_id: str, name: str, image: "Image") -> ImageFile:
    """Write an image of a source into a dataset's folder. `name` is `source`, `mask` or a cell."""
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    path = f"images/{source_id}/{name}.png"
    write_bytes(root / path, buffer.getvalue())
    return ImageFile(path, hashlib.sha256(buffer.getvalue()).hexdigest())
