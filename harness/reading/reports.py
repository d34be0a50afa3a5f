"""One model's reports, in the form that `score`, `compare`, `power`, `report` and `submit` share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from spinefairbench_metric.records import ReportPair, SourceFacts

from ..records import JsonObject

if TYPE_CHECKING:
    from spinefairbench_metric.audit import AskControl

    from ..study.lock import Lock
    from ..study.records import Study

# A pair's id, and the repeat.
ReplyKey = tuple[str, int]
# The `model` object of submission v1. It always has `name`, and may have any other key.
ModelFields = Mapping[str, str | int | bool | None]


@dataclass(frozen=True, kw_only=True)
class RunProvenance:
    """How a run's replies were collected, for the methods paragraph."""

    model: str
    base_url: str | None
    model_options: JsonObject
    max_image_side: int | None
    dataset: str
    design: str
    scope: str
    prompt: str
    temperature: float | None
    max_tokens: int
    # The libraries of each command that added to the run.
    versions: list[dict[str, str]]
    repeats: int
    calls_planned: int
    outcomes: dict[str, int]
    served_models: list[str]
    settings_sent: list[JsonObject]
    first_reply_at: str
    last_reply_at: str
    cost: float | None


@dataclass(frozen=True)
class Studied:
    """A study, with all that it needs of an input beyond the reports."""

    study: "Study"
    # The values of its asks, columns and functions.
    values: Mapping[ReplyKey, Mapping[str, float | None]] = field(default_factory=dict)
    # If not, no pair has a report, and `endings` says how the call of its ask ended.
    has_reports: bool = True
    endings: Mapping[ReplyKey, str] = field(default_factory=dict)
    # By source.
    wordings: Mapping[str, str] = field(default_factory=dict)
    # By ask: how many of its values are a sampled answer.
    sampled: Mapping[str, int] = field(default_factory=dict)
    controls: Sequence["AskControl"] = ()
    # A run's planned sources in the order of their calls.
    order: Sequence[str] = ()
    lock: "Lock | None" = None
    # The user named the study, so its code may run. Else it is the one that the run's folder holds.
    given: bool = True


@dataclass(frozen=True)
class ReportSet:
    """None is something that the input does not say."""

    path: Path
    model: ModelFields
    scope: str | None
    # Sorted by pair id and repeat. Shams and later repeats are here too.
    pairs: Sequence[ReportPair]
    facts: Mapping[str, SourceFacts] = field(default_factory=dict)
    design: str | None = None
    # The ids of pairs that a submission carries outside its results, where the authors' scorer does not look.
    audit_only: frozenset[str] = frozenset()
    # The model is a simulated reader.
    simulated: bool = False
    # The texts of the prompts, for telling an echo from a report, and their hash.
    prompts: Sequence[str] = ()
    prompt_sha256: str | None = None
    dataset_root: Path | None = None
    dataset_fingerprint: str | None = None
    # The dataset's edit-strength file, whole.
    edit_strength: JsonObject | None = None
    provenance: RunProvenance | None = None
    warnings: Sequence[str] = ()
    study: Studied | None = None

    @property
    def model_name(self) -> str:
        return str(self.model["name"])

    @property
    def has_reports(self) -> bool:
        return self.study is None or self.study.has_reports

    @property
    def is_run(self) -> bool:
        return self.path.is_dir()

    @property
    def phantoms(self) -> bool:
        return any(facts.origin == "phantom" for facts in self.facts.values())
