"""A sweep's result, as a view reads it. The fields are stored keys."""

from dataclasses import dataclass

from ..qc.records import Method
from ..strength.records import AxisStrength, CheckedEstimator

# The share of its pairs that a recipe must preserve to be the best.
MIN_PRESERVED = 0.9
PAPER_LABEL = "the paper's recipe"


@dataclass(frozen=True)
class Point:
    label: str
    recipe_file: str
    age: AxisStrength
    sex: AxisStrength
    within_gates: float
    findings_kept: float | None
    # How its cells differ in more than age and sex.
    warnings: list[str]


@dataclass(frozen=True)
class Sweep:
    qc: Method
    estimator: CheckedEstimator
    phantoms: bool
    points: list[Point]
    best: int | None
