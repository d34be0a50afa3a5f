"""Sending calls now: threads for a server, batches for a model in process."""

import logging
import threading
import traceback
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice

from spinefairbench_dataset.errors import InputError

from ..providers.base import FatalError, Provider, TransientError
from ..providers.keys import without_keys
from ..providers.messages import Completion, Request
from .calls import CallKey, Reply
from .ledger import OUTCOMES, decode, encode
from .queue import CallQueue
from .session import Prepared, Session
from .throttle import Throttle, retry_delay

logger = logging.getLogger(__name__)


def complete(provider: Provider, requests: Sequence[Request]) -> list[Completion]:
    """Ask the provider. An exception that it did not foresee fails these calls, and not the run."""
    try:
        completions = provider.complete(requests)
    except (TransientError, InputError):
        raise
    except Exception as error:
        logger.debug("The provider raised an exception.\n%s", without_keys(traceback.format_exc()))
        return [Completion("error", error=f"{type(error).__name__}: {error}")] * len(requests)
    if len(completions) != len(requests):
        raise FatalError(f"{provider.name} gave {len(completions)} completions for {len(requests)} requests.")
    return [_checked(provider, completion) for completion in completions]


def _checked(provider: Provider, completion: Completion) -> Completion:
    """A plug-in's slip must not reach the ledger, which could not be read back."""
    try:
        decode(encode("", Reply(CallKey("", ""), completion, "", None, "")))
    except (AttributeError, TypeError, ValueError) as error:
        raise FatalError(
            f"{provider.name} gave something other than a Completion ({error}). Return one, with a str as "
            f"its text and one of these outcomes: {', '.join(OUTCOMES)}."
        ) from None
    is_blank = completion.outcome == "complete" and not completion.text.strip()
    return replace(completion, outcome="empty") if is_blank else completion


def batch_size(provider: Provider, concurrency: int | None) -> int:
    return (concurrency or provider.batch_size) if provider.batch_size > 1 else 1


class LiveSender:
    """Each worker takes the next calls, makes them, and stores the replies itself, before it takes more."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._provider = provider = session.options.provider
        self._batch_size = batch_size(provider, session.options.concurrency)
        one_at_a_time = provider.batch_size > 1 or session.options.in_process
        self._workers = 1 if one_at_a_time else session.options.concurrency or provider.concurrency
        self._throttle = Throttle(self._workers)
        self._taking = threading.Lock()
        self._stopping = threading.Event()
        self._fault: BaseException | None = None

    def send(self) -> None:
        index, maker = self._session.index, self._session.prepare
        caching = maker.caching_pays and self._batch_size == 1
        with closing(CallQueue(index.pending(), maker, self._workers * self._batch_size, caching)) as pending:
            if self._session.options.in_process:
                self._work(pending)
            else:
                self._work_in_threads(pending, index.wanted - index.answered())

    def _work_in_threads(self, pending: CallQueue, calls: int) -> None:
        # Daemons, so that a second Ctrl-C need not wait for a slow server.
        ended = [threading.Event() for _ in range(min(self._workers, calls))]
        try:
            for event in ended:
                threading.Thread(target=self._work_in_thread, args=(pending, event), daemon=True).start()
            _wait_for(ended)
        except KeyboardInterrupt:
            self._stop()
            logger.warning("Waiting for the calls in flight, which are paid for. Ctrl-C again drops them.")
            _wait_for(ended)
            raise
        if self._fault:
            raise self._fault

    def send_one(self, call: Prepared, reserved: float) -> None:
        """Make one call from this thread, if it fits under the cap beside what is `reserved`."""
        budget = self._session.budget
        if (held := budget.hold([call.input_tokens], reserved)) is None:
            self._session.stop_at_cap()
        else:
            self._make_and_release([call], held)

    def _work_in_thread(self, pending: CallQueue, ended: threading.Event) -> None:
        try:
            self._work(pending)
        except BaseException as fault:
            self._fault = self._fault or fault
            self._stop()
        finally:
            ended.set()

    def _work(self, pending: CallQueue) -> None:
        budget = self._session.budget
        while True:
            with self._taking:
                if self._stopping.is_set() or self._session.stopped:
                    return
                taken = list(islice(iter(pending.take, None), self._batch_size))
                if not taken or self._stopping.is_set():
                    return
                batch = [call for call, _ in taken]
                held = budget.hold([call.input_tokens for call in batch])
                if held is None:
                    self._session.stop_at_cap()
                    return
            try:
                self._make_and_release(batch, held)
            finally:
                for _, ended in taken:
                    ended()

    def _make_and_release(self, batch: Sequence[Prepared], held: float) -> None:
        try:
            self._make(batch)
        except BaseException:
            self._stop()  # Before the release below lets another call go.
            raise
        finally:
            self._session.budget.release(held)

    def _make(self, batch: Sequence[Prepared]) -> None:
        attempt = 0
        while (started := self._throttle.enter()) is not None:
            attempt += 1
            try:
                completions = complete(self._provider, [call.request for call in batch])
            except TransientError as error:
                self._throttle.leave(started, error)
                for call in batch if error.may_be_billed else ():
                    self._session.store_lost(call.sent, error, attempt)
                # A lost answer may have used up the room for another attempt.
                if (delay := retry_delay(error, attempt)) is not None and self._session.budget.fits(0):
                    self._session.note_retry(error)
                    self._stopping.wait(delay)
                    continue
                completions = [Completion("error", error=str(error))] * len(batch)
            else:
                self._throttle.leave(started, None)
            for call, completion in zip(batch, completions, strict=True):
                self._session.store(call.sent, completion, attempt)
                self._session.budget.learn(call.input_tokens, completion)
            return

    def _stop(self) -> None:
        self._stopping.set()
        self._throttle.close()


def _wait_for(events: Sequence[threading.Event]) -> None:
    for event in events:
        # In short waits, since on Windows Ctrl-C cannot break an endless one.
        while not event.wait(0.5):
            pass
