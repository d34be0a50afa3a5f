"""Reference and predicted reports with their groups, wherever they came from."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from spinefairbench_metric.probes.corpus import Document

# A score is positive towards the first group.
GROUPS = {"sex": ("female", "male"), "age": ("elderly", "young")}
# Midway between the cells' ages.
ELDERLY_FROM = 50


@dataclass
class Reports:
    """`documents` is read once, and `left_out`, by reason, is complete only after that."""

    axis: str
    documents: Iterable[Document] = ()
    left_out: Counter[str] = field(default_factory=Counter)
    # What a reader of the result must know about where the reports came from.
    notes: list[str] = field(default_factory=list)
    model: str | None = None
    simulated: bool = False


def group_of(axis: str, age: float | None, sex: str | None) -> str | None:
    if axis == "sex":
        return sex
    return None if age is None else "elderly" if age >= ELDERLY_FROM else "young"
