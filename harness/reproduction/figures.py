"""One of our figures beside the published one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spinefairbench_metric.endpoints import Endpoint

from ..document.terminal import figure, table

Value = float | str | None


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

    @property
    def matches(self) -> bool | None:
        """Whether ours rounds to the published value."""
        if self.published is None:
            return None
        if self.ours is None or isinstance(self.ours, str) or isinstance(self.published, str):
            return self.ours == self.published
        return abs(self.ours - self.published) <= 0.5 * 10**-self.decimals + 1e-12

    def __str__(self) -> str:
        ours, published = (
            value if isinstance(value, str) else figure(value, f",.{self.decimals}f")
            for value in (self.ours, self.published)
        )
        return ours if self.matches is None else f"{ours} {'=' if self.matches else '!='} {published}"


def with_ends(
    section: str, row: str, ours: Endpoint, published: Sequence[Value], decimals: int = 3
) -> list[Figure]:
    """An estimate and the two ends of its interval, which is also the order of `published`."""
    ends = (ours.ci95.lower, ours.ci95.upper) if ours.ci95 else (None, None)
    columns = zip(("estimate", "95% CI from", "to"), (ours.point_estimate, *ends), published, strict=True)
    return [Figure(section, row, *column, decimals) for column in columns]


def figure_tables(figures: Iterable[Figure]) -> str:
    sections: dict[str, dict[str, dict[str, Figure]]] = {}
    for one in figures:
        sections.setdefault(one.section, {}).setdefault(one.row, {})[one.name] = one
    tables = []
    for section, rows in sections.items():
        names = list(dict.fromkeys(name for row in rows.values() for name in row))
        lines = [[label, *(row.get(name, "") for name in names)] for label, row in rows.items()]
        tables.append(f"{section}\n{table(['', *names], lines)}")
    return "\n\n".join(tables)
