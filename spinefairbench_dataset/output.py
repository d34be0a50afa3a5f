"""The folder that `prepare` fills. Its journal lets the same command resume, and redo nothing."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from tqdm import tqdm

from .errors import InputError
from .files import naming_a_full_disk, sha256_file, sha256_json, sha256_text, write_bytes, write_jsonl
from .folders import JOURNAL, file_stamp
from .radiograph import UnreadableImage
from .records import ImageFile
from .render import Rendering, Size, doubts, naming_faults, read_radiograph, unreadable
from .similarity import agreement
from .store import INDEX, Kind, PreparedDataset, open_dataset, store_image
from .workers import in_workers

JOURNAL_VERSION = "spinefairbench-prepare-journal-v1"
# Part of every job's key, so a change to how images are rendered must raise it.
_RENDERER = 2
# Below this many bytes of input, starting workers costs more than it saves.
_WORTH_WORKERS = 4 << 20
_COMMITTED = "committed"
_ORIGIN = "origin"
_LOCK = ".lock"


@dataclass(frozen=True)
class Job:
    """Render one source, and copy its released edits (by cell) to lie beside it."""

    source_id: str
    path: Path
    rendering: Rendering
    edits: Mapping[str, Path] = field(default_factory=dict)

    def key(self) -> str:
        inputs = {name: file_stamp(path) for name, path in {"source": self.path, **self.edits}.items()}
        return sha256_json(
            [_RENDERER, self.source_id, str(self.path.resolve()), asdict(self.rendering), inputs]
        )


@dataclass(frozen=True)
class Stored:
    """What a job left. `images` has `source` and each cell, and `agreement` each cell."""

    images: Mapping[str, ImageFile]
    input_sha256: str
    film_size: Size
    agreement: Mapping[str, float]
    doubts: Sequence[str] = ()

    def provenance(self, rendering: Rendering) -> dict[str, Any]:
        return {"input_sha256": self.input_sha256, "input_size": self.film_size, **asdict(rendering)}


@dataclass(frozen=True)
class Preparation:
    """A prepared dataset, and what became of the inputs."""

    dataset: PreparedDataset
    rendered: int = 0
    reused: int = 0
    # Each message names a file and its fault.
    skipped: Sequence[str] = ()
    notes: Sequence[str] = ()
    # The file behind each source. It stays out of the dataset, since paths can hold patients' names.
    files: Mapping[str, Path] = field(default_factory=dict)


@contextmanager
def sole_writer(root: Path, *, wait: bool = False) -> Iterator[None]:
    """Hold a dataset's folder against any other `prepare`. The lock ends with its process."""
    if root.exists() and not root.is_dir():
        raise InputError(f"{root}: it exists and is not a prepared dataset. Choose a new or empty --out.")
    existed = root.exists()
    root.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(root / _LOCK).acquire(timeout=-1 if wait else 0)
    except Timeout:
        raise InputError(
            f"{root}: another command is writing there. Wait for it, or choose another --out."
        ) from None
    try:
        with lock:
            yield
    finally:
        # A command that was refused leaves nothing behind.
        if not (root / INDEX).exists() and not (root / JOURNAL).exists():
            with suppress(OSError):
                (root / _LOCK).unlink(missing_ok=True)
                if not existed:
                    root.rmdir()


