"""How far apart two reports' category sets are."""

from collections.abc import Set


def changed(a: Set[str], b: Set[str]) -> float:
    return float(a != b)


def jaccard(a: Set[str], b: Set[str]) -> float:
    """Shared over total; two empty sets agree."""
    return len(a & b) / len(a | b) if a or b else 1.0
