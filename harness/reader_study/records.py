"""A reader study's result. Each kind of packet adds its own findings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from spinefairbench_metric.probes.contrasts import Difference
from spinefairbench_metric.readers import pairs
from spinefairbench_metric.readers.masks import MaskedReading
from spinefairbench_metric.readers.ratings import QuestionResult
from spinefairbench_metric.records import Estimate

from ..records import check_keys
from .forms import load_form

Shares = Mapping[str, Estimate]


@dataclass(frozen=True)
class Receipt:
    file: str
    sha256: str
    packet: str
    answered: int
    shown: int


@dataclass(frozen=True)
class ReadersNote:
    reader: str
    case_id: str
    note: str


@dataclass(frozen=True, kw_only=True)
class ReadersResult:
    schema_version: str = "spinefairbench-readers-v1"
    study_id: str
    packet: str
    phantoms: bool
    readers: list[str]
    n_cases: int
    complete: bool
    files: list[Receipt]
    questions: Mapping[str, QuestionResult]
    notes: list[ReadersNote]
    warnings: list[str]
    summary: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.packet not in RESULTS:
            raise ValueError(f"there is no packet {self.packet!r:.40}")
        check_keys("questions", self.questions, load_form(self.packet).options)


@dataclass(frozen=True)
class Validation:
    passed: list[str]
    failed: list[str]
    undecided: list[str]
    pass_rate: Estimate


@dataclass(frozen=True, kw_only=True)
class PairsResult(ReadersResult):
    strata: Mapping[str, int]
    validation: Validation
    detectability: pairs.Choices
    perception: Mapping[str, pairs.Perception]
    # The dataset's scope of passing pairs, if one was saved.
    scope: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_keys("perception", self.perception, ("age", "sex"))


@dataclass(frozen=True, kw_only=True)
class SharesResult(ReadersResult):
    """For a form of one question: each option's share."""

    shares: Shares
    shares_by_finding: Mapping[str, Shares]
    shares_by_model: Mapping[str, Shares]
    # Of the boxes that every reader rated: whether most called it accurate.
    accurate_boxes: Mapping[str, bool] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_keys("shares", self.shares, load_form(self.packet).questions[0].options)


@dataclass(frozen=True, kw_only=True)
class MasksResult(ReadersResult):
    n_hard: int
    grounding: Mapping[str, Mapping[str, MaskedReading]]
    # Each reader less each model, by the measure within which p-values are adjusted.
    comparisons: Mapping[str, list[Difference]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_keys("grounding", self.grounding, ("readers", "models"))


RESULTS: Mapping[str, type[ReadersResult]] = {
    "pairs": PairsResult,
    "boxes": SharesResult,
    "masks": MasksResult,
    "errors": SharesResult,
}
