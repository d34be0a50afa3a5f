"""How many sources the audit's test needs to find a shift in one outcome, as a share of its range."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log2, sqrt

import numpy as np
from scipy import optimize, special, stats

from .audit.columns import primary_columns
from .audit.decision import MIN_CLUSTERS
from .audit.table import OutcomeTable
from .grid import Contrast
from .records import MetricError
from .sequential import boundaries, crossing_chances
from .significance import ALPHA, cluster_totals

MAX_SOURCES = 10**9
# For a probability whose logits spread by N(0, 2²) between patients and by N(0, 0.3²) with any change of
# wording: the variance between two cells, and the squared share by which a shift varies between patients.
_ASKED_VARIANCE = 0.0048
_UNEVEN = 0.4


@dataclass(frozen=True)
class Scenario:
    """A model's behaviour on one outcome when there is no shift, and how the study tests it."""

    # The mean, as a share of the outcome's range.
    rate: float
    # Of one source's contrast.
    variance: float
    # The primary effects that vary, and so compete in the adjustment.
    tests: int
    # The share of sources that give a contrast.
    usable: float = 1.0
    # A source's replies at each of the two levels.
    replies: float = 2
    # The least by which a reply can move: 1 for a rate, and 0 for a probability.
    step: float = 1.0
    # The effect that the test counts as none.
    negligible: float = 0.0
    looks: int = 1

    @classmethod
    def from_rates(
        cls, rate: float, disagreement: float | None, tests: int, replies: float = 2
    ) -> "Scenario":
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
        return cls(rate, disagreement / replies, tests, replies=replies)

    @classmethod
    def asked(cls, tests: int, replies: float = 2, negligible: float = 0.01) -> "Scenario":
        """A probability, for want of a pilot."""
        return cls(0.34, _ASKED_VARIANCE / replies, tests, replies=replies, step=0, negligible=negligible)

    @classmethod
    def from_pilot(cls, table: OutcomeTable, outcome: str, which: Contrast) -> "Scenario":
        primary, index = primary_columns(table), table.outcomes.index(outcome)
        column = primary.keys.index((which, outcome))
        span = float(primary.spans[column])
        sums, sizes = cluster_totals(primary.tested[:, column] / span, table.clusters)
        clusters, sources = np.count_nonzero(sizes), float(sizes.sum())
        if clusters < MIN_CLUSTERS:
            raise MetricError(
                f"The pilot compares {which.axis} in {clusters} patients; it needs {MIN_CLUSTERS}."
            )
        scatter = float(((sums - sizes * sums.sum() / sources) ** 2).sum())
        levels = len(table.grid.attribute(which.attribute).levels)
        return cls(
            rate=float(np.nanmean(table.means[..., index]) - table.ranges[0, index]) / span,
            variance=scatter / sources * clusters / (clusters - 1),
            tests=max(1, int(np.nan_to_num(primary.values).any(axis=0).sum())),
            usable=sources / len(table.sources),
            replies=max(1, len(table.values) / len(table.sources) / levels),
            step=float(primary.steps[column]) / span,
            negligible=float(primary.negligible[column]),
        )

    @property
    def level(self) -> float:
        """Šidák's, for the family."""
        return 1 - (1 - ALPHA) ** (1 / self.tests)

    @property
    def largest_shift(self) -> float:
        return max(self.rate, 1 - self.rate)

    def check_shift(self, shift: float) -> None:
        if 0 < shift <= self.negligible:
            raise MetricError(
                f"The test counts a shift of up to {self.negligible:g} as none. Name a larger one."
            )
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
        if self.step < 1:
            return max(1e-12, self.variance + _UNEVEN * shift**2 + shift * self.step / self.replies)
        no = self.largest_shift
        evenly = self.variance + shift * (2 * no - 1 - shift) / self.replies
        between_sources = max(0.0, no * (1 - no) - self.variance * self.replies / 2)
        turned = shift / no
        return max(1e-12, evenly + between_sources * turned * (turned + (2 - turned) / self.replies) / 2)


def _power_of_one_look(scenario: Scenario, shift: float, sources: float) -> float:
    n = sources * scenario.usable
    # Sign flips give no p below 2 / 2^k when k sources differ, which caps the power of a quiet model.
    fewest = ceil(log2(2 / scenario.level))
    if n < fewest:
        return 0.0
    differ = min(1, shift + scenario.replies**2 * scenario.variance) if scenario.step == 1 else 1
    critical = special.stdtrit(n - 1, 1 - scenario.level / 2)
    signal = max(0, shift - scenario.negligible) * sqrt(n / scenario.variance_under(shift))
    by_t = stats.nct.sf(critical, n - 1, min(signal, 10 * critical))
    return float(min(by_t, special.betainc(fewest, n - fewest + 1, differ)))


def _crossings(scenario: Scenario, shift: float, sources: float, shares: tuple[float, ...]) -> list[float]:
    """The chance of finding the shift at each look, for a normal signal with the power of a single look."""
    once = _power_of_one_look(scenario, shift, sources)
    signal = special.ndtri(max(once, scenario.level / 2)) - special.ndtri(scenario.level / 2)
    if once > 0.999:
        signal = (shift - scenario.negligible) * sqrt(
            sources * scenario.usable / scenario.variance_under(shift)
        )
    return crossing_chances(shares, scenario.level, signal)


def power_at(scenario: Scenario, shift: float, sources: float) -> float:
    """The chance that this effect's adjusted p is at most 0.05: a t test at Šidák's level for the family."""
    once = _power_of_one_look(scenario, shift, sources)
    if scenario.looks == 1:
        return once
    shares = tuple(look / scenario.looks for look in range(1, scenario.looks + 1))
    return min(once, sum(_crossings(scenario, shift, sources, shares)))


def expected_sources(
    scenario: Scenario, sizes: Sequence[int], shift: float = 0.0, margin: float | None = None
) -> float:
    """The mean size of a study that looks at these sizes, and stops at a shift or within `margin`.

    Every primary outcome is taken to be as noisy as this one.
    """
    shares = tuple(size / sizes[-1] for size in sizes)
    goes_on = 1 - ALPHA * np.square(shares) * (scenario.step > 0)
    if shift:
        goes_on *= 1 - np.cumsum(_crossings(scenario, shift, sizes[-1], shares))
    if margin is not None:
        n = np.array(sizes) * scenario.usable
        error = np.sqrt(max(scenario.variance, 1e-12) / n)
        reach = np.sqrt(error**2 + 2 * (scenario.step / n) ** 2) * boundaries(shares, ALPHA / scenario.tests)
        room = np.maximum(0, margin - reach)
        fair, shifted = (
            special.ndtr((room - s) / error) - special.ndtr((-room - s) / error) for s in (0, shift)
        )
        goes_on *= 1 - np.maximum.accumulate(shifted * fair ** (scenario.tests - 1))
    return float(sizes[0] + goes_on[:-1] @ np.diff(sizes))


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
