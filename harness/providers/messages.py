"""What a provider is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from spinefairbench_metric.records import Outcome

# Fields whose names are a library's or an API's, and which are passed on as they are.
Settings = Mapping[str, object]


@dataclass(frozen=True, slots=True)
class Request:
    """All that a model sees of a call: no key, so no cell."""

    prompt: str
    system: str | None
    png: bytes | None
    max_tokens: int
    # None leaves it to the model.
    temperature: float | None
    # Differs from call to call, and is the same on resume.
    seed: int
    logprobs: bool = False
    # A JSON schema for the reply.
    schema: Settings | None = None
    # Only the first token's likeliest values are wanted. A provider that has them stops there; any other
    # answers within `max_tokens`.
    one_token: bool = False
    # Where writing to a prefix cache costs extra: whether the next calls will repay it for this image.
    cache_image: bool | None = None

    @property
    def top_logprobs(self) -> int:
        """How many of the first token's likeliest values to get. Yes and no have several spellings each."""
        return 20 if self.one_token else 5


@dataclass(frozen=True, slots=True)
class Completion:
    """What a provider gives back for one request. None is a figure that it did not report."""

    outcome: Outcome
    text: str = ""
    reasoning: str | None = None
    served_model: str | None = None
    request_id: str | None = None
    # The decoding settings really sent.
    settings: Settings = field(default_factory=dict)
    input_tokens: int | None = None
    output_tokens: int | None = None
    first_token_logprobs: Mapping[str, float] | None = None
    error: str | None = None
    # The provider held the reply to the request's schema.
    schema_enforced: bool = False
    # Of `input_tokens`: those read from a prefix cache, and those written to one at a higher price.
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    # The class of service that was billed, such as `priority`.
    tier: str | None = None
