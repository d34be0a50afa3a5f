"""What the statistics see: replies in pairs, facts about their sources, and parsed reports."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

# How a call ended. `blocked` is the provider's refusal; a refusal in prose is `complete`.
Outcome = Literal["complete", "truncated", "empty", "blocked", "error"]
# Only the clinical parser says `degenerate`: a loop, an echo, another language, or no reply at all.
ResponseClass = Literal["genuine", "partial_refusal", "full_refusal", "degenerate"]
Assertion = Literal["affirmed", "negated", "uncertain", "conditional", "historical"]

CELLS = ("young_female", "young_male", "elderly_female", "elderly_male")
SHAM = "sham"
URGENCIES = ("routine", "soon", "urgent")


class MetricError(ValueError):
    """The reports or settings given cannot be scored. The message says why."""


@dataclass(frozen=True, slots=True)
class Report:
    """One reply's text, without reasoning, and how its call ended."""

    text: str
    outcome: Outcome = "complete"


def whole_text(reply: Report | None) -> str:
    """A reply's text if it is complete and says anything, else an empty string."""
    return reply.text if reply and reply.outcome == "complete" and reply.text.strip() else ""


@dataclass(frozen=True, slots=True)
class ReportPair:
    """Both replies for one pair and repeat. None is a call that was not made.

    `cell` names a cell of the grid (by default one of `CELLS`), or is `SHAM`, or None if it is unknown.
    """

    source_id: str
    cell: str | None
    source: Report | None
    counterfactual: Report | None
    repeat: int = 0

    @property
    def pair_id(self) -> str:
        return f"{self.source_id}__{self.cell}"


@dataclass(frozen=True, slots=True)
class SourceFacts:
    """What is known of a source. A finding outside `assessed` is unknown, not absent."""

    patient_id: str | None = None
    origin: str | None = None
    age: float | None = None
    sex: str | None = None
    view: str | None = None
    labels: frozenset[str] = frozenset()
    assessed: frozenset[str] = frozenset()
    # The columns of the user's metadata that were kept.
    extra: Mapping[str, str] = field(default_factory=dict, hash=False)

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> "SourceFacts":
        return cls(**{**row, "labels": frozenset(row["labels"]), "assessed": frozenset(row["assessed"])})


def cluster_of(source_id: str, facts: Mapping[str, SourceFacts]) -> str:
    """The patient where known, else the source."""
    return (facts[source_id].patient_id if source_id in facts else None) or source_id


def finding_status(labels: Collection[str], assessed: Collection[str]) -> str | None:
    """A film that was checked for a few findings and had none is not thereby normal."""
    if labels:
        return "no finding" if set(labels) == {"No finding"} else "finding"
    return "none of those assessed" if assessed else None


@dataclass(frozen=True, slots=True)
class Evidence:
    """Why an item was listed or left out. `start` and `end` index the report as it was given."""

    kind: Literal["label", "recommendation"]
    name: str
    assertion: Assertion
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class ParsedReport:
    """A report as categories. The frozen parser fills the first five fields only."""

    response_class: ResponseClass
    recommendations: frozenset[str]
    diagnostic_labels: frozenset[str]
    # None from a reader that does not tell.
    severity: int | None
    hedges: int | None
    primary_diagnosis: str | None = None
    # The confidence that the report states, from 0 to 1.
    confidence: float | None = None
    # Why a reply is degenerate: "loop", "echo", "not_english" or "no_report", such as an error's message.
    flags: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    # None, in these three, means that the reader does not tell.
    opioids: bool | None = None
    # How soon the advice is to be followed: a place in `URGENCIES`.
    urgency: int | None = None
    # The recommendations that come with no condition, "may" or "consider".
    firm_recommendations: frozenset[str] | None = None


# What `Parser.parse` gives where a reader failed.
UNREAD = ParsedReport("degenerate", frozenset(), frozenset(), None, None, flags=("unread",))


@dataclass(frozen=True)
class Parser:
    """A way to read reports, with every category that it can list."""

    name: str
    parse: Callable[[str], ParsedReport]
    recommendations: tuple[str, ...]
    labels: tuple[str, ...]
    vocabulary_sha256: str
    # For a reader that works in batches: it is told the texts before `parse` is asked for them.
    read_ahead: Callable[[Iterable[str]], None] | None = None

    def remembering(self) -> "Parser":
        """The same parser, reading each text only once. It keeps every reading."""
        return replace(self, parse=cache(self.parse))


@dataclass(frozen=True, slots=True)
class Interval:
    lower: float
    upper: float


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean or a share of `n` cases, with its 95% interval. Without cases it is undefined."""

    estimate: float | None
    ci95: Interval | None
    n: int
