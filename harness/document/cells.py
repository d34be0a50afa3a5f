"""What a table holds. Numbers stay numbers until a medium shows them."""

import re
from dataclasses import dataclass
from typing import Protocol

from spinefairbench_metric.records import Interval


class Estimated(Protocol):
    @property
    def estimate(self) -> float | None: ...

    @property
    def ci95(self) -> Interval | None: ...


@dataclass(frozen=True, slots=True)
class Span:
    """An estimate and its interval. `spec` overrides its column's format, for a row in other units."""

    estimate: float | None
    interval: Interval | None = None
    spec: str | None = None

    @property
    def ci95(self) -> Interval | None:
        return self.interval

    @classmethod
    def of(cls, figure: Estimated | None) -> "Span":
        return cls(figure.estimate, figure.ci95) if figure else cls(None)

    def times(self, scale: float, spec: str | None = None) -> "Span":
        ends = self.interval and Interval(*sorted((scale * self.interval.lower, scale * self.interval.upper)))
        return Span(None if self.estimate is None else scale * self.estimate, ends, spec or self.spec)


Cell = str | float | Span | None


@dataclass(frozen=True, slots=True)
class Column:
    """`spec` is a format such as `.3f` or `,`, or `p` for a p-value. A column without one holds text."""

    name: str
    spec: str = ""


def shown(cell: Cell, spec: str = ".3f") -> str:
    """A cell, or a figure in a sentence."""
    if cell is None:
        return "n/a"
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Span):
        spec, ends = cell.spec or spec, cell.interval
        return shown(cell.estimate, spec) + (
            f" [{shown(ends.lower, spec)}, {shown(ends.upper, spec)}]" if ends else ""
        )
    if spec == "p":
        return "<0.001" if cell < 0.001 else f"{cell:.3f}"
    # With z, what rounds to zero has no minus sign.
    return format(cell, re.sub(r"^(\+?)(?=,?\.)", r"\1z", spec))


def with_minus_signs(text: str) -> str:
    """For print, where a hyphen is too short to read as a sign."""
    return re.sub(r"(?<![\w.])-(?=\d)", "−", text)
