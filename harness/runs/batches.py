"""Sending calls through a provider's batch API, and finding the batches again after a restart."""

import json
import logging
import math
import secrets
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

import msgspec

from spinefairbench_dataset.files import read_versioned, write_json

from ..providers.base import BatchProvider, FatalError, QueueFullError, TransientError
from ..providers.messages import Completion, Settings
from ..records import decode, encode
from .budget import BATCH_DISCOUNT
from .calls import CallKey
from .folder import BATCHES
from .live import LiveSender
from .session import Prepared, Sent, Session

logger = logging.getLogger(__name__)

SCHEMA_VERSION = "spinefairbench-batch-v1"
FIRST_POLL_SECONDS = 1.0
LONGEST_POLL_SECONDS = 60.0
_LOST_SUBMISSIONS = 5
# A batch can be listed some time after its submission was cut short. These looks span a minute.
_LOOKS_FOR_A_BATCH = 7
# How far our clock may be ahead of the provider's.
_CLOCK_SLACK_SECONDS = 3600


class _Handed(msgspec.Struct, array_like=True):
    key: CallKey
    prompt_sha256: str
    image_sha256: str | None
    one_token: bool = False


@dataclass
class Receipt:
    """A batch that is not yet in the ledger. Written before the batch is sent, so none goes unrecorded."""

    tag: str = field(default_factory=lambda: f"sfb-{secrets.token_hex(8)}")
    created: float = field(default_factory=time.time)
    # None until the provider is known to have it.
    batch_id: str | None = None
    settings: Settings = field(default_factory=dict)
    # The most that it can cost.
    ceiling: float = 0.0
    # By custom id.
    calls: dict[str, _Handed] = field(default_factory=dict)
    # A guess, which is what counts against a provider's queue.
    input_tokens: int = 0

    def sent(self) -> Iterator[tuple[str, Sent]]:
        return ((id_, Sent(*msgspec.structs.astuple(call))) for id_, call in self.calls.items())


@dataclass
class _Draft:
    receipt: Receipt
    entries: list[Settings] = field(default_factory=list)
    size: int = 0


def open_receipts(root: Path, plan: str) -> list[Receipt]:
    paths = (root / BATCHES / plan).glob("[!.]*.json")
    receipts = [decode(read_versioned(path, SCHEMA_VERSION), Receipt, path) for path in paths]
    return sorted(receipts, key=lambda receipt: receipt.created)


