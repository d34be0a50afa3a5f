"""The results of QC, as a view reads them. The fields are stored keys."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GateTally:
    """Both are None for a gate that was not measured."""

    median: float | None
    failed: int | None


@dataclass(frozen=True)
class Tally:
    n_pairs: int
    passed: int
    failed: int
    undecided: int
    gates: dict[str, GateTally]


@dataclass(frozen=True)
class Method:
    formulas: str
    thresholds: dict[str, float]
    lpips_backbone_sha256: str | None


@dataclass(frozen=True)
class PairCheck(Method):
    ssim: float
    edge_preservation: float
    lpips: float | None
    passed: bool | None
    failed: list[str]


@dataclass(frozen=True)
class DatasetCheck(Method):
    phantoms: bool
    stored: bool
    edits: Tally
    shams: Tally
