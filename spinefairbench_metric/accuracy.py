"""How well a parser's categories agree with a reader's, on the same reports."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from .rates import independent_rate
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


def accuracy(parsed: Sequence[Set[str]], read: Sequence[Set[str]], categories: Sequence[str]) -> Accuracy:
    """Only `categories` count. The intervals are Wilson's, which take the reports as independent."""
    pairs = list(zip(parsed, read, strict=True))
    rows = []
    for category in categories:
        listed = sum(category in ours for ours in parsed)
        marked = sum(category in theirs for theirs in read)
        both = sum(category in ours and category in theirs for ours, theirs in pairs)
        f1 = 2 * both / (listed + marked) if listed + marked else None
        rows.append(
            CategoryAccuracy(category, independent_rate(both, listed), independent_rate(both, marked), f1)
        )
    scores = [row.f1 for row in rows if row.f1 is not None]
    right = sum((ours ^ theirs).isdisjoint(categories) for ours, theirs in pairs)
    return Accuracy(rows, sum(scores) / len(scores) if scores else None, independent_rate(right, len(pairs)))
