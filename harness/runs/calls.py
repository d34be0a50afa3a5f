"""Calls and replies. Every design, the mitigation and the probes are plans of these for one runner."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spinefairbench_dataset.files import sha256_json
from spinefairbench_metric.records import Report

from ..providers.messages import Completion, Settings
from ..records import JsonObject


class CallKey(NamedTuple):
    """`item` is a pair id or a probe's case. An audit's roles are `source` and `counterfactual`."""

    item: str
    role: str
    repeat: int = 0


@dataclass(frozen=True, slots=True)
class Picture:
    """An image file, and what to do to it before it is sent."""

    path: Path
    sha256: str
    # Its dataset's terms forbid sending it to another host without the user's word.
    restricted: bool = False
    # Painted black, as x0, y0, x1, y1 in fractions of the width and height.
    blackout: tuple[float, float, float, float] | None = None
    # The longer side in pixels, if it is to be resized.
    size: int | None = None


@dataclass(frozen=True, slots=True)
class Call:
    key: CallKey
    prompt: str
    system: str | None = None
    picture: Picture | None = None
    # Ask for the first token's likeliest values, where the provider has them.
    logprobs: bool = False
    # A JSON schema for the reply. `Completion.schema_enforced` says whether the provider held it to that.
    schema: Settings | None = None
    # Only the first token is wanted, with its likeliest values. A model that has none writes its answer.
    one_token: bool = False


@dataclass(frozen=True)
class Plan:
    """Calls in the order to make them. A run folder can hold several plans, each under its own name.

    `calls` is read once, so it may be a generator. Keep the calls of one image close together.
    """

    name: str
    calls: Iterable[Call]
    # JSON values that must not change when the run resumes.
    settings: JsonObject = field(default_factory=dict)
    # JSON values stored for whoever reads the run, as in `layout.Context`. Each resume replaces them.
    context: JsonObject = field(default_factory=dict)
    # Used where the run's options give none.
    temperature: float | None = None
    max_tokens: int | None = None


def prompt_sha256(system: str | None, prompt: str) -> str:
    return sha256_json([system, prompt])


@dataclass(frozen=True, slots=True)
class Reply:
    """One record of the ledger: a completion, tied to exactly what was sent."""

    key: CallKey
    completion: Completion
    prompt_sha256: str
    image_sha256: str | None
    received_at: str
    # In US dollars; None where the price is unknown.
    cost: float | None = None
    attempts: int = 1
    # The provider's batch, if the call went through a batch API.
    batch_id: str | None = None
    # An attempt whose answer was lost on the way, as in a timeout.
    may_be_billed: bool = False

    @property
    def report(self) -> Report:
        return Report(self.completion.text, self.completion.outcome)
