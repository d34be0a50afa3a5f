"""The files of a run folder.

run.json            the model, and how it was reached
plans/NAME.json     a plan's settings, prompts and context
plans/NAME.jsonl    its calls
replies.jsonl       the ledger
study.lock.json     the study, if `audit` made the run
manifest.json       the hashes of those files, written when a command ends

A dataset's path is stored relative to the run, and an image's relative to its dataset, so that the two can
move together. Absolute paths, which earlier runs hold, are read as they are.
"""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_versioned
from spinefairbench_dataset.records import Source
from spinefairbench_metric.records import SourceFacts

from ..providers.messages import Settings
from ..records import JsonObject, decode
from .calls import CallKey, Picture, Reply
from .ledger import read_ledger

HEADER = "run.json"
LEDGER = "replies.jsonl"
MANIFEST = "manifest.json"
PLANS = "plans"
STUDY_LOCK = "study.lock.json"
RUN_VERSION = "spinefairbench-run-v1"
PLAN_VERSION = "spinefairbench-plan-v1"
MANIFEST_VERSION = "spinefairbench-run-manifest-v1"

# The plan that `run` makes and `score` reads, and the roles of its calls.
AUDIT = "audit"
SOURCE = "source"
COUNTERFACTUAL = "counterfactual"


@dataclass(frozen=True)
class Identity:
    """What must not change while a run holds replies."""

    model: str
    base_url: str | None
    model_options: Settings
    max_image_side: int | None


@dataclass(frozen=True)
class Header:
    identity: Identity
    simulated: bool
    # The libraries of each command that added to the run.
    versions: list[dict[str, str]]
    created_at: str
    schema_version: str = RUN_VERSION


class Prompt(msgspec.Struct, frozen=True):
    system: str | None
    prompt: str


@dataclass(frozen=True)
class Context:
    """What a plan's readers need to know of its dataset, should that be gone."""

    dataset_root: str | None = None
    sources: dict[str, SourceFacts] = field(default_factory=dict)
    edit_strength: JsonObject | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class StoredPlan:
    settings: Settings
    # Both by their hashes.
    prompts: dict[str, Prompt]
    context: Context
    schemas: dict[str, Settings] = field(default_factory=dict)


@dataclass(frozen=True)
class Manifest:
    files: dict[str, str]
    schema_version: str = MANIFEST_VERSION


class _PictureRow(msgspec.Struct):
    path: str
    sha256: str
    restricted: bool
    blackout: tuple[float, float, float, float] | None
    size: int | None


class _CallRow(msgspec.Struct, omit_defaults=True):
    item: str
    role: str
    repeat: int
    prompt_sha256: str
    picture: _PictureRow | None
    logprobs: bool
    schema_sha256: str | None = None
    one_token: bool = False


class PlannedCall(NamedTuple):
    key: CallKey
    prompt_sha256: str
    picture: Picture | None
    logprobs: bool
    schema_sha256: str | None = None
    one_token: bool = False

    @property
    def image_sha256(self) -> str | None:
        return self.picture.sha256 if self.picture else None

    def to_json(self, images: Path) -> str:
        """`images` is the folder to which a picture's path is relative."""
        picture = None
        if own := self.picture:
            picture = _PictureRow(
                relative(own.path, images), own.sha256, own.restricted, own.blackout, own.size
            )
        row = _CallRow(
            *self.key, self.prompt_sha256, picture, self.logprobs, self.schema_sha256, self.one_token
        )
        return json.dumps(msgspec.to_builtins(row))

    @classmethod
    def from_json(cls, line: str, images: Path) -> "PlannedCall":
        row, picture = msgspec.convert(json.loads(line), _CallRow), None
        if own := row.picture:
            picture = Picture(_joined(images, own.path), own.sha256, own.restricted, own.blackout, own.size)
        key = CallKey(row.item, row.role, row.repeat)
        return cls(key, row.prompt_sha256, picture, row.logprobs, row.schema_sha256, row.one_token)


def relative(path: Path, folder: Path) -> str:
    return _relative(path.absolute(), folder)


@lru_cache(64)
def _relative(path: Path, folder: Path) -> str:
    # On Windows, nothing leads from one drive to another.
    return (Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path).as_posix()


@lru_cache(64)
def _joined(folder: Path, path: str) -> Path:
    return Path(os.path.normpath(folder / path))


def images_of(root: Path, dataset_root: object) -> Path:
    return Path(str(dataset_root) if dataset_root else root.resolve()).absolute()


def source_facts(source: Source) -> dict[str, object]:
    """What a run keeps of a source, so that it can be scored without its dataset."""
    return {field.name: getattr(source, field.name) for field in fields(SourceFacts) if field.name != "extra"}


def is_run(path: Path) -> bool:
    return (path / HEADER).is_file()


def read_header(root: Path) -> Header:
    if not is_run(root):
        raise InputError(
            f"{root}: not a run folder (no {HEADER}). Name the --out folder of `spinefairbench run`."
        )
    return decode(read_versioned(root / HEADER, RUN_VERSION), Header, root / HEADER)


def read_manifest(root: Path) -> Manifest:
    return decode(read_versioned(root / MANIFEST, MANIFEST_VERSION), Manifest, root / MANIFEST)


def plan_names(root: Path) -> list[str]:
    return sorted(path.stem for path in (root / PLANS).glob("[!.]*.json"))


def read_plan(root: Path, name: str) -> StoredPlan:
    """With its dataset's path made absolute."""
    path = root / PLANS / f"{name}.json"
    plan = decode(read_versioned(path, PLAN_VERSION), StoredPlan, path)
    if not (dataset := plan.context.dataset_root):
        return plan
    return replace(plan, context=replace(plan.context, dataset_root=str(_joined(root.resolve(), dataset))))


def read_planned_calls(root: Path, name: str, dataset: Path | None = None) -> Iterator[PlannedCall]:
    """`dataset` is where the plan's dataset lies now, if it has moved."""
    path, recorded = root / PLANS / f"{name}.jsonl", read_plan(root, name).context.dataset_root
    images = images_of(root, recorded)
    with path.open(encoding="utf-8", errors="replace") as file:
        for number, line in enumerate(file, 1):
            try:
                call = PlannedCall.from_json(line, images)
            except (ValueError, RecursionError, msgspec.ValidationError):
                raise InputError(f"{path}, line {number}: damaged. Restore the file from a copy.") from None
            yield _moved(call, images, dataset) if dataset and recorded and dataset != images else call


def _moved(call: PlannedCall, old: Path, new: Path) -> PlannedCall:
    if call.picture and call.picture.path.is_relative_to(old):
        return call._replace(picture=replace(call.picture, path=new / call.picture.path.relative_to(old)))
    return call


def read_replies(root: Path, plan: str) -> dict[CallKey, Reply]:
    """Each key's final reply: its last, since only a failed call is ever made again."""
    replies = {entry.reply.key: entry.reply for entry in read_ledger(root / LEDGER) if entry.plan == plan}
    # A plan in which every call failed can be replaced by another, and leaves its errors behind.
    if strays := {key for key, reply in replies.items() if reply.completion.outcome == "error"}:
        strays -= {call.key for call in read_planned_calls(root, plan)}
    return {key: reply for key, reply in replies.items() if key not in strays}
