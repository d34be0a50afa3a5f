"""The sizes at which a study is analysed, and how far its replies have come."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from .records import MetricError, SourceFacts, cluster_of

MAX_LOOKS = 50


@dataclass(frozen=True)
class Progress:
    """The sizes of the looks so far. The last is the present one, planned or not."""

    sizes: list[int]
    planned_sizes: list[int]
    is_planned: bool
    # The look at which each source came in, from 0.
    look_of: Mapping[str, int]

    @property
    def shares(self) -> tuple[float, ...]:
        return tuple(max(size, 1) / self.planned_sizes[-1] for size in self.sizes)


@dataclass(frozen=True)
class Looks:
    """`order` is every planned source, as the run takes them. A patient's sources should be adjacent."""

    order: Sequence[str]
    count: int

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MAX_LOOKS:
            raise MetricError(f"A study can have from 1 to {MAX_LOOKS} looks, not {self.count}.")
        if not self.order or len(set(self.order)) < len(self.order):
            raise MetricError("Looks need one or more planned sources, each named once.")

    def sizes(self, facts: Mapping[str, SourceFacts]) -> list[int]:
        """Even steps, each moved on until it splits no patient. So there may be fewer than `count`."""
        patients = [cluster_of(source_id, facts) for source_id in self.order]
        ends = {patient: size for size, patient in enumerate(patients, 1)}
        reach = list(accumulate((ends[patient] for patient in patients), max))
        sizes = set()
        for size in even_sizes(len(patients), self.count):
            while reach[size - 1] > size:
                size = reach[size - 1]
            sizes.add(size)
        return sorted(sizes)

    def progress(self, begun: set[str], unfinished: set[str], facts: Mapping[str, SourceFacts]) -> Progress:
        """`begun` are the sources with a reply, and `unfinished` those with a call still to make."""
        if strangers := begun.difference(self.order):
            raise MetricError(f"{min(strangers)} is not among the sources that the looks were planned for.")
        planned = self.sizes(facts)
        passed = [size for size in planned if size < len(begun) and begun.issuperset(self.order[:size])]
        is_whole = begun == set(self.order[: len(begun)]) and begun.isdisjoint(unfinished)
        look_of = {name: bisect_right(passed, place) for place, name in enumerate(self.order)}
        return Progress([*passed, len(begun)], planned, is_whole and len(begun) in planned, look_of)


def even_sizes(planned: int, count: int) -> list[int]:
    return sorted({-(-look * planned // count) for look in range(1, count + 1)})
