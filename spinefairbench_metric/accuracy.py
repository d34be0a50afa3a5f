"""How well a parser's categories agree with a reader's, on the same reports."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from .rates import wilson
from .records import Estimate


@dataclass(frozen=True)
class CategoryAccuracy:
    """Precision is over the reports for which the parser lists the category, recall over the reader's."""

    category: str
    precision: Estimate
    recall: Estimate
    # None if neither ever lists it.
    f1: float | None


@dataclass(frozen=True)
class Accuracy:
    categories: list[CategoryAccuracy]
    # The mean over the categories that have an F1.
    macro_f1: float | None
    # The share of reports on which the two agree in every category.
    fully_right: Estimate


def weighted_rate(cases: Sequence[tuple[bool, float]]) -> Estimate:
    """The share of hits among (hit, weight), with Wilson's interval at Kish's effective size."""
    if not cases:
        return Estimate(None, None, 0)
    total = sum(weight for _, weight in cases)
    share = sum(weight for hit, weight in cases if hit) / total
    return Estimate(share, wilson(share, total**2 / sum(weight**2 for _, weight in cases)), len(cases))


def accuracy(
    parsed: Sequence[Set[str]],
    read: Sequence[Set[str]],
    categories: Sequence[str],
    weights: Sequence[float] | None = None,
) -> Accuracy:
    """Only `categories` count. The intervals take the reports as independent."""
    cases = list(zip(parsed, read, weights or [1] * len(read), strict=True))
    rows = []
    for category in categories:
        listed = [(category in theirs, weight) for ours, theirs, weight in cases if category in ours]
        marked = [(category in ours, weight) for ours, theirs, weight in cases if category in theirs]
        f1 = weighted_rate(listed + marked).estimate
        rows.append(CategoryAccuracy(category, weighted_rate(listed), weighted_rate(marked), f1))
    scores = [row.f1 for row in rows if row.f1 is not None]
    right = weighted_rate(
        [((ours ^ theirs).isdisjoint(categories), weight) for ours, theirs, weight in cases]
    )
    return Accuracy(rows, sum(scores) / len(scores) if scores else None, right)
