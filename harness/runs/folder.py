"""Writing a run folder: one writer at a time, and never for two different experiments."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from filelock import FileLock, Timeout

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import atomic_path, sha256_file, sha256_json, write_json

from .. import __version__
from ..providers.hosts import route
from ..providers.messages import Settings
from ..records import encode
from . import layout
from .calls import Picture, Plan, Reply, prompt_sha256
from .history import History
from .index import CallIndex
from .layout import Header, Identity, Manifest, PlannedCall, Prompt
from .options import RunOptions

BATCHES = "batches"
_LOCK = ".lock"
_CURE = "Undo the change, or use a new --out folder"


def check_ours(root: Path) -> None:
    if root.exists() and not root.is_dir():
        raise InputError(f"{root}: this is a file. Give --out a folder.")
    # A study is locked before its run begins.
    if not layout.is_run(root) and any(path.name != layout.STUDY_LOCK for path in root.glob("[!.]*")):
        raise InputError(f"{root}: it holds other files, and is not a run. Give --out a new or empty folder.")


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """The system drops the lock when its process dies, so a killed run leaves none behind."""
    root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(root / _LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{root}: another process is writing this run. Wait for it, or stop it.") from None
    try:
        yield
    finally:
        lock.release()


def sealed_files(root: Path) -> dict[str, str]:
    paths = [root / name for name in (layout.HEADER, layout.LEDGER, layout.STUDY_LOCK)]
    paths += sorted((root / layout.PLANS).glob("[!.]*"))
    return {path.relative_to(root).as_posix(): sha256_file(path) for path in paths if path.is_file()}


def seal(root: Path) -> None:
    # On a full disk the run stays unsealed, which `verify` reports. The first fault is the one to show.
    with suppress(OSError):
        write_json(root / layout.MANIFEST, encode(Manifest(sealed_files(root))))


def token_cap(plan: Plan, options: RunOptions) -> int:
    return options.max_tokens or plan.max_tokens or options.provider.default_max_tokens


class Registration:
    """A plan, checked against what its run folder already holds. Nothing is written until `save`."""

    def __init__(
        self, plan: Plan, options: RunOptions, earlier: Callable[[Reply], None] | None = None
    ) -> None:
        if not re.fullmatch(r"\w[\w.-]*", plan.name):
            raise ValueError(f"A plan's name is a file name, and cannot be {plan.name!r}.")
        self.plan = plan
        self.options = options
        self.root = options.folder
        self.max_tokens = token_cap(plan, options)
        self.temperature = plan.temperature if options.temperature is None else options.temperature
        self._images = layout.images_of(self.root, plan.context.get("dataset_root"))
        self.index = CallIndex(self._images)
        self.history = History(self.root / layout.LEDGER, plan.name, self.index, earlier)
        self.prompts: dict[str, Prompt] = {}
        self.schemas: dict[str, Settings] = {}
        self.has_restricted_images = False

        # Until a reply is paid for, there is nothing to mix up: a mistyped model can simply be corrected.
        batched = {path.parent.name for path in (self.root / BATCHES).glob("*/[!.]*.json")}
        committed = self.history.answered_plans | batched
        problems = Problems()
        self._header = layout.read_header(self.root) if committed else None
        if self._header:
            self._compare(encode(self._header.identity), encode(self._identity()), problems)
        dataset = self._load_stored(problems) if plan.name in committed else plan.settings.get("dataset")
        self._add_calls(problems)
        # A dataset may grow, as after a pilot: each earlier call was just checked against its image.
        if dataset != plan.settings.get("dataset") and not self.index.extends():
            cause = "the dataset changed, and this command leaves out calls that the run holds"
            problems.add(
                self.root, cause, "If it only grew, raise or drop --limit. Or use a new --out folder"
            )
        problems.raise_if_any()

    def save(self) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        header = self._header or Header(self._identity(), self.options.provider.simulated, [], now)
        versions = {"spinefairbench": __version__, **dict(_versions(self.options.provider.libraries))}
        if versions not in header.versions:
            header.versions.append(versions)
        (self.root / layout.MANIFEST).unlink(missing_ok=True)
        write_json(self.root / layout.HEADER, encode(header))
        context = dict(self.plan.context)
        if "dataset_root" in context:
            context["dataset_root"] = layout.relative(self._images, self.root.resolve())
        stored = {"settings": self._settings(), "prompts": encode(self.prompts), "context": context}
        schemas = {"schemas": self.schemas} if self.schemas else {}
        write_json(
            self.root / layout.PLANS / f"{self.plan.name}.json",
            {"schema_version": layout.PLAN_VERSION, **stored, **schemas},
        )
        calls = self.root / layout.PLANS / f"{self.plan.name}.jsonl"
        with atomic_path(calls) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(line + "\n" for line in self.index.lines())

    def _identity(self) -> Identity:
        provider = self.options.provider
        options = {k: v for k, v in self.options.model_options.items() if k not in provider.operational}
        return Identity(self.options.model_name, route(provider.url), options, provider.max_side)

    def _settings(self) -> Settings:
        return {**self.plan.settings, "temperature": self.temperature, "max_tokens": self.max_tokens}

    def _compare(self, stored: Settings, wanted: Settings, problems: Problems) -> None:
        for name in sorted({*stored, *wanted}):
            old, new = stored.get(name), json.loads(json.dumps(wanted.get(name)))
            if old != new:
                was, now = ("unset" if value is None else json.dumps(value) for value in (old, new))
                problems.add(self.root, f"the {name.replace('_', '-')} changed from {was} to {now}", _CURE)

    def _load_stored(self, problems: Problems) -> object:
        """Gives the fingerprint of the stored plan's dataset, which is judged once the calls are known."""
        stored = layout.read_plan(self.root, self.plan.name)
        self._compare({**stored.settings, "dataset": None}, {**self._settings(), "dataset": None}, problems)
        self.prompts, self.schemas = stored.prompts, stored.schemas
        for call in layout.read_planned_calls(self.root, self.plan.name, self._images):
            self.index.add_stored(call)
        return stored.settings.get("dataset")

    def _add_calls(self, problems: Problems) -> None:
        hashes: dict[tuple[str | None, str], str] = {}
        checked: set[tuple[str, str]] = set()
        changes: dict[str, str] = {}
        for call in self.plan.calls:
            texts = (call.system, call.prompt)
            if texts not in hashes:
                hashes[texts] = prompt_sha256(*texts)
                self.prompts[hashes[texts]] = Prompt(*texts)
            schema = None
            if call.schema:
                self.schemas[schema := sha256_json(call.schema)] = call.schema
            logprobs = call.logprobs or call.one_token
            one_token = call.one_token or (call.logprobs and self.max_tokens == 1)
            planned = PlannedCall(call.key, hashes[texts], call.picture, logprobs, schema, one_token)
            if earlier := self.index.call(call.key):
                for what in _differences(earlier, planned):
                    changes.setdefault(what, f"{call.key.item} ({call.key.role})")
            self.index.add_wanted(planned)
            if call.picture:
                self.has_restricted_images |= call.picture.restricted
                if (file := (str(call.picture.path), call.picture.sha256)) not in checked:
                    checked.add(file)
                    _check_file(call.picture, problems)
        for what, first in changes.items():
            problems.add(self.root, f"the {what} changed, first for {first}", _CURE)


def _differences(old: PlannedCall, new: PlannedCall) -> Iterator[str]:
    if old.prompt_sha256 != new.prompt_sha256:
        yield "prompt text"
    if old.schema_sha256 != new.schema_sha256:
        yield "reply's schema"
    # A dataset may move: the path is no part of an image's identity.
    old_image, new_image = (p and (p.sha256, p.blackout, p.size) for p in (old.picture, new.picture))
    if old_image != new_image:
        yield "image"


def _check_file(picture: Picture, problems: Problems) -> None:
    cure = "Restore it, or prepare the dataset again and use a new --out folder"
    if not picture.path.is_file():
        problems.add(picture.path, "the image is missing", cure)
    elif sha256_file(picture.path) != picture.sha256:
        problems.add(picture.path, "the image changed after its dataset was prepared", cure)


def _versions(distributions: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for name in distributions:
        with suppress(metadata.PackageNotFoundError):
            yield name, metadata.version(name)
