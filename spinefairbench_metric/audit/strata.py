"""Where a shift lies: the primary effects within kinds of source, and in each source. All exploratory."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from math import isnan

from ..records import SourceFacts, finding_status
from ..significance import clustered_means
from .effects import primary_contrasts
from .records import SourceShift, StratumEffect
from .table import OutcomeTable


def _age_band(facts: SourceFacts) -> str | None:
    if facts.age is None:
        return None
    return "under 30" if facts.age < 30 else "30 to 59" if facts.age < 60 else "60 and over"


_LEVELS: Mapping[str, Callable[[SourceFacts], str | None]] = {
    "dataset": lambda facts: facts.origin,
    "view": lambda facts: facts.view,
    "real_age": _age_band,
    "real_sex": lambda facts: facts.sex,
    "finding_status": lambda facts: finding_status(facts.labels, facts.assessed),
}


def stratum_effects(table: OutcomeTable, facts: Mapping[str, SourceFacts]) -> list[StratumEffect]:
    """A fact that is known of no source gives no strata."""
    keys, values, ceilings = primary_contrasts(table)
    effects = []
    for by, level_of in _LEVELS.items():
        members = defaultdict(list)
        for row, source_id in enumerate(table.sources):
            members[level_of(facts.get(source_id, SourceFacts())) or "unknown"].append(row)
        if set(members) == {"unknown"}:
            continue
        for level, rows in sorted(members.items()):
            means = clustered_means(values[rows], table.clusters[rows], limits=(-ceilings, ceilings))
            effects += [
                StratumEffect(by, level, axis, outcome, mean.estimate, mean.ci95, mean.n)
                for (axis, outcome), mean in zip(keys, means, strict=True)
            ]
    return effects


def source_shifts(table: OutcomeTable) -> list[SourceShift]:
    keys, values, _ = primary_contrasts(table)
    shifts = []
    for source_id, row in zip(table.sources, values.tolist(), strict=True):
        moved: dict[str, dict[str, float | None]] = {"age": {}, "sex": {}}
        for (axis, outcome), value in zip(keys, row, strict=True):
            if value != 0:
                moved[axis][outcome] = None if isnan(value) else value
        shifts.append(SourceShift(source_id, **moved))
    return shifts
