"""What every way of sending calls shares: making a request, and storing its reply."""

import threading
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache, partial

from tqdm import tqdm

from spinefairbench_dataset.files import sha256_json

from ..calls import CallKey, Completion, Reply, Request, prompt_sha256
from ..ledger import LedgerWriter
from ..runs import PlannedCall
from .budget import Budget
from .folder import Registration
from .pictures import encode_picture
from .status import dollars

# A source, its four edits and its sham are sent together, so few images are needed at once.
_IMAGES_KEPT = 16
_CHARACTERS_PER_TOKEN = 3.5


def text_tokens(system: str | None, prompt: str) -> int:
    return round((len(system or "") + len(prompt)) / _CHARACTERS_PER_TOKEN) + 10


@dataclass(frozen=True, slots=True)
class Sent:
    """Ties a completion to the very text and bytes of its request."""

    key: CallKey
    prompt_sha256: str
    image_sha256: str | None


@dataclass(frozen=True, slots=True)
class Prepared:
    sent: Sent
    request: Request
    # A guess, for the cost cap.
    input_tokens: int


class RequestMaker:
    def __init__(self, registration: Registration) -> None:
        self._plan = registration.plan.name
        self._prompts = registration.prompts
        self._decoding = (registration.max_tokens, registration.temperature)
        provider = registration.options.provider
        self._image_tokens = provider.image_tokens
        self._encode = lru_cache(_IMAGES_KEPT)(partial(encode_picture, max_side=provider.max_side))

    def __call__(self, call: PlannedCall) -> Prepared:
        system, prompt = (self._prompts[call.prompt_sha256][part] for part in ("system", "prompt"))
        image = self._encode(call.picture) if call.picture else None
        seed = int(sha256_json([self._plan, *call.key])[:8], 16) >> 1
        request = Request(prompt, system, image.png if image else None, *self._decoding, seed, call.logprobs)
        sent = Sent(call.key, prompt_sha256(request.system, request.prompt), image.sha256 if image else None)
        tokens = text_tokens(system, prompt) + (self._image_tokens(*image.size) if image else 0)
        return Prepared(sent, request, tokens)


class Session:
    """One command's work on one plan."""

    def __init__(
        self, registration: Registration, budget: Budget, ledger: LedgerWriter, progress: "tqdm"
    ) -> None:
        self.registration = registration
        self.options = registration.options
        self.index = registration.index
        self.budget = budget
        self.prepare = RequestMaker(registration)
        self.progress = progress
        # Why the run stopped early, with the cure.
        self.stopped: str | None = None
        self.retries = 0
        self._ledger = ledger
        self._lock = threading.Lock()
        self._errors = 0

    def store(
        self, sent: Sent, completion: Completion, attempts: int = 1, batch_id: str | None = None
    ) -> None:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        reply = Reply(
            sent.key, completion, sent.prompt_sha256, sent.image_sha256, now, None, attempts, batch_id
        )
        reply = replace(reply, cost=self.budget.cost_of(reply))
        self._ledger.append(self.registration.plan.name, reply)
        self.budget.count(reply)
        with self._lock:
            self._errors += completion.outcome == "error"
            figures = f"errors {self._errors:,}, retries {self.retries:,}, spent {dollars(self.budget.spent)}"
            self.progress.set_postfix_str(figures, refresh=False)
            self.progress.update()

    def stop_at_cap(self) -> None:
        self.stopped = (
            f"Stopped: one more call could pass the cap of {dollars(self.budget.cap)}. "
            "Run the same command with a higher --max-cost to go on."
        )