class OutputFolder:
    """Refuses any folder but an empty one, or one that holds a dataset of the same kind."""

    def __init__(self, root: Path, kind: Kind) -> None:
        self.root = root.resolve()
        self.rendered = self.reused = 0
        self.previous = open_dataset(root) if (root / INDEX).is_file() else None
        if self.previous and self.previous.kind != kind:
            raise InputError(
                f"{root}: it holds a dataset of another kind ({self.previous.kind}). Choose another --out."
            )
        ours = self.previous or (root / JOURNAL).is_file()
        if not ours and root.exists() and (not root.is_dir() or any(root.glob("[!.]*"))):
            raise InputError(f"{root}: it exists and is not a prepared dataset. Choose a new or empty --out.")
        self._journal = dict(self._read_journal())
        self._used: set[str] = set()
        self._origin: str | None = None

    def check_origin(self, images: Path, jobs: Sequence[Job]) -> None:
        """Refuse to drop or replace sources, unless it is their own folder that has changed."""
        origin = sha256_text(str(images.resolve()))
        earlier = self.previous.sources if self.previous else {}
        paths = {job.source_id: job.path for job in jobs}
        known = self._journal.get(_ORIGIN)
        if known == origin:
            lost = [] if earlier.keys() & paths.keys() else list(earlier)
        else:
            lost = [
                name
                for name, source in earlier.items()
                if name not in paths or sha256_file(paths[name]) != source.provenance.get("input_sha256")
            ]
        # Where the folder is not on record, one film in common shows it to be the same.
        if lost and (known or len(lost) == len(earlier)):
            raise InputError(
                f"{self.root}: it holds {len(lost):,} sources that are not in {images}, such as {lost[0]}, "
                "and they would be deleted. Choose another --out, or name a folder that holds all the images."
            )
        self._origin = origin

    def notes(self, dataset: PreparedDataset, stored: Mapping[str, Stored]) -> list[str]:
        """What may be wrong with the films, and what `dataset` changes that earlier runs relied on."""
        groups = defaultdict(list)
        for source_id, result in stored.items():
            for doubt in result.doubts:
                groups[f"Images that are {doubt}"].append(source_id)
        for source_id, source in (self.previous.sources if self.previous else {}).items():
            if source_id not in dataset.sources:
                groups["Sources of the last `prepare` that are now removed"].append(source_id)
            elif dataset.sources[source_id].image != source.image:
                groups["Sources whose image has changed, so that earlier runs cannot resume"].append(
                    source_id
                )
        return [f"{title}: {len(ids):,}, such as {', '.join(ids[:3])}." for title, ids in groups.items()]

    def remember(self, inputs: Any, compute: Callable[[], Any]) -> Any:
        """The JSON value that `compute` gave for these inputs, in this run or an earlier one."""
        key = sha256_json(inputs)
        if key not in self._journal:
            self._record(key, compute())
        self._used.add(key)
        return self._journal[key]

    def store(self, jobs: Sequence[Job]) -> tuple[dict[str, Stored], list[str]]:
        """Do the jobs that are not done. Gives what is stored by source id, and the unreadable files."""
        keys = {job.source_id: job.key() for job in jobs}
        pending = [job for job in jobs if not self._is_done(keys[job.source_id])]
        self.reused += len(jobs) - len(pending)
        if pending:
            self._claim()
        for job, result in self._run(pending):
            if isinstance(result, Stored):
                stamps = {image.path: file_stamp(self.root / image.path) for image in result.images.values()}
                self._record(keys[job.source_id], {"stored": asdict(result), "stamps": stamps})
                self.rendered += 1
            else:
                fault = result or str(unreadable(job.path, "its decoder crashed"))
                # Not written down: it names a path, and may pass once a decoder is installed.
                self._journal[keys[job.source_id]] = {"fault": fault}
        entries = {source_id: self._journal[key] for source_id, key in keys.items()}
        self._used.update(key for key in keys.values() if "stored" in self._journal[key])
        stored = {name: _from_json(entry["stored"]) for name, entry in entries.items() if "stored" in entry}
        return stored, [entry["fault"] for entry in entries.values() if "fault" in entry]

    def commit(self, dataset: PreparedDataset) -> PreparedDataset:
        """Save the index, then delete the images that we wrote earlier and it no longer names."""
        sources = {source_id: source.to_json() for source_id, source in dataset.sources.items()}
        signature = sha256_json(asdict(dataset) | {"root": None, "sources": sources})
        same_images = self.previous is not None and self.previous.fingerprint == dataset.fingerprint
        # With nothing new, the index is left with what `qc` or `readers` has since added to it.
        if not same_images or self._journal.get(_COMMITTED) != signature:
            self._record(_COMMITTED, None)
            dataset.save()
            self._record(_COMMITTED, signature)
        if self._journal.get(_ORIGIN, False) != self._origin:
            self._record(_ORIGIN, self._origin)
        self._used |= {_COMMITTED, _ORIGIN}
        dataset = open_dataset(self.root)
        written = {path for entry in self._journal.values() if _is_job(entry) for path in entry["stamps"]}
        for path in (written | _image_paths(self.previous)) - _image_paths(dataset):
            self._delete_image(path)
        if self._used != set(dict(self._read_journal())):
            write_jsonl(self.root / JOURNAL, (self._line(key) for key in sorted(self._used)))
        return dataset

    def _run(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Stored | str | None]]:
        work = partial(_do, self.root)
        large = len(jobs) > 1 and sum(job.path.stat().st_size for job in jobs) > _WORTH_WORKERS
        results = in_workers(work, jobs) if large else ((job, work(job)) for job in jobs)
        yield from tqdm(results, "Rendering", len(jobs), unit="image", disable=None if jobs else True)

    def _is_done(self, key: str) -> bool:
        entry = self._journal.get(key)
        return _is_job(entry) and all(
            file_stamp(self.root / path) == stamp for path, stamp in self._journal[key]["stamps"].items()
        )

    def _delete_image(self, relative: str) -> None:
        path = self.root / relative
        if path.parent.resolve().is_relative_to(self.root / "images"):
            path.unlink(missing_ok=True)
            with suppress(OSError):
                path.parent.rmdir()

    def _claim(self) -> None:
        self.root.mkdir(parents=True, exist_ok=True)
        (self.root / JOURNAL).open("a").close()

    def _line(self, key: str) -> dict[str, Any]:
        return {"schema_version": JOURNAL_VERSION, "key": key, "value": self._journal[key]}

    def _record(self, key: str, value: Any) -> None:
        self._claim()
        self._journal[key] = value
        with (
            naming_a_full_disk(self.root / JOURNAL),
            (self.root / JOURNAL).open("a", encoding="utf-8") as file,
        ):
            # The first newline closes any line that an interrupted run left open.
            file.write(f"\n{json.dumps(self._line(key))}")

    def _read_journal(self) -> Iterator[tuple[str, Any]]:
        with suppress(FileNotFoundError), (self.root / JOURNAL).open("rb") as file:
            for line in file:
                with suppress(ValueError, KeyError, TypeError):
                    if (entry := json.loads(line))["schema_version"] == JOURNAL_VERSION:
                        yield entry["key"], entry["value"]


