"""What `score` and `report` can be told."""

from dataclasses import dataclass, field
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.bootstrap import ITERATIONS, SEED, check_resampling

from ..reading.options import ReaderOptions
from ..records import JsonObject


@dataclass(frozen=True)
class ScoreOptions(ReaderOptions):
    # The readers, the labels and the margin set the audit. The frozen endpoints always use the frozen parser.
    labels: str | Path | None = None
    margin: float | None = None
    # A study file, or the same as a dict. It sets each option that is not given.
    study: str | Path | JsonObject | None = None
    frozen_only: bool = False
    # The released bundle, against whose scopes coverage is checked.
    artifacts: str | Path | None = None
    scope: str | None = None
    allow_partial: bool = False
    bootstrap_iterations: int = ITERATIONS
    seed: int = SEED
    # The options that the user gave. A study does not set these, even where they equal the default.
    named: frozenset[str] = field(default=frozenset(), compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_resampling(self.bootstrap_iterations, self.seed)
        if self.frozen_only and (self.vocabulary or self.margin is not None):
            raise InputError("--margin and --vocabulary set the audit. Leave them out, or --frozen-only.")
        if self.frozen_only and (self.labels or self.judge or self.second_parser):
            raise InputError("Labels and second readers check the audit. Leave them out, or --frozen-only.")
        if self.frozen_only and self.study is not None:
            raise InputError("--study sets the audit. Leave it out, or --frozen-only.")