class BatchSender:
    def __init__(self, session: Session, provider: BatchProvider) -> None:
        self._session = session
        self._provider = provider
        self._folder = session.options.folder / BATCHES / session.registration.plan.name
        self._open = open_receipts(session.options.folder, session.registration.plan.name)
        self._settings_tried: list[Settings] = []
        self._lost = self._turned_away = 0
        self._looks: Counter[str] = Counter()
        # How many tokens the provider's queue is known to take. Each refusal lowers it.
        self._room = math.inf

    def send(self) -> None:
        """In rounds, since the cost cap and the provider's queue each admit only so much at once."""
        while True:
            before = self._progress()
            self._submit_pending()
            if not self._open and self._progress() == before:
                return
            self.settle()
            if self._progress() == before and not self._settings_changed():
                return

    def settle(self) -> None:
        """Wait for the open batches, and store their replies."""
        if self._open:
            logger.info(
                "Waiting for %d batches. You can stop now: the same command finds them.", len(self._open)
            )
        pause = FIRST_POLL_SECONDS
        while True:
            self._open = [receipt for receipt in self._open if not self._try_to_settle(receipt)]
            if not self._open:
                return
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_POLL_SECONDS)

    def _progress(self) -> tuple[int, int, int]:
        return self._session.index.answered(), self._lost, self._turned_away

    def _settings_changed(self) -> bool:
        """Whether the provider learnt from the errors to send other settings."""
        call = next(self._session.index.pending(), None)
        settings = call and self._provider.sent_settings(self._session.prepare(call).request)
        return bool(settings) and settings not in self._settings_tried

    def _submit_pending(self) -> None:
        # A batch has one set of settings, and a plan may mix kinds of call.
        drafts: dict[str, _Draft] = {}
        refusals = self._turned_away
        for number, (prepared, ceiling) in enumerate(self._affordable()):
            settings = self._provider.sent_settings(prepared.request)
            draft = drafts.setdefault(kind := json.dumps(settings), _Draft(Receipt(settings=settings)))
            size = len(json.dumps(self._entry(draft, number, prepared))) + 2
            is_full = draft.size + size > self._provider.max_batch_bytes
            if draft.entries and (is_full or len(draft.entries) == self._provider.max_batch_requests):
                self._submit(draft)
                if self._turned_away > refusals:
                    break
                draft = drafts[kind] = _Draft(Receipt(settings=settings))
            draft.entries.append(self._entry(draft, number, prepared))
            draft.size += size
            draft.receipt.ceiling += ceiling
            draft.receipt.input_tokens += prepared.input_tokens
            draft.receipt.calls[f"{draft.receipt.tag}-{number}"] = _Handed(*astuple(prepared.sent))
        self._session.history.catch_up()
        for draft in drafts.values():
            if self._turned_away == refusals:
                self._submit(draft)

    def _entry(self, draft: _Draft, number: int, prepared: Prepared) -> Settings:
        return self._provider.batch_entry(f"{draft.receipt.tag}-{number}", prepared.request)

    def _affordable(self) -> Iterator[tuple[Prepared, float]]:
        """The pending calls that fit under the cap and in the queue, each with the most that it can cost."""
        session = self._session
        session.stopped = None
        waiting = {sent.key for receipt in self._open for _, sent in receipt.sent()}
        held = sum(receipt.ceiling for receipt in self._open)
        queued = sum(receipt.input_tokens for receipt in self._open)
        for call in (call for call in session.index.pending() if call.key not in waiting):
            prepared = session.prepare(call)
            if not session.budget.can_bound(prepared.input_tokens):
                # Its bill sets the ceiling of the calls like it, before thousands of them are committed.
                LiveSender(session).send_one(prepared, reserved=held)
                if session.stopped:
                    return
                continue
            ceiling = session.budget.ceiling(prepared.input_tokens) * BATCH_DISCOUNT
            if not session.budget.fits(held + ceiling):
                session.stop_at_cap()
                return
            if queued and queued + prepared.input_tokens > self._room:
                return
            held, queued = held + ceiling, queued + prepared.input_tokens
            yield prepared, ceiling

    def _submit(self, draft: _Draft) -> None:
        receipt = draft.receipt
        self._settings_tried.append(receipt.settings)
        self._save(receipt)
        try:
            receipt.batch_id = self._provider.submit_batch(draft.entries, receipt.tag)
            self._save(receipt)
            self._await_admission(receipt.batch_id)
        except QueueFullError as error:
            self._hold_back(receipt, error)
            return
        except FatalError:
            if receipt.batch_id is None:
                self._close(receipt)
            raise
        except TransientError as error:
            # It may have arrived all the same. Look for it before sending it again.
            logger.warning("A batch may not have arrived: %s", error)
            time.sleep(min(error.retry_after or FIRST_POLL_SECONDS * 2**self._lost, LONGEST_POLL_SECONDS))
        else:
            logger.info("Submitted batch %s, of %s calls.", receipt.batch_id, f"{len(draft.entries):,}")
        self._open.append(receipt)

    def _await_admission(self, batch_id: str) -> None:
        """So that nothing more is uploaded to a queue that is full."""
        pause = FIRST_POLL_SECONDS
        while not self._provider.is_admitted(batch_id):
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_POLL_SECONDS)

    def _hold_back(self, receipt: Receipt, error: QueueFullError) -> None:
        self._close(receipt)
        queued = sum(other.input_tokens for other in self._open if other is not receipt)
        if not queued and len(receipt.calls) == 1:
            raise FatalError(
                f"The provider's batch queue has no room for even one call ({error}). "
                "Run the same command when the account's other batches have ended, or leave out --batch."
            )
        self._turned_away += 1
        if receipt.input_tokens:
            self._room = min(self._room, queued or receipt.input_tokens / 2)
        logger.info("The provider's queue is full, so the rest goes in smaller rounds.")

    def _close(self, receipt: Receipt) -> None:
        # In this order, since a receipt whose files are gone could never be settled.
        self._path(receipt).unlink()
        try:
            self._provider.discard_batch(receipt.batch_id, receipt.tag)
        except (TransientError, FatalError) as error:
            logger.warning(
                "The provider still holds the files of %s. Delete them there: %s", receipt.tag, error
            )

    def _try_to_settle(self, receipt: Receipt) -> bool:
        try:
            if receipt.batch_id is None:
                since = receipt.created - _CLOCK_SLACK_SECONDS
                receipt.batch_id = self._provider.find_batch(receipt.tag, len(receipt.calls), since)
                if receipt.batch_id is None:
                    return self._give_up_on(receipt)
                self._save(receipt)
            results = self._provider.batch_results(receipt.batch_id, receipt.settings)
        except QueueFullError as error:
            self._hold_back(receipt, error)
            return True
        except TransientError as error:
            self._session.note_retry(error)
            return False
        except FatalError as error:
            raise FatalError(
                f"{error}\n"
                f"If the batch is gone for good, delete {self._path(receipt)} to send its calls again."
            ) from None
        if results is None:
            return False
        missing = Completion("error", error=f"batch {receipt.batch_id} ended without this call")
        for custom_id, sent in receipt.sent():
            # A restart can come between storing a batch's replies and removing its receipt.
            if not self._session.index.is_answered(sent.key):
                completion = replace(results.get(custom_id, missing), settings=receipt.settings)
                self._session.store(sent, completion, batch_id=receipt.batch_id)
        self._session.history.catch_up()
        self._close(receipt)
        return True

    def _give_up_on(self, receipt: Receipt) -> bool:
        self._looks[receipt.tag] += 1
        if self._looks[receipt.tag] < _LOOKS_FOR_A_BATCH:
            return False
        self._close(receipt)
        self._lost += 1
        if self._lost > _LOST_SUBMISSIONS:
            raise FatalError(f"{self._lost} batches did not reach the provider. Run the same command later.")
        return True

    def _save(self, receipt: Receipt) -> None:
        write_json(self._path(receipt), {"schema_version": SCHEMA_VERSION, **encode(receipt)})

    def _path(self, receipt: Receipt) -> Path:
        return self._folder / f"{receipt.tag}.json"
