"""What a provider is, and the ways in which a call can fail."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from spinefairbench_dataset.errors import InputError

from .messages import Completion, Request, Settings


class TransientError(Exception):
    """A fault that may pass. The runner waits and tries again.

    `may_be_billed` says that the model may have answered, as after a timeout, so the cost cap counts it.
    """

    def __init__(
        self,
        message: str,
        *,
        retry_after: float | None = None,
        rate_limited: bool = False,
        may_be_billed: bool = False,
    ) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.rate_limited = rate_limited
        self.may_be_billed = may_be_billed


class FatalError(InputError):
    """A fault that every call would meet, such as a bad key. It stops the run; the message has the cure."""


class QueueFullError(Exception):
    """A batch was turned away whole, since the provider's queue has no room for it. Nothing was billed."""


class Provider(ABC):
    """Turns requests into completions. The runner does the rest: order, retries, storage and money.

    The constructor must be cheap: a dry run and a finished run never reach `open`. Its keyword arguments
    are the provider's `--model-option`s, and `base_url` if it takes one.
    """

    # How many requests `complete` takes at once.
    batch_size = 1
    # How many threads call `complete` by default. Always one if `batch_size` is above 1.
    concurrency = 1
    simulated = False
    # The model runs in this process: it charges nothing, and no image leaves the machine.
    in_process = False
    # How many GPUs one copy takes on Ray.
    gpus = 1
    # Where requests go, if over HTTP.
    url: str | None = None
    default_max_tokens = 2048
    # It is known never to bill more output than `max_tokens`.
    keeps_token_cap = False
    # A class of service that is asked for and has a price of its own, such as `priority`.
    tier: str | None = None
    # Its prefix cache holds only what a request marks.
    marks_cache = False
    # Options that change no reply, and so may change on resume.
    operational: tuple[str, ...] = ()
    # Larger images are shrunk to this many pixels on the longer side, all by the same rule.
    max_side: int | None = None
    # Distributions whose versions are recorded with the run.
    libraries: tuple[str, ...] = ()

    def __init__(self, name: str) -> None:
        self.name = name

    def open(self) -> None:  # noqa: B027
        """Load the model or make the client. Called before the first call of each plan."""

    def close(self) -> None:  # noqa: B027
        """Let go of connections. A loaded model may stay, for the next plan."""

    def image_tokens(self, width: int, height: int) -> int:
        """A guess at an image's input tokens, for estimates and the cost cap."""
        return width * height // 750

    @abstractmethod
    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        """One completion for each request, in order.

        Raise `TransientError` or `FatalError`, or return the outcome `error` if one call alone is at fault.
        """


class BatchProvider(Provider):
    """A provider with a batch API: requests are handed over, and answered within a day."""

    max_batch_bytes: int
    max_batch_requests: int
    # Why new batches cannot be sent, if they cannot.
    no_batches: str | None = None

    @abstractmethod
    def batch_entry(self, custom_id: str, request: Request) -> Settings:
        """One request, as the JSON object that the batch holds."""

    @abstractmethod
    def sent_settings(self, request: Request) -> Settings:
        """The decoding settings that `batch_entry` sends."""

    @abstractmethod
    def submit_batch(self, entries: Sequence[Settings], tag: str) -> str:
        """Hand over a batch and return its id. Every custom id in it starts with `tag`."""

    def is_admitted(self, batch_id: str) -> bool:
        """False while the provider may still turn the batch away, which raises `QueueFullError`."""
        return True

    @abstractmethod
    def discard_batch(self, batch_id: str | None, tag: str) -> None:
        """Delete what the provider keeps of a batch that is stored here, or that never ran."""

    @abstractmethod
    def find_batch(self, tag: str, count: int, since: float) -> str | None:
        """The id of a batch whose submission was cut short, or None if it never arrived."""

    @abstractmethod
    def batch_results(self, batch_id: str, settings: Settings) -> Mapping[str, Completion] | None:
        """The completions by custom id, or None while the batch runs. It was sent with `settings`."""
