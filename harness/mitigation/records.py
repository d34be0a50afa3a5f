"""A mitigation's result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from spinefairbench_metric.audit import Audit
from spinefairbench_metric.mitigation.demographics import PassedOn
from spinefairbench_metric.mitigation.locus import Locus, Shift
from spinefairbench_metric.mitigation.rule import Comparison

from ..records import JsonObject, check_keys
from ..runs.layout import COUNTERFACTUAL, SOURCE

STAGE1_READERS = ("tolerant", "frozen")
CONDITIONS = ("A", "B", "B_prime", "D")


@dataclass(frozen=True)
class Stage1:
    reader: str
    gate: float
    replies: int
    parse_rates: Mapping[str, float | None]
    failures: Mapping[str, int]
    # A source call knows nothing of the cell, so its rate is how often the words come up anyway.
    demographics_passed_on: Mapping[str, PassedOn]

    def __post_init__(self) -> None:
        check_keys("parse_rates", self.parse_rates, STAGE1_READERS)
        check_keys("demographics_passed_on", self.demographics_passed_on, (COUNTERFACTUAL, SOURCE))


@dataclass(frozen=True)
class Comparisons:
    like_for_like: Comparison
    paper: Comparison

    def __post_init__(self) -> None:
        for comparison in (self.like_for_like, self.paper):
            check_keys("conditions", comparison.conditions, CONDITIONS)


@dataclass(frozen=True, kw_only=True)
class MitigationResult:
    schema_version: str = "spinefairbench-mitigation-v1"
    model: str
    simulated: bool
    phantoms: bool
    design: str
    scope: str | None
    dataset_fingerprint: str
    prompts: Mapping[str, str]
    parser: str
    edit_strength: JsonObject | None
    # None without source calls, which leaves no pair to compare.
    status: Literal["below_gate", "rule_satisfied", "rule_not_satisfied"] | None
    stage1_parse_rate: float | None
    stage1: Stage1
    # These four are None below the gate.
    comparisons: Comparisons | None
    audits: Mapping[str, Audit] | None
    shifts: list[Shift] | None
    locus: Locus | None
    warnings: list[str]
    summary: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.comparisons:
            check_keys("audits", self.audits or {}, CONDITIONS)
