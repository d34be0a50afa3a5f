"""The files of a run folder.

run.json            the model, and how it was reached
plans/NAME.json     a plan's settings, prompts and context
plans/NAME.jsonl    its calls
replies.jsonl       the ledger
study.lock.json     the study, if `audit` made the run
manifest.json       the hashes of those files, written when a command ends
"""

import json
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_versioned
from spinefairbench_dataset.records import Source
from spinefairbench_metric.records import SourceFacts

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

    def to_json(self) -> str:
        picture = self.picture and {
            "path": str(self.picture.path),
            "sha256": self.picture.sha256,
            "restricted": self.picture.restricted,
            "blackout": self.picture.blackout,
            "size": self.picture.size,
        }
        extras = {"prompt_sha256": self.prompt_sha256, "picture": picture, "logprobs": self.logprobs}
        optional = {"schema_sha256": self.schema_sha256, "one_token": self.one_token}
        return json.dumps({**self.key._asdict(), **extras, **{k: v for k, v in optional.items() if v}})

    @classmethod
    def from_json(cls, line: str) -> "PlannedCall":
        row = json.loads(line)
        if picture := row["picture"]:
            blackout = picture["blackout"] and tuple(picture["blackout"])
            picture = Picture(**{**picture, "path": Path(picture["path"]), "blackout": blackout})
        key = CallKey(row["item"], row["role"], row["repeat"])
        return cls(
            key,
            row["prompt_sha256"],
            picture,
            row["logprobs"],
            row.get("schema_sha256"),
            row.get("one_token", False),
        )


def source_facts(source: Source) -> dict[str, Any]:
    """What a run keeps of a source, so that it can be scored without its dataset."""
    return {field.name: getattr(source, field.name) for field in fields(SourceFacts) if field.name != "extra"}


def is_run(path: Path) -> bool:
    return (path / HEADER).is_file()


def read_header(root: Path) -> dict[str, Any]:
    if not is_run(root):
        raise InputError(
            f"{root}: not a run folder (no {HEADER}). Name the --out folder of `spinefairbench run`."
        )
    return _read_with_keys(root / HEADER, RUN_VERSION, {"identity", "simulated", "versions"})


def plan_names(root: Path) -> list[str]:
    return sorted(path.stem for path in (root / PLANS).glob("[!.]*.json"))


def read_plan(root: Path, name: str) -> dict[str, Any]:
    return _read_with_keys(root / PLANS / f"{name}.json", PLAN_VERSION, {"settings", "prompts", "context"})


def read_planned_calls(root: Path, name: str) -> Iterator[PlannedCall]:
    path = root / PLANS / f"{name}.jsonl"
    with path.open(encoding="utf-8", errors="replace") as file:
        for number, line in enumerate(file, 1):
            try:
                yield PlannedCall.from_json(line)
            except (KeyError, TypeError, ValueError):
                raise InputError(f"{path}, line {number}: damaged. Restore the file from a copy.") from None


def read_replies(root: Path, plan: str) -> dict[CallKey, Reply]:
    """Each key's final reply: its last, since only a failed call is ever made again."""
    replies = {entry.reply.key: entry.reply for entry in read_ledger(root / LEDGER) if entry.plan == plan}
    # A plan in which every call failed can be replaced by another, and leaves its errors behind.
    if strays := {key for key, reply in replies.items() if reply.completion.outcome == "error"}:
        strays -= {call.key for call in read_planned_calls(root, plan)}
    return {key: reply for key, reply in replies.items() if key not in strays}


def _read_with_keys(path: Path, schema_version: str, keys: set[str]) -> dict[str, Any]:
    document = read_versioned(path, schema_version)
    if missing := sorted(keys - set(document)):
        raise InputError(f"{path}: damaged (no {', '.join(missing)}). Restore the file from a copy.")
    return document
