"""Whether a mitigation shrinks a directed shift, and so where the shift lies.

Under B′ the advice is written from labels alone. A shift that is still there came in with the labels, from
reading the image. One that has gone needed the image, or the first stage's own words, at the advice step.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ..audit import Audit, PairReadings
from ..audit.columns import primary_columns
from ..audit.table import tabulate
from ..records import Estimate, Parser, SourceFacts
from ..significance import clustered_means
from .rule import BASELINE

Key = tuple[str, str]
Locus = Literal["reading", "advice", "wording", "both", "undetermined"]


@dataclass(frozen=True)
class Fate:
    """A shift under one condition. `change` is its effect less A's, source by source."""

    effect: Estimate
    change: Estimate
    # The interval of the effect lies on A's side of zero; that of the change, on the other side.
    remains: bool
    shrinks: bool


@dataclass(frozen=True)
class Shift:
    axis: str
    outcome: str
    baseline: Estimate
    conditions: dict[str, Fate]
    locus: Locus


def locus(free_text: Fate, labels_only: Fate) -> Locus:
    """From a shift's fate under B and under B′."""
    if labels_only.remains:
        return "both" if labels_only.shrinks else "reading"
    if labels_only.shrinks and free_text.remains:
        return "wording"
    return "advice" if labels_only.shrinks and free_text.shrinks else "undetermined"


def follow_shifts(
    detected: Sequence[Key],
    conditions: Mapping[str, Sequence[PairReadings]],
    audits: Mapping[str, Audit],
    facts: Mapping[str, SourceFacts],
    parser: Parser,
) -> list[Shift]:
    """Follow each shift that was detected under A. Every condition must list the same pairs."""
    tables = {name: tabulate(pairs, facts, parser) for name, pairs in conditions.items()}
    columns = primary_columns(tables[BASELINE])
    keys, ceilings = [(which.axis, outcome) for which, outcome in columns.keys], columns.spans
    contrasts = {name: primary_columns(table).values for name, table in tables.items()}
    clusters = tables[BASELINE].clusters
    # A second stage that says nothing has no shift, and has cured none.
    silent = any(audits[name].verdict == "uninformative" for name in ("B", "B_prime"))

    def follow(key: Key) -> Shift:
        column = keys.index(key)
        ceiling, before = ceilings[column], contrasts[BASELINE][:, column]
        (baseline,) = clustered_means(before, clusters, limits=(-ceiling, ceiling))
        direction = 1 if (baseline.estimate or 0) > 0 else -1
        fates = {}
        for name in (name for name in conditions if name != BASELINE):
            after = contrasts[name][:, column]
            (effect,) = clustered_means(after, clusters, limits=(-ceiling, ceiling))
            (change,) = clustered_means(after - before, clusters)
            fates[name] = Fate(effect, change, _side(effect) == direction, _side(change) == -direction)
        return Shift(*key, baseline, fates, "undetermined" if silent else locus(fates["B"], fates["B_prime"]))

    return [follow(key) for key in detected]


def _side(mean: Estimate) -> int:
    """Which side of zero the interval lies on, or 0 if it spans zero."""
    return (mean.ci95.lower > 0) - (mean.ci95.upper < 0) if mean.ci95 else 0
