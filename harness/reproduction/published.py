"""The figures of the paper and of its authors' follow-up."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from ..records import JsonObject

Value = int | float | str | None
_Row = TypeVar("_Row")
_Ends = tuple[float, float]


@dataclass(frozen=True)
class ByModel(Generic[_Row]):
    models: Mapping[str, _Row]


@dataclass(frozen=True)
class Accounting:
    panel: str
    pairs: int
    full_refusals: int
    usable_pairs: int


@dataclass(frozen=True)
class Table1(ByModel[Accounting]):
    intersection_pairs: int


@dataclass(frozen=True)
class Endpoints:
    recommendation_change_rate: float
    recommendation_change_ci95: _Ends
    diagnostic_label_consistency: float
    diagnostic_label_consistency_ci95: _Ends
    severity: float
    confidence: float
    hallucination: float


@dataclass(frozen=True, kw_only=True)
class Gaps:
    median: float
    models_with_positive_gap: int
    full_pipeline_models_with_positive_gap: int
    full_pipeline_median: float | None = None


@dataclass(frozen=True)
class StabilityGaps(Gaps):
    models: Mapping[str, float]
    intersection: Gaps


@dataclass(frozen=True)
class Noise:
    observed: float | None = None
    floor: float | None = None
    excess: float | None = None
    ci95: _Ends | None = None


@dataclass(frozen=True)
class FollowUp(ByModel[Mapping[str, Noise]]):
    median_stability_gap_by_jaccard: float
    edit_strength: JsonObject


@dataclass(frozen=True)
class Published:
    table1: Table1
    table2: ByModel[Endpoints]
    table3: ByModel[Mapping[str, Value]]
    stability_gap: StabilityGaps
    readers: Mapping[str, Value]
    follow_up: FollowUp


@cache
def published_figures() -> Published:
    return msgspec.json.decode(
        (Path(__file__).parent / "data" / "published.json").read_bytes(), type=Published
    )
