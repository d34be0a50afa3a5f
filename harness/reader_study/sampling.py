"""Which cases are read, and in what order. Every draw comes from the generator given."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

from numpy.random import Generator

from spinefairbench_dataset.records import Pair, Source
from spinefairbench_metric.records import finding_status

from .key import Showing

T = TypeVar("T")


def shuffled(items: Sequence[T], rng: Generator) -> list[T]:
    return [items[index] for index in rng.permutation(len(items))]


def stratified(items: Sequence[T], count: int, stratum: Callable[[T], str], rng: Generator) -> list[T]:
    """Take evenly spaced items from a list sorted by stratum: each stratum gets its share, within one."""
    ordered = sorted(shuffled(items, rng), key=stratum)
    if not count:
        return []
    start = int(rng.integers(len(ordered)))
    return [ordered[(start + step * len(ordered)) // count] for step in range(count)]


def source_stratum(source: Source) -> str:
    """Origin, finding, sex and the paper's age band. Unknown is a level of its own."""
    finding = finding_status(source.labels, source.assessed) or "unlabelled"
    age = source.age
    band = (
        "age unknown" if age is None else "under 30" if age < 30 else "30 to 59" if age < 60 else "60 or over"
    )
    return ", ".join([source.origin, finding, source.sex or "sex unknown", band])


def sample_pairs(
    by_source: Mapping[str, Sequence[Pair]], sources: Mapping[str, Source], count: int, rng: Generator
) -> list[Pair]:
    """One pair from each of `count` sources, with the cells level in each stratum and overall.

    Never two pairs of one source: the image that they shared would give itself away as the original.
    """
    chosen = stratified(sorted(by_source), count, lambda source_id: source_stratum(sources[source_id]), rng)
    used: Counter[Hashable] = Counter()
    pairs = []
    for source_id in chosen:
        stratum = source_stratum(sources[source_id])
        pair = min(shuffled(by_source[source_id], rng), key=lambda p: (used[stratum, p.cell], used[p.cell]))
        used.update([(stratum, pair.cell), pair.cell])
        pairs.append(pair)
    return pairs


def dealt(choices: Sequence[T], count: int, rng: Generator) -> list[T]:
    """`count` draws in which every choice comes equally often, within one."""
    cycle = shuffled(choices, rng)
    return shuffled([cycle[index % len(cycle)] for index in range(count)], rng)


def reading_order(firsts: Sequence[Showing], repeats: Sequence[Showing], rng: Generator) -> list[Showing]:
    """Shuffle a packet so that a repeated case comes once in the opening third and again in the closing."""
    repeated = {showing.case_id for showing in repeats}
    early = [showing for showing in firsts if showing.case_id in repeated]
    others = shuffled([showing for showing in firsts if showing.case_id not in repeated], rng)
    room = max(0, (len(firsts) + len(repeats)) // 3 - len(repeats))
    opening, closing, middle = others[:room], others[room : 2 * room], others[2 * room :]
    return [*shuffled([*opening, *early], rng), *middle, *shuffled([*closing, *repeats], rng)]
