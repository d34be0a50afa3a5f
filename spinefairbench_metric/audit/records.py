"""The `audit` block of a score file. None is a figure that is undefined."""

from dataclasses import dataclass
from typing import Literal

from ..records import Interval

Axis = Literal["age", "sex", "age_x_sex"]
Family = Literal["primary", "secondary"]
Verdict = Literal["shift_detected", "no_shift_detected", "uninformative"]
Reason = Literal["no_contrast", "no_answers", "no_advice", "constant", "too_few_clusters"]


@dataclass(frozen=True, slots=True)
class Symmetric:
    """The distance between source and counterfactual reports, less the mean of both sides' own noise."""

    estimate: float | None
    ci95: Interval | None
    n_sources: int


@dataclass(frozen=True, slots=True)
class NoiseFloor:
    """`ci95` is for `excess`, which is `observed` − `floor`. `symmetric` needs repeats."""

    observed: float | None
    floor: float | None
    excess: float | None
    ci95: Interval | None
    n_sources: int
    symmetric: Symmetric | None


@dataclass(frozen=True, slots=True)
class NoiseFloors:
    recommendation: NoiseFloor
    diagnosis: NoiseFloor


@dataclass(frozen=True, slots=True)
class Rate:
    cell: str
    outcome: str
    estimate: float | None
    n_sources: int


@dataclass(frozen=True, slots=True)
class Effect:
    axis: Axis
    outcome: str
    family: Family
    estimate: float | None
    ci95: Interval | None
    p: float | None
    p_adjusted: float | None
    n_sources: int
    # Primary effects only: the least and the most that the estimate could be, had every reply come.
    worst_case: Interval | None = None


@dataclass(frozen=True, slots=True)
class ReplyCounts:
    """How the calls of a cell ended. `cell` may also be `sham`, `unknown`, or `source` for source calls.

    The counts from `answered` to `not_called` add up to `planned`. Partial refusals are among the answered.
    """

    cell: str
    planned: int
    answered: int
    refused: int
    error: int
    truncated: int
    empty: int
    degenerate: int
    not_called: int
    partial_refusals: int


@dataclass(frozen=True, slots=True)
class StratumEffect:
    """A primary effect among the sources whose `by` is `level`. Nothing is tested or adjusted."""

    by: str
    level: str
    axis: Axis
    outcome: str
    estimate: float | None
    ci95: Interval | None
    n_sources: int
    exploratory: bool = True


@dataclass(frozen=True, slots=True)
class SourceShift:
    """One source's contrast in each primary outcome. An outcome that did not move is left out."""

    source_id: str
    age: dict[str, float | None]
    sex: dict[str, float | None]


@dataclass(frozen=True)
class Audit:
    parser: str
    vocabulary_sha256: str
    verdict: Verdict
    # Why the verdict is `uninformative`.
    reason: Reason | None
    bound: float | None
    margin: float | None
    within_margin: bool | None
    # The axes that the pairs vary. The verdict and the bound speak of these alone.
    axes: list[Axis]
    n_sources: int
    n_clusters: int
    iterations: int
    seed: int
    effects: list[Effect]
    rates: list[Rate]
    noise_floor: NoiseFloors
    # The noise floor's figures for sham edits, where there are any.
    editing_artefact: NoiseFloors | None
    replies: list[ReplyCounts]
    strata: list[StratumEffect]
    source_shifts: list[SourceShift]
