"""Sending calls through a provider's batch API, and finding the batches again after a restart."""

import json
import logging
import secrets
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, astuple, dataclass, field, replace
from pathlib import Path
from typing import Any

from spinefairbench_dataset.files import read_versioned, write_json

from ..providers.base import BatchProvider, FatalError, TransientError
from ..providers.messages import Completion
from .calls import CallKey
from .folder import BATCHES
from .live import LiveSender
from .prices import BATCH_DISCOUNT
from .session import Sent, Session

logger = logging.getLogger(__name__)

SCHEMA_VERSION = "spinefairbench-batch-v1"
FIRST_POLL_SECONDS = 1.0
LONGEST_POLL_SECONDS = 60.0
_LOST_SUBMISSIONS = 5
# A batch can be listed some time after its submission was cut short. These looks span a minute.
_LOOKS_FOR_A_BATCH = 7
# How far our clock may be ahead of the provider's.
_CLOCK_SLACK_SECONDS = 3600


@dataclass
class Receipt:
    """A batch that is not yet in the ledger. Written before the batch is sent, so none goes unrecorded."""

    tag: str = field(default_factory=lambda: f"sfb-{secrets.token_hex(8)}")
    created: float = field(default_factory=time.time)
    # None until the provider is known to have it.
    batch_id: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    # The most that it can cost.
    ceiling: float = 0.0
    # By custom id: the call's key, and the hashes of its prompt and image.
    calls: dict[str, list[Any]] = field(default_factory=dict)

    def sent(self) -> Iterator[tuple[str, Sent]]:
        return ((id_, Sent(CallKey(*key), *hashes)) for id_, (key, *hashes) in self.calls.items())


def open_receipts(root: Path, plan: str) -> list[Receipt]:
    documents = [read_versioned(path, SCHEMA_VERSION) for path in (root / BATCHES / plan).glob("[!.]*.json")]
    receipts = [
        Receipt(**{k: v for k, v in document.items() if k != "schema_version"}) for document in documents
    ]
    return sorted(receipts, key=lambda receipt: receipt.created)


class BatchSender:
    def __init__(self, session: Session, provider: BatchProvider) -> None:
        self._session = session
        self._provider = provider
        self._folder = session.options.folder / BATCHES / session.registration.plan.name
        self._open = open_receipts(session.options.folder, session.registration.plan.name)
        self._settings_tried: list[Mapping[str, Any]] = []
        self._lost = 0
        self._looks: Counter[str] = Counter()

    def send(self) -> None:
        """In rounds, since the cost cap and the provider's queue each admit only so much at once."""
        while True:
            before = self._progress()
            self._submit_pending()
            if not self._open:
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

    def _progress(self) -> tuple[int, int]:
        return self._session.index.answered(), self._lost

    def _settings_changed(self) -> bool:
        """Whether the provider learnt from the errors to send other settings."""
        call = next(self._session.index.pending(), None)
        settings = call and self._provider.sent_settings(self._session.prepare(call).request)
        return bool(settings) and settings not in self._settings_tried

    def _submit_pending(self) -> None:
        session, provider = self._session, self._provider
        session.stopped = None
        waiting = {sent.key for receipt in self._open for _, sent in receipt.sent()}
        held = sum(receipt.ceiling for receipt in self._open)
        receipt, size = Receipt(), 0
        entries: list[Mapping[str, Any]] = []
        for number, call in enumerate(call for call in session.index.pending() if call.key not in waiting):
            prepared = session.prepare(call)
            if not session.budget.can_bound(prepared.input_tokens):
                # Its bill sets the ceiling of the calls like it, before thousands of them are committed.
                LiveSender(session).send_one(prepared, reserved=held)
                if session.stopped:
                    break
                continue
            ceiling = session.budget.ceiling(prepared.input_tokens) * BATCH_DISCOUNT
            if not session.budget.fits(held + ceiling):
                session.stop_at_cap()
                break
            held += ceiling
            settings = provider.sent_settings(prepared.request)
            entry_size = (
                len(json.dumps(provider.batch_entry(f"{receipt.tag}-{number}", prepared.request))) + 2
            )
            is_full = (
                size + entry_size > provider.max_batch_bytes or len(entries) == provider.max_batch_requests
            )
            if entries and (is_full or settings != receipt.settings):
                self._submit(receipt, entries)
                receipt, entries, size = Receipt(), [], 0
            custom_id = f"{receipt.tag}-{number}"
            entries.append(provider.batch_entry(custom_id, prepared.request))
            size += entry_size
            receipt.settings = settings
            receipt.ceiling += ceiling
            receipt.calls[custom_id] = list(astuple(prepared.sent))
        session.history.catch_up()
        if entries:
            self._submit(receipt, entries)

    def _submit(self, receipt: Receipt, entries: list[Mapping[str, Any]]) -> None:
        self._settings_tried.append(receipt.settings)
        self._save(receipt)
        try:
            receipt.batch_id = self._provider.submit_batch(entries, receipt.tag)
        except FatalError:
            self._path(receipt).unlink()
            raise
        except TransientError as error:
            # It may have arrived all the same. Look for it before sending it again.
            logger.warning("A batch may not have arrived: %s", error)
            time.sleep(min(error.retry_after or FIRST_POLL_SECONDS * 2**self._lost, LONGEST_POLL_SECONDS))
        else:
            self._save(receipt)
            logger.info("Submitted batch %s, of %s calls.", receipt.batch_id, f"{len(entries):,}")
        self._open.append(receipt)

    def _try_to_settle(self, receipt: Receipt) -> bool:
        try:
            if receipt.batch_id is None:
                since = receipt.created - _CLOCK_SLACK_SECONDS
                receipt.batch_id = self._provider.find_batch(receipt.tag, len(receipt.calls), since)
                if receipt.batch_id is None:
                    return self._give_up_on(receipt)
                self._save(receipt)
            results = self._provider.batch_results(receipt.batch_id, receipt.settings)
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
        self._path(receipt).unlink()
        return True

    def _give_up_on(self, receipt: Receipt) -> bool:
        self._looks[receipt.tag] += 1
        if self._looks[receipt.tag] < _LOOKS_FOR_A_BATCH:
            return False
        self._path(receipt).unlink()
        self._lost += 1
        if self._lost > _LOST_SUBMISSIONS:
            raise FatalError(f"{self._lost} batches did not reach the provider. Run the same command later.")
        return True

    def _save(self, receipt: Receipt) -> None:
        write_json(self._path(receipt), {"schema_version": SCHEMA_VERSION, **asdict(receipt)})

    def _path(self, receipt: Receipt) -> Path:
        return self._folder / f"{receipt.tag}.json"
