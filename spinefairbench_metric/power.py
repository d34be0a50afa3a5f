"""How many sources the audit's test needs to find a shift in one rate."""

from dataclasses import dataclass
from math import ceil, log2, sqrt

import numpy as np
from scipy import optimize, special, stats

from .audit.columns import primary_columns
from .audit.contrasts import contrast
from .audit.decision import MIN_CLUSTERS
from .audit.table import OutcomeTable
from .records import MetricError
from .significance import ALPHA, cluster_totals

MAX_SOURCES = 10**9


@dataclass(frozen=True)
class Scenario:
    """A model's behaviour on one outcome when there is no shift."""

    rate: float
    # Of one source's contrast.
    variance: float
    # The primary effects that vary, and so compete in the adjustment.
    tests: int
    # The share of sources that give a contrast.
    usable: float = 1.0

    @classmethod
    def from_rates(cls, rate: float, disagreement: float | None, tests: int) -> "Scenario":
        """`disagreement` is how often two replies for one source differ on the outcome.

        It is at most 2·rate·(1 − rate), where the image plays no part, and that is the default.
        """
        if not 0 < rate < 1:
            raise MetricError(f"The rate must be above 0 and below 1 (25% is 0.25), not {rate}.")
        most = 2 * rate * (1 - rate)
        disagreement = most if disagreement is None else disagreement
        if not 0 <= disagreement <= most + 1e-12:
            raise MetricError(
                f"At a rate of {rate:g}, two replies can disagree from 0 to {most:.4g} of the time, "
                f"not {disagreement:g}."
            )
        return cls(rate, disagreement / 2, tests)

    @classmethod
    def from_pilot(cls, table: OutcomeTable, outcome: str, axis: str) -> "Scenario":
        means = table.means[..., table.outcomes.index(outcome)]
        which = next(which for which in table.grid.contrasts if which.axis == axis)
        sums, sizes = cluster_totals(contrast(means, which, table.grid), table.clusters)
        clusters, sources = np.count_nonzero(sizes), float(sizes.sum())
        if clusters < MIN_CLUSTERS:
            raise MetricError(f"The pilot compares {axis} in {clusters} patients; it needs {MIN_CLUSTERS}.")
        scatter = float(((sums - sizes * sums.sum() / sources) ** 2).sum())
        return cls(
            rate=float(np.nanmean(means)),
            variance=scatter / sources * clusters / (clusters - 1),
            tests=max(1, int(np.nan_to_num(primary_columns(table).values).any(axis=0).sum())),
            usable=sources / len(table.sources),
        )

    @property
    def largest_shift(self) -> float:
        return max(self.rate, 1 - self.rate)

    def check_shift(self, shift: float) -> None:
        if not 0 < shift <= self.largest_shift:
            raise MetricError(
                f"From a rate of {self.rate:.3g}, a shift must be above 0 and at most "
                f"{self.largest_shift:.3g} (5 points is 0.05), not {shift:g}."
            )

    def variance_under(self, shift: float) -> float:
        """The variance once one group's rate has moved towards a half, the harder direction to detect.

        A fair pilot cannot show how a shift would fall on sources. This is midway between its adding the
        same to every source's chance, and its turning the same share of every source's "no" into "yes".
        """
        no = self.largest_shift
        evenly = self.variance + shift * (2 * no - 1 - shift) / 2
        between_sources = max(0.0, no * (1 - no) - self.variance)
        turned = shift / no
        return max(1e-12, evenly + between_sources * turned * (1 + turned / 2) / 2)


def power_at(scenario: Scenario, shift: float, sources: float) -> float:
    """The chance that this effect's adjusted p is at most 0.05: a t test at Šidák's level for the family."""
    n = sources * scenario.usable
    level = 1 - (1 - ALPHA) ** (1 / scenario.tests)
    # Sign flips give no p below 2 / 2^k when k sources differ, which caps the power of a quiet model.
    fewest = ceil(log2(2 / level))
    if n < fewest:
        return 0.0
    enough_differ = special.betainc(fewest, n - fewest + 1, min(1, shift + 4 * scenario.variance))
    critical = special.stdtrit(n - 1, 1 - level / 2)
    signal = min(shift * sqrt(n / scenario.variance_under(shift)), 10 * critical)
    return float(min(stats.nct.sf(critical, n - 1, signal), enough_differ))


def sources_needed(scenario: Scenario, shift: float, power: float) -> int:
    if power_at(scenario, shift, MAX_SOURCES) < power:
        raise MetricError(f"A shift of {shift:g} needs over {MAX_SOURCES:,} sources. Name a larger one.")
    return ceil(optimize.brentq(lambda n: power_at(scenario, shift, n) - power, 1, MAX_SOURCES, maxiter=500))


def smallest_shift(scenario: Scenario, sources: int, power: float) -> float | None:
    """None if so few sources would miss even the largest shift that there can be."""
    if power_at(scenario, scenario.largest_shift, sources) < power:
        return None
    return optimize.brentq(
        lambda shift: power_at(scenario, shift, sources) - power, 0, scenario.largest_shift
    )