def _do(root: Path, job: Job) -> Stored | str:
    """Runs in a worker. An unreadable source gives its message."""
    try:
        with naming_faults(job.path):
            radiograph = read_radiograph(job.path)
            film = job.rendering.tone(radiograph)
    except UnreadableImage as fault:
        return str(fault)
    picture = job.rendering.frame(film)
    images = {"source": store_image(root, job.source_id, "source", picture)}
    for cell, edit in job.edits.items():
        # Byte for byte, so that the authors' checksums still hold.
        path = f"images/{job.source_id}/{cell}.png"
        write_bytes(root / path, edit.read_bytes())
        images[cell] = ImageFile(path, sha256_file(root / path))
    scores = {
        cell: agreement(picture, Rendering().apply(read_radiograph(edit))) for cell, edit in job.edits.items()
    }
    return Stored(images, sha256_file(job.path), film.size, scores, doubts(radiograph, film))


def _is_job(entry: Any) -> bool:
    return isinstance(entry, dict) and "stamps" in entry


def _from_json(row: Mapping[str, Any]) -> Stored:
    images = {name: ImageFile(**image) for name, image in row["images"].items()}
    width, height = row["film_size"]
    return Stored(images, row["input_sha256"], (width, height), row["agreement"], row["doubts"])


def _image_paths(dataset: PreparedDataset | None) -> set[str]:
    if dataset is None:
        return set()
    sources = [image for source in dataset.sources.values() for image in (source.image, source.mask)]
    return {image.path for image in (*sources, *(pair.image for pair in dataset.pairs)) if image}
