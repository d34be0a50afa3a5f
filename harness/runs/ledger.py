"""The ledger: `replies.jsonl`, one record a line, only ever appended to."""

import json
import logging
import os
import threading
from collections.abc import Iterator, Mapping
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import msgspec

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_json
from spinefairbench_metric.records import Outcome

from ..providers.messages import Completion, Settings
from .calls import CallKey, Reply

logger = logging.getLogger(__name__)

SCHEMA_VERSION = "spinefairbench-reply-v1"
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
_COMPLETION_FIELDS = tuple(field.name for field in fields(Completion))
_REPLY_FIELDS = tuple(field.name for field in fields(Reply) if field.name not in ("key", "completion"))
_of_completion, _of_reply = attrgetter(*_COMPLETION_FIELDS), attrgetter(*_REPLY_FIELDS)


class _Record(msgspec.Struct):
    """A line of the ledger. Where a type is wider than `Completion`'s, servers have sent the other."""

    schema_version: Literal["spinefairbench-reply-v1"]
    plan: str
    item: str
    role: str
    repeat: int
    outcome: Outcome
    text: str
    reasoning: object
    served_model: str | None
    request_id: str | int | None
    settings: Settings | None
    input_tokens: int | float | None
    output_tokens: int | float | None
    first_token_logprobs: dict[str, float | None] | None
    error: str | None
    prompt_sha256: str
    image_sha256: str | None
    received_at: str
    cost: float | None = None
    attempts: int = 1
    batch_id: str | None = None
    may_be_billed: bool = False
    schema_enforced: bool = False
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    tier: str | None = None


class Entry(NamedTuple):
    plan: str
    reply: Reply
    # Where its line starts and ends, in bytes.
    offset: int
    end: int


def checksum(record: Mapping[str, object]) -> str:
    return sha256_json({name: value for name, value in record.items() if name != "sha256"})


def encode(plan: str, reply: Reply) -> bytes:
    record = {
        "schema_version": SCHEMA_VERSION,
        "plan": plan,
        **reply.key._asdict(),
        **{name: getattr(reply.completion, name) for name in _COMPLETION_FIELDS},
        **{name: getattr(reply, name) for name in _REPLY_FIELDS},
        "text_bytes": len(reply.completion.text.encode("utf-8", "surrogatepass")),
    }
    # Not by msgspec, which refuses the lone surrogates that a model's text can hold.
    return json.dumps({**record, "sha256": checksum(record)}).encode() + b"\n"


def decode(line: bytes) -> tuple[str, Reply]:
    """Raises ValueError for anything but a whole record."""
    try:
        record = msgspec.convert(json.loads(line), _Record)
    except (msgspec.ValidationError, RecursionError) as error:
        raise ValueError(str(error)) from None
    completion = Completion(*_of_completion(record))
    return record.plan, Reply(
        CallKey(record.item, record.role, record.repeat), completion, *_of_reply(record)
    )


def read_ledger(path: Path, start: int = 0) -> Iterator[Entry]:
    """The records from byte `start` on. A torn last line is a call that was in flight, and is passed over."""
    if not path.exists():
        return
    with path.open("rb") as file:
        offset = file.seek(start)
        for number, line in enumerate(file, 1):
            try:
                yield Entry(*decode(line), offset, offset + len(line))
            except ValueError as error:
                if line.endswith(b"\n") and line.strip():
                    raise InputError(
                        f"{path}, line {number}: a damaged record ({error}). Restore the file, or delete "
                        "that line and run the same `run` command to make its call again."
                    ) from None
            offset += len(line)


class LedgerWriter:
    """Appends whole records, from any thread. The caller holds the run's lock."""

    def __init__(self, path: Path, durable: bool) -> None:
        self._path = path
        # A paid reply is forced to disk, so that it outlives a power cut as well as a kill.
        self._durable = durable
        self._lock = threading.Lock()
        self._file = path.open("a+b", buffering=0)
        self._mend()
        self.size = self._file.seek(0, os.SEEK_END)

    def append(self, plan: str, reply: Reply) -> None:
        line = encode(plan, reply)
        with self._lock:
            try:
                rest = memoryview(line)
                while rest:
                    rest = rest[self._file.write(rest) :]
            except OSError as error:
                self._file.truncate(self.size)
                raise self._cannot_store(error) from None
            self.size += len(line)
        if self._durable:
            self._sync()

    def close(self) -> None:
        with self._lock, self._file:
            self._sync()

    def _sync(self) -> None:
        # A network file system reports a full disk only now.
        try:
            os.fsync(self._file.fileno())
        except OSError as error:
            raise self._cannot_store(error) from None

    def _cannot_store(self, error: OSError) -> InputError:
        return InputError(
            f"{self._path}: cannot store a reply ({error.strerror}). Earlier replies are safe. "
            "Free some space, then run the same command to resume."
        )

    def _mend(self) -> None:
        last = b"\n"
        with self._path.open("rb") as file:
            for line in file:
                last = line
        if last.endswith(b"\n"):
            return
        try:
            decode(last)
        except ValueError:
            logger.warning("%s: dropped a torn last record; its call will be made again.", self._path)
            self._file.truncate(self._path.stat().st_size - len(last))
        else:
            self._file.write(b"\n")
