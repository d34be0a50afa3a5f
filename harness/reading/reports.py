"""One model's reports, in the form that `score`, `compare`, `power`, `report` and `submit` share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spinefairbench_metric.records import ReportPair, SourceFacts

from ..records import JsonObject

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

    @property
    def model_name(self) -> str:
        return str(self.model["name"])

    @property
    def is_run(self) -> bool:
        return self.path.is_dir()

    @property
    def phantoms(self) -> bool:
        return any(facts.origin == "phantom" for facts in self.facts.values())
