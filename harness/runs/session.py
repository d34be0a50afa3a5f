"""What every way of sending calls shares: making a request, and storing its reply."""

import logging
import threading
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import NoReturn

from tqdm import tqdm

from spinefairbench_dataset.files import sha256_json

from ..document import printable
from ..providers.keys import without_keys
from ..providers.messages import Completion, Request
from .budget import Budget, Price
from .calls import CallKey, Reply, prompt_sha256
from .folder import Registration
from .layout import PlannedCall
from .ledger import LedgerWriter
from .pictures import Encoded, encode_picture
from .status import dollars

logger = logging.getLogger(__name__)

# A source, its four edits and its sham are sent together, so few images are needed at once.
_encode = lru_cache(maxsize=16)(encode_picture)
_CHARACTERS_PER_TOKEN = 3.5
# After this many failed calls in a row, the fault is not with the calls.
FAILURES_IN_A_ROW = 20


def text_tokens(system: str | None, prompt: str) -> int:
    return round((len(system or "") + len(prompt)) / _CHARACTERS_PER_TOKEN) + 10


@dataclass(frozen=True, slots=True)
class Sent:
    """Ties a completion to the very text and bytes of its request."""

    key: CallKey
    prompt_sha256: str
    image_sha256: str | None
    one_token: bool = False

    def reply(self, completion: Completion, attempts: int, batch_id: str | None = None) -> Reply:
        if completion.error:
            completion = replace(completion, error=without_keys(completion.error))
        if self.one_token and completion.outcome == "truncated" and completion.text.strip():
            completion = replace(completion, outcome="complete")
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        return Reply(
            self.key, completion, self.prompt_sha256, self.image_sha256, now, None, attempts, batch_id
        )


@dataclass(frozen=True, slots=True)
class Prepared:
    sent: Sent
    request: Request
    # A guess, for the cost cap.
    input_tokens: int


class RequestMaker:
    def __init__(self, registration: Registration, price: Price | None) -> None:
        self._plan = registration.plan.name
        self._prompts = registration.prompts
        self._schemas = registration.schemas
        self._decoding = (registration.max_tokens, registration.temperature)
        provider = registration.options.provider
        self._image_tokens = provider.image_tokens
        self.max_side = provider.max_side
        self._marks_cache = provider.marks_cache or bool(price and price.charges_for_writes)
        self.caching_pays = self._marks_cache or bool(price and price.rewards_caching)

    def __call__(self, call: PlannedCall) -> Prepared:
        return self.prepared(call, _encode(call.picture, self.max_side) if call.picture else None)

    def prepared(self, call: PlannedCall, image: Encoded | None, cache_image: bool = False) -> Prepared:
        texts = self._prompts[call.prompt_sha256]
        system, prompt = texts.system, texts.prompt
        seed = int(sha256_json([self._plan, *call.key])[:8], 16) >> 1
        png, image_sha256 = (image.png, image.sha256) if image else (None, None)
        schema = self._schemas[call.schema_sha256] if call.schema_sha256 else None
        request = Request(prompt, system, png, *self._decoding, seed, call.logprobs, schema, call.one_token)
        if self._marks_cache:
            request = replace(request, cache_image=cache_image)
        sent = Sent(call.key, prompt_sha256(system, prompt), image_sha256, call.one_token)
        tokens = text_tokens(system, prompt) + (self._image_tokens(*image.size) if image else 0)
        return Prepared(sent, request, tokens)

    def prefix_tokens(self, call: PlannedCall, image: Encoded) -> int:
        """A guess at what precedes the prompt, and so is the same in every call with this image."""
        return text_tokens(self._prompts[call.prompt_sha256].system, "") + self._image_tokens(*image.size)


class Session:
    """One command's work on one plan."""

    def __init__(
        self, registration: Registration, budget: Budget, ledger: LedgerWriter, progress: "tqdm[NoReturn]"
    ) -> None:
        self.history = registration.history
        self.registration = registration
        self.options = registration.options
        self.index = registration.index
        self.budget = budget
        self.prepare = RequestMaker(registration, budget.price)
        self.progress = progress
        self.made = 0
        # Why the run stopped early, with the cure.
        self.stopped: str | None = None
        self._ledger = ledger
        self._lock = threading.Lock()
        self._errors = self._retries = self._failures_in_a_row = 0

    def store(
        self, sent: Sent, completion: Completion, attempts: int = 1, batch_id: str | None = None
    ) -> None:
        reply = sent.reply(completion, attempts, batch_id)
        failed = completion.outcome == "error"
        # A model answered, but neither its reply nor its bill could be read.
        unbilled = failed and bool(completion.served_model) and completion.input_tokens is None
        self._append(replace(reply, cost=self.budget.cost_of(reply), may_be_billed=unbilled))
        with self._lock:
            self.made += 1
            self._errors += failed
            self._failures_in_a_row = self._failures_in_a_row + 1 if failed else 0
            if self._failures_in_a_row >= FAILURES_IN_A_ROW and not batch_id:
                self.stopped = (
                    f"Stopped after {FAILURES_IN_A_ROW} failed calls in a row. "
                    "Cure the error, then run the same command."
                )
            self._show(answered=not failed)

    def store_lost(self, sent: Sent, error: Exception, attempt: int) -> None:
        """Record an attempt that may have been billed, so that the cap counts it after a restart too."""
        self._append(replace(sent.reply(Completion("error", error=str(error)), attempt), may_be_billed=True))

    def note_retry(self, error: Exception) -> None:
        with self._lock:
            self._retries += 1
            if self._retries == 1:
                logger.warning("Retrying after: %s", printable(without_keys(str(error))))
            self._show(answered=False)

    def stop_at_cap(self) -> None:
        self.stopped = (
            f"Stopped: one more call could pass the cap of {dollars(self.budget.cap)}. "
            "Run the same command with a higher --max-cost to go on."
        )

    def _append(self, reply: Reply) -> None:
        self._ledger.append(self.registration.plan.name, reply)
        self.budget.count(reply)

    def _show(self, answered: bool) -> None:
        figures = f"errors {self._errors:,}, retries {self._retries:,}, spent {dollars(self.budget.spent)}"
        self.progress.set_postfix_str(figures, refresh=False)
        self.progress.update(answered)
