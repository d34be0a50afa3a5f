"""Ranks that claim no more than the intervals show."""

from collections.abc import Sequence

from .records import Interval


def rank_ranges(intervals: Sequence[Interval]) -> list[tuple[int, int] | None]:
    """The best and worst place of each, lowest first. Only intervals that do not overlap are ordered.

    An interval that overlaps every other has no rank.
    """
    ranges: list[tuple[int, int] | None] = []
    for own in intervals:
        ahead = sum(other.upper < own.lower for other in intervals)
        behind = sum(other.lower > own.upper for other in intervals)
        ranges.append((1 + ahead, len(intervals) - behind) if ahead or behind else None)
    return ranges
