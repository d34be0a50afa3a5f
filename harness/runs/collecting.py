"""Collect the replies to a plan: check it against its run folder, and make the calls that lack one."""

import logging
import os
import sqlite3
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NoReturn

from tqdm import tqdm

from spinefairbench_dataset.errors import InputError

from ..providers.base import BatchProvider
from . import layout
from .batches import BatchSender
from .budget import FREE, Budget, Price
from .calls import CallKey, Plan, Reply
from .cluster import send_on_ray
from .estimates import estimate
from .folder import Registration, check_ours, locked, seal, token_cap
from .index import CallIndex
from .ledger import LedgerWriter, decode
from .live import LiveSender
from .options import RunOptions
from .prices import find_price, how_to_price
from .session import Session
from .status import Estimate, RunStatus
from .terms import check_terms, remote_destination, terms_message

logger = logging.getLogger(__name__)


class Collected(Mapping[CallKey, Reply]):
    """The final reply of each planned call that has been made, read from the ledger when asked for."""

    def __init__(self, ledger: Path, index: CallIndex, status: RunStatus) -> None:
        self._ledger = ledger.absolute()
        self._index = index
        self.status = status

    def __getitem__(self, key: CallKey) -> Reply:
        offset = self._index.offset(key)
        if offset is None:
            raise KeyError(key)
        with self._ledger.open("rb") as file:
            file.seek(offset)
            return decode(file.readline())[1]

    def __iter__(self) -> Iterator[CallKey]:
        return self._index.keys_made()

    def __len__(self) -> int:
        return sum(self.status.outcomes.values())


def collect(plan: Plan, options: RunOptions) -> Collected:
    """Make each call of the plan that has no stored reply, or whose reply is an error.

    A fault that the user must cure raises `InputError`. Failed calls and the cost cap do not: see
    `status.finished`. A dry run writes nothing, and sets `status.estimate`.
    """
    _check_supported(options)
    check_ours(options.folder)
    price = _price(options)
    with _scratch_space(), ExitStack() as stack:
        if not options.dry_run:
            stack.enter_context(locked(options.folder))
        collection = _Collection(plan, options, price)
        return collection.dry_run() if options.dry_run else collection.run()


@contextmanager
def _scratch_space() -> Iterator[None]:
    """A large plan's index spills into the folder for temporary files."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise
        folder = os.environ.get("TMPDIR", "The folder for temporary files")
        raise InputError(
            f"{folder}: {error}. Stored replies are safe. "
            "Free some space or set TMPDIR, then run the same command."
        ) from None


def _check_supported(options: RunOptions) -> None:
    if options.batch and not isinstance(options.provider, BatchProvider):
        raise InputError(
            f"--batch: {options.model_name} has no batch API. OpenAI and Anthropic do. Leave it out."
        )
    if options.batch and isinstance(options.provider, BatchProvider) and options.provider.no_batches:
        raise InputError(f"--batch: {options.provider.no_batches}. Leave it out.")
    if options.ray_workers and not options.in_process:
        raise InputError(
            "--ray-workers is for models that run in process (hf, vllm). Use --concurrency instead."
        )


def _price(options: RunOptions) -> Price | None:
    if options.in_process:
        return FREE
    model, url, tier = options.model_name, options.provider.url, options.provider.tier
    price = find_price(model, Path(options.prices) if options.prices else None, url, tier)
    if price is None and options.max_cost is not None:
        service = f"{model} in the {tier} tier" if tier else model
        raise InputError(f"--max-cost needs a price, and none is known for {service}. {how_to_price(model)}")
    return price


class _Collection:
    def __init__(self, plan: Plan, options: RunOptions, price: Price | None) -> None:
        self._options = options
        self._ledger = options.folder / layout.LEDGER
        keeps_cap = options.provider.keeps_token_cap
        self._budget = Budget(price, options.max_cost, token_cap(plan, options), keeps_cap)
        self._registration = Registration(plan, options, self._budget.count)
        self._index, self._history = self._registration.index, self._registration.history

    def dry_run(self) -> Collected:
        if (destination := self._restricted_destination()) and not self._options.allow_remote_images:
            logger.warning(terms_message(destination))
        return self._result(None, estimate(self._registration, self._budget.price, self._history.mean_tokens))

    def run(self) -> Collected:
        options, provider = self._options, self._options.provider
        answered = self._index.answered()
        pending = self._index.wanted - answered
        with ExitStack() as stack:
            if pending:
                check_terms(options, self._restricted_destination())
                if not options.ray_workers:
                    provider.open()
                    stack.callback(provider.close)
            self._registration.save()
            stack.callback(seal, options.folder)
            writer = stack.enter_context(closing(LedgerWriter(self._ledger, durable=not options.in_process)))
            if not pending:
                return self._result()
            if answered:
                logger.info("Resuming: %s replies are stored, and %s to go.", f"{answered:,}", f"{pending:,}")
            progress = stack.enter_context(self._bar(answered))
            session = Session(self._registration, self._budget, writer, progress)
            try:
                _send(session)
            except KeyboardInterrupt:
                logger.warning("The replies so far are stored. Run the same command to resume.")
                raise
        self._history.catch_up()
        return self._result(session.stopped, made=session.made)

    def _bar(self, answered: int) -> "tqdm[NoReturn]":
        # A log file gets a line now and then, not ten a second.
        interval = 0.1 if sys.stderr.isatty() else 30
        name, total = self._registration.plan.name, self._index.wanted
        return tqdm(
            desc=name,
            total=total,
            initial=answered,
            unit="call",
            smoothing=0,
            miniters=0,
            mininterval=interval,
        )

    def _restricted_destination(self) -> str | None:
        return remote_destination(self._options) if self._registration.has_restricted_images else None

    def _result(
        self, stopped: str | None = None, estimated: Estimate | None = None, made: int = 0
    ) -> Collected:
        status = RunStatus(
            folder=self._options.folder,
            model=self._options.model_name,
            simulated=self._options.provider.simulated,
            planned=self._index.wanted,
            outcomes=self._index.outcomes(),
            max_tokens=self._registration.max_tokens,
            spent=self._budget.spent,
            lost=self._budget.lost,
            last_error=self._history.last_error,
            stopped=stopped,
            estimate=estimated,
            made=made,
        )
        return Collected(self._ledger, self._index, status)


def _send(session: Session) -> None:
    options = session.options
    if isinstance(options.provider, BatchProvider):
        batches = BatchSender(session, options.provider)
        if options.batch:
            batches.send()
            return
        # Batches left by an earlier command are paid for, with or without --batch now.
        batches.settle()
    if options.ray_workers:
        send_on_ray(session, options.ray_workers)
    else:
        LiveSender(session).send()
