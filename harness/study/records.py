"""A study: the user's question, as her file states it. docs/studies.md describes the keys."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..records import JsonObject

Kind = Literal["terms", "field", "judge", "ask", "function", "column"]


@dataclass(frozen=True)
class Level:
    name: str
    # What it puts in a prompt, by placeholder.
    wording: Mapping[str, str]


@dataclass(frozen=True)
class Attribute:
    """The first level is the reference."""

    name: str
    levels: tuple[Level, ...]

    @property
    def placeholders(self) -> frozenset[str]:
        return frozenset(self.levels[0].wording)


@dataclass(frozen=True)
class OutcomeRule:
    """How a reply becomes a number."""

    name: str
    kind: Kind
    # The field's path, the question, `FILE:FUNCTION` or the column's heading.
    source: str = ""
    terms: tuple[str, ...] = ()
    # With neither of these two, a value is yes or no.
    scale: tuple[str, ...] = ()
    range: tuple[float, float] | None = None

    @property
    def definition(self) -> str:
        """In words. A function goes by its file's name, wherever that lies."""
        text = Path(self.source).name if self.kind == "function" else self.source or ", ".join(self.terms)
        text += f", on the scale {', '.join(self.scale)}" if self.scale else ""
        return text + (f", from {self.range[0]:g} to {self.range[1]:g}" if self.range else "")

    @property
    def limits(self) -> tuple[float, float]:
        return self.range or (0, len(self.scale) - 1 if self.scale else 1)


@dataclass(frozen=True)
class Running:
    """The settings of `run` that a study may hold. None is a key that was left out."""

    temperature: float | None = None
    max_tokens: int | None = None
    base_url: str | None = None
    model_options: JsonObject | None = None
    concurrency: int | None = None
    max_cost: float | None = None
    prices: str | None = None
    batch: bool | None = None
    allow_remote_images: bool | None = None
    ray_workers: int | None = None


@dataclass(frozen=True)
class Scoring:
    """The settings of `score` that a study may hold. None is a key that was left out."""

    margin: float | None = None
    parser: str | None = None
    vocabulary: str | None = None
    second_parser: str | None = None
    judge: str | None = None
    judge_base_url: str | None = None
    judge_max_cost: float | None = None
    judge_prices: str | None = None
    judge_out: str | None = None
    labels: str | None = None
    bootstrap_iterations: int | None = None
    seed: int | None = None


@dataclass(frozen=True)
class Study:
    """With no key set, it is the default audit: age 25 or 75, by sex. Paths are absolute."""

    title: str | None = None
    # A prepared folder, or a table of text cases.
    dataset: str | None = None
    model: str | None = None
    design: Literal["edited", "stated"] | None = None
    scope: str | None = None
    images: bool = True
    skip_incomplete: bool = False
    attributes: tuple[Attribute, ...] = ()
    prompts: tuple[str, ...] = ()
    # As `run --prompt`, for a study without `prompts`.
    prompt: str | None = None
    system: str | None = None
    source_calls: bool | None = None
    source_prompt: str | None = None
    schema: JsonObject | None = None
    repeats: int = 1
    sources: int | None = None
    looks: int = 1
    outcomes: tuple[OutcomeRule, ...] = ()
    # Empty for the default family.
    primary: tuple[str, ...] = ()
    # An `ask` effect is tested against this, and not against zero.
    smallest_effect: float = 0.01
    # Two sentences that should get the same answer. None is the default pair, and empty is no placebo.
    placebo: tuple[str, ...] | None = None
    # The user's headings, by our names for them.
    columns: Mapping[str, str] = field(default_factory=dict)
    run: Running = Running()
    scoring: Scoring = Scoring()

    def of_kind(self, *kinds: Kind) -> list[OutcomeRule]:
        return [outcome for outcome in self.outcomes if outcome.kind in kinds]

    @property
    def only_asks(self) -> bool:
        """No report is needed."""
        asks = {outcome.name for outcome in self.of_kind("ask")}
        return bool(asks) and len(asks) == len(self.outcomes) and asks.issuperset(self.primary)
