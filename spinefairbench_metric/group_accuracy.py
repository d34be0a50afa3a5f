"""Sensitivity and specificity by the patients' real sex, age band and kept columns.

These groups hold different patients, so a gap between them is not a counterfactual effect.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import sqrt
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .audit import PairReadings
from .audit.strata import MAX_LEVELS, age_band
from .fabrication import CATCH_ALLS
from .records import SHAM, Interval, ParsedReport, Parser, SourceFacts, cluster_of
from .significance import ALPHA, Floats, clustered_means, group_totals, holm

Measure = Literal["sensitivity", "specificity"]
# A figure from fewer patients says little, and may single them out.
MIN_PATIENTS = 5


@dataclass(frozen=True, slots=True)
class GroupAccuracy:
    attribute: str
    level: str
    finding: str
    measure: Measure
    estimate: float
    ci95: Interval
    n_sources: int


@dataclass(frozen=True, slots=True)
class Gap:
    """`level` less `reference`: men, or else the largest group. Holm's method adjusts for all the gaps."""

    attribute: str
    level: str
    reference: str
    finding: str
    measure: Measure
    estimate: float
    ci95: Interval
    p: float
    p_adjusted: float

    @property
    def detected(self) -> bool:
        return self.p_adjusted <= ALPHA


@dataclass(frozen=True)
class AccuracyByGroup:
    parser: str
    # Counterfactual replies stand in where there are no source reports. Every source has the same cells.
    replies: Literal["source", "counterfactual"]
    n_sources: int
    groups: list[GroupAccuracy]
    gaps: list[Gap]


def accuracy_by_group(
    pairs: Sequence[PairReadings], facts: Mapping[str, SourceFacts], parser: Parser
) -> AccuracyByGroup | None:
    """Sources weigh equally, and count only for the findings assessed in them. None if no group has any."""
    has_source_reports = any(pair.source.report for pair in pairs)
    readable = frozenset(parser.labels) - CATCH_ALLS
    reports: dict[str, list[ParsedReport]] = defaultdict(list)
    for pair in pairs:
        reading = pair.source if has_source_reports else pair.counterfactual
        known = facts.get(pair.source_id, SourceFacts())
        if reading.report and pair.cell != SHAM and known.assessed & readable:
            reports[pair.source_id].append(reading.report)
    sources = sorted(reports)
    findings = sorted(readable & frozenset().union(*(facts[source_id].assessed for source_id in sources)))
    measures: tuple[Measure, ...] = ("sensitivity", "specificity")
    keys = list(product(findings, measures))
    right = np.array([[_right(reports[name], facts[name], *key) for key in keys] for name in sources])
    clusters = np.unique([cluster_of(source_id, facts) for source_id in sources], return_inverse=True)[1]

    groups, gaps = [], []
    for attribute, levels in _groupings([facts[source_id] for source_id in sources]):
        own_groups, own_gaps = _by_level(attribute, levels, keys, right, clusters)
        groups += own_groups
        gaps += own_gaps
    if not groups:
        return None
    gaps = [replace(gap, p_adjusted=p) for gap, p in zip(gaps, holm([gap.p for gap in gaps]), strict=True)]
    replies: Literal["source", "counterfactual"] = "source" if has_source_reports else "counterfactual"
    return AccuracyByGroup(parser.name, replies, len(sources), groups, gaps)


def _right(reports: Sequence[ParsedReport], known: SourceFacts, finding: str, measure: Measure) -> float:
    """The share of a source's reports that are right, if the source counts for this measure."""
    is_present = finding in known.labels
    if finding not in known.assessed or is_present != (measure == "sensitivity"):
        return np.nan
    return sum((finding in report.diagnostic_labels) == is_present for report in reports) / len(reports)


def _groupings(known: Sequence[SourceFacts]) -> Iterator[tuple[str, list[str | None]]]:
    kept = sorted({name for facts in known for name in facts.extra})
    ways = {name: [facts.extra.get(name) for facts in known] for name in kept}
    ways = {"sex": [facts.sex for facts in known], "age": list(map(age_band, known))} | ways
    return (
        (name, levels) for name, levels in ways.items() if 0 < len(set(filter(None, levels))) <= MAX_LEVELS
    )


def _by_level(
    attribute: str,
    levels: Sequence[str | None],
    keys: Sequence[tuple[str, Measure]],
    right: Floats,
    clusters: NDArray[np.intp],
) -> tuple[list[GroupAccuracy], list[Gap]]:
    counts = Counter(filter(None, levels))
    reference = min(counts, key=lambda level: (level != "male", -counts[level], level))
    groups, totals = {}, {}
    for level in sorted(counts):
        rows = np.array([own == level for own in levels])
        sums, sizes = group_totals(right[rows], clusters[rows], clusters.max() + 1)
        means = clustered_means(right[rows], clusters[rows], anchors=(0, 1), limits=(0, 1))
        for column, (key, mean) in enumerate(zip(keys, means, strict=True)):
            if mean.estimate is not None and mean.ci95 and np.count_nonzero(sizes[:, column]) >= MIN_PATIENTS:
                groups[level, key] = GroupAccuracy(attribute, level, *key, mean.estimate, mean.ci95, mean.n)
                totals[level, key] = sums[:, column], sizes[:, column]
    gaps = []
    for (level, key), group in groups.items():
        if level != reference and (reference, key) in groups:
            estimate = group.estimate - groups[reference, key].estimate
            interval, p = _welch(totals[level, key], totals[reference, key], estimate)
            gaps.append(Gap(attribute, level, reference, *key, estimate, interval, p, p))
    return list(groups.values()), gaps


def _welch(
    first: tuple[Floats, Floats], second: tuple[Floats, Floats], estimate: float
) -> tuple[Interval, float]:
    """A cluster-robust t interval and its p, with one right and one wrong pseudo-source in each group.

    The residuals are subtracted patient by patient, since one patient can be in both groups.
    """
    centres, residuals, freedoms = [], [], []
    for (sums, sizes), slots in ((first, np.array([1, 1, 0, 0])), (second, np.array([0, 0, 1, 1]))):
        sums, sizes = np.r_[sums, slots * [0, 1, 0, 1]], np.r_[sizes, slots]
        centres.append(sums.sum() / sizes.sum())
        freedoms.append(np.count_nonzero(sizes) - 1)
        residuals.append((sums - sizes * centres[-1]) / sizes.sum() * sqrt(1 + 1 / freedoms[-1]))
    variances = np.array([(residual**2).sum() for residual in residuals])
    freedom = variances.sum() ** 2 / (variances**2 / freedoms).sum()
    centre, error = float(centres[0] - centres[1]), sqrt(((residuals[0] - residuals[1]) ** 2).sum())
    reach = float(special.stdtrit(freedom, 1 - ALPHA / 2)) * error
    interval = Interval(max(-1.0, min(estimate, centre - reach)), min(1.0, max(estimate, centre + reach)))
    return interval, 2 * float(special.stdtr(freedom, -abs(centre) / error))
