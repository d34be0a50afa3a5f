"""One of our figures beside the published one."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from spinefairbench_metric.endpoints import Endpoint

from .published import Value


@dataclass(frozen=True)
class Figure:
    """Figures of one `section` print as one table, with a line for each `row` and a column for each `name`.

    `ours` is None where the bundle does not give it, which is a mismatch. A figure with no `published`
    value is only shown.
    """

    section: str
    row: str
    name: str
    ours: Value
    published: Value
    # As published: 0 for a count.
    decimals: int = 3
    # Whether ours rounds to the published value.
    matches: bool | None = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "matches", self._matches())

    def _matches(self) -> bool | None:
        if self.published is None:
            return None
        if self.ours is None or isinstance(self.ours, str) or isinstance(self.published, str):
            return self.ours == self.published
        return abs(self.ours - self.published) <= 0.5 * 10**-self.decimals + 1e-12


def with_ends(
    section: str, row: str, ours: Endpoint, published: Sequence[Value], decimals: int = 3
) -> list[Figure]:
    """An estimate and the two ends of its interval, which is also the order of `published`."""
    ends = (ours.ci95.lower, ours.ci95.upper) if ours.ci95 else (None, None)
    columns = zip(("estimate", "95% CI from", "to"), (ours.point_estimate, *ends), published, strict=True)
    return [Figure(section, row, *column, decimals) for column in columns]
