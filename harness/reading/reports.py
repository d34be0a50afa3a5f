"""One model's reports, in the form that `score`, `compare`, `power`, `report` and `submit` share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spinefairbench_metric.records import ReportPair, SourceFacts


@dataclass(frozen=True)
class ReportSet:
    """None is something that the input does not say."""

    path: Path
    # The `model` object of submission v1; it always has `name`.
    model: Mapping[str, Any]
    scope: str | None
    # Sorted by pair id and repeat. Shams and later repeats are here too.
    pairs: Sequence[ReportPair]
    facts: Mapping[str, SourceFacts] = field(default_factory=dict)
    design: str | None = None
    # The model is a simulated reader.
    simulated: bool = False
    # The texts of the prompts, for telling an echo from a report, and their hash.
    prompts: Sequence[str] = ()
    prompt_sha256: str | None = None
    dataset_root: Path | None = None
    dataset_fingerprint: str | None = None
    edit_strength: Mapping[str, Any] | None = None
    # A run's settings and served models, for the methods paragraph.
    provenance: Mapping[str, Any] = field(default_factory=dict)
    warnings: Sequence[str] = ()

    @property
    def is_run(self) -> bool:
        return self.path.is_dir()

    @property
    def phantoms(self) -> bool:
        return any(facts.origin == "phantom" for facts in self.facts.values())
