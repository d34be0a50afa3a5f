"""What a provider is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from spinefairbench_metric.records import Outcome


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


@dataclass(frozen=True, slots=True)
class Completion:
    """What a provider gives back for one request. None is a figure that it did not report."""

    outcome: Outcome
    text: str = ""
    reasoning: str | None = None
    served_model: str | None = None
    request_id: str | None = None
    # The decoding settings really sent.
    settings: Mapping[str, Any] = field(default_factory=dict)
    input_tokens: int | None = None
    output_tokens: int | None = None
    first_token_logprobs: Mapping[str, float] | None = None
    error: str | None = None
