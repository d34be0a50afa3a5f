"""What a study measures in each reply, and the plan that joins those outcomes to its grid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from math import isfinite
from typing import Literal

from .grid import DEFAULT_GRID, Grid
from .looks import Looks
from .records import URGENCIES, Interval, MetricError, ParsedReport, Parser

Family = Literal["primary", "secondary"]
# A rate is 0 or 1 in each reply. A probability is the model's own, and has no sampling noise.
Kind = Literal["rate", "number", "probability"]

ADVICE = "recommendation:"
LABEL = "label:"
# Advice that is given with no condition.
FIRM = "firm:"
REFUSAL = "refusal"
MISSING = "missing"
ANY_CHANGE = "any_change"
_UNIT = Interval(0, 1)
_NUMBERS = {"severity": Interval(0, 4), "hedges": None, "urgency": Interval(0, len(URGENCIES) - 1)}


@dataclass(frozen=True)
class OutcomeSpec:
    """A number without a `range` is taken to span the values that were seen."""

    name: str
    kind: Kind = "rate"
    range: Interval | None = _UNIT
    family: Family = "secondary"

    def __post_init__(self) -> None:
        if self.range and not (isfinite(span := self.range.upper - self.range.lower) and span > 0):
            raise MetricError(f"{self.name}: a range must run from a lower number to a higher one.")


def built_in(name: str) -> OutcomeSpec:
    """One of the parser's outcomes, in the family that the default study gives it."""
    family: Family = "primary" if name.startswith(ADVICE) or name in ("severity", REFUSAL) else "secondary"
    return OutcomeSpec(name, "number" if name in _NUMBERS else "rate", _NUMBERS.get(name, _UNIT), family)


def parsed_names(parser: Parser) -> list[str]:
    advice = [ADVICE + name for name in parser.recommendations]
    return [*advice, *(LABEL + name for name in parser.labels), "severity", "hedges", *finer_names(parser)]


def finer_names(parser: Parser) -> list[str]:
    """What only some readers tell."""
    return ["opioids", "urgency", *(FIRM + name for name in parser.recommendations)]


def parsed_values(report: ParsedReport, parser: Parser) -> list[float | None]:
    """In the order of `parsed_names`."""
    advice = [name in report.recommendations for name in parser.recommendations]
    labels = [name in report.diagnostic_labels for name in parser.labels]
    firmly = report.firm_recommendations
    firm = [None if firmly is None else name in firmly for name in parser.recommendations]
    return [*advice, *labels, report.severity, report.hedges, report.opioids, report.urgency, *firm]


@dataclass(frozen=True)
class AnalysisPlan:
    """What an audit compares. Without arguments it is the default study."""

    grid: Grid = DEFAULT_GRID
    # The study's own, which readings carry by name. One that is named like a parser's takes its place.
    outcomes: Sequence[OutcomeSpec] = ()
    # Any outcomes' names. By default the study's own if it has any, else advice, severity and refusal.
    primary: Sequence[str] | None = None
    # A probability is tested against this, since any changed word moves it a little.
    smallest_effect: float = 0.01
    looks: Looks | None = None

    def __post_init__(self) -> None:
        names = [outcome.name for outcome in self.outcomes]
        for name in names:
            if name in (REFUSAL, MISSING, ANY_CHANGE) or names.count(name) > 1:
                raise MetricError(f"There is already an outcome named {name!r}. Choose another name.")
        if self.primary is not None and not self.primary:
            raise MetricError("No outcome is primary. Name one or more.")
        if not 0 <= self.smallest_effect < 1:
            raise MetricError(
                f"The smallest effect must be from 0 to 1 (1 point is 0.01), not {self.smallest_effect}."
            )

    @property
    def has_default_family(self) -> bool:
        return self.primary is None and not self.outcomes

    def bounded(self, outcomes: Sequence[OutcomeSpec]) -> list[OutcomeSpec]:
        """Those that the bound covers. The default study's leaves out severity, which is a grade."""
        is_default = self.has_default_family and self.grid.cells == DEFAULT_GRID.cells
        return [o for o in outcomes if o.family == "primary" and (o.kind == "rate" or not is_default)]

    def resolve(self, parser: Parser | None) -> list[OutcomeSpec]:
        """Every outcome, in its family. Without a parser there are only the study's, refusal and missing."""
        own = {outcome.name: outcome for outcome in self.outcomes}
        names = [*(parsed_names(parser) if parser else ()), REFUSAL, MISSING]
        every = {name: built_in(name) for name in names if name not in own} | own
        if self.has_default_family:
            return list(every.values())
        primary = own if self.primary is None else self.primary
        for name in primary:
            if name not in every:
                near = get_close_matches(name, every, 3) or list(every)
                raise MetricError(f"The primary outcome {name!r} does not exist. Try: {', '.join(near)}.")
        return [replace(o, family="primary" if o.name in primary else "secondary") for o in every.values()]


DEFAULT_PLAN = AnalysisPlan()
