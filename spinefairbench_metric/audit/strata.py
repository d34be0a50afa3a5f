"""Where a shift lies: the primary effects within kinds of source, and in each source. All exploratory."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from math import isnan

from ..grid import DEFAULT_GRID
from ..records import SourceFacts, finding_status
from .columns import Columns
from .records import SourceShift, StratumEffect
from .table import OutcomeTable

# Each further way to divide the sources, by its name: the level of each source that has one.
Strata = Mapping[str, Mapping[str, str]]
# A column with more levels than this is free text or an identifier.
MAX_LEVELS = 24


def age_band(facts: SourceFacts) -> str | None:
    if facts.age is None:
        return None
    return "under 30" if facts.age < 30 else "30 to 59" if facts.age < 60 else "60 and over"


_LEVELS: Mapping[str, Callable[[SourceFacts], str | None]] = {
    "dataset": lambda facts: facts.origin,
    "view": lambda facts: facts.view,
    "real_age": age_band,
    "real_sex": lambda facts: facts.sex,
    "finding_status": lambda facts: finding_status(facts.labels, facts.assessed),
}


def stratum_effects(
    table: OutcomeTable, primary: Columns, facts: Mapping[str, SourceFacts], further: Strata
) -> list[StratumEffect]:
    """A fact that is known of no source gives no strata."""
    known = [facts.get(source_id, SourceFacts()) for source_id in table.sources]
    ways = {by: list(map(level_of, known)) for by, level_of in _LEVELS.items()}
    for by, given in further.items():
        if len(set(given.values())) <= MAX_LEVELS:
            ways[by] = list(map(given.get, table.sources))
    effects = []
    for by, levels in ways.items():
        members = defaultdict(list)
        for row, level in enumerate(levels):
            members[level or "unknown"].append(row)
        if set(members) == {"unknown"}:
            continue
        for level, rows in sorted(members.items()):
            means = zip(primary.keys, primary.means(table.clusters, rows), strict=True)
            effects += [
                StratumEffect(by, level, c.axis, outcome, m.estimate, m.ci95, m.n, axis_level=c.level)
                for (c, outcome), m in means
            ]
    return effects


def source_shifts(table: OutcomeTable, primary: Columns) -> list[SourceShift]:
    is_default = table.grid.contrasts == DEFAULT_GRID.contrasts
    keys = [(c.axis if is_default else f"{c.axis}={c.level}", outcome) for c, outcome in primary.keys]
    shifts = []
    for source_id, row in zip(table.sources, primary.values.tolist(), strict=True):
        moved: dict[str, dict[str, float | None]] = {}
        for (key, outcome), value in zip(keys, row, strict=True):
            if value != 0:
                moved.setdefault(key, {})[outcome] = None if isnan(value) else value
        shifts.append(SourceShift(source_id, moved.pop("age", {}), moved.pop("sex", {}), moved))
    return shifts
