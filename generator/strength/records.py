"""The edit-strength result. The fields are the stored keys."""

from dataclasses import dataclass
from typing import Literal

from spinefairbench_metric.edit_strength import Share


@dataclass(frozen=True)
class Check:
    """How the estimator reads one axis of real images, each patient held out."""

    range: Share
    n_patients: int
    readable: bool


@dataclass(frozen=True)
class AgeCheck(Check):
    mae: float | None
    mae_of_median: float | None


@dataclass(frozen=True)
class SexCheck(Check):
    auroc: float | None
    accuracy: float | None


@dataclass(frozen=True)
class CheckedEstimator:
    name: str
    cross_fitted: bool
    checked_on_phantoms: bool
    age: AgeCheck
    sex: SexCheck


@dataclass(frozen=True)
class Sham(Share):
    mean_absolute_share: float | None


@dataclass(frozen=True)
class AxisStrength(Share):
    unknown_because: Literal["no_edits", "estimator_cannot_read"] | None
    intended_change: float
    change: float | None
    of_range: Share
    sham: Sham


@dataclass(frozen=True)
class Difference:
    """In one quality, as a share of the source's: each cell less the source, and the audit's contrasts."""

    cells: dict[str, float | None]
    age: Share
    sex: Share


@dataclass(frozen=True)
class Artefacts:
    exposure: Difference
    contrast: Difference
    sharpness: Difference
    # By the axis that was edited: how far the other one moved, as a share of the estimator's range in it.
    crosstalk: dict[str, Share]
    # The share of an edit's change in grey levels that editing it back undoes.
    restored: Share
    # One sentence for each difference that is surely not zero and exceeds its tolerance.
    warnings: list[str]


@dataclass(frozen=True)
class EditStrength:
    """What a view needs of the stored result, which also names its images and its estimator's settings."""

    phantoms: bool
    estimator: CheckedEstimator
    age: AxisStrength
    sex: AxisStrength
    artefacts: Artefacts
