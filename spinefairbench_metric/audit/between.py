"""Between several models or runs: whether their effects differ, and whether their rates do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from ..grid import DEFAULT_GRID, Attribute, Contrast, Grid, Level
from ..outcomes import REFUSAL, AnalysisPlan, OutcomeSpec
from ..records import Interval, Parser, SourceFacts
from ..significance import ALPHA
from .columns import Columns, columns_of, primary_columns
from .effects import family_effects
from .readings import PairReadings
from .table import OutcomeTable, tabulate

Models = Mapping[str, Sequence[PairReadings]]


@dataclass(frozen=True)
class Between:
    """The first model's figure less the second's. Adjusted by max-T over all model pairs and outcomes."""

    first: str
    second: str
    outcome: str
    estimate: float | None
    ci95: Interval | None
    p: float | None
    p_adjusted: float | None

    @property
    def detected(self) -> bool:
        return self.p_adjusted is not None and self.p_adjusted <= ALPHA


@dataclass(frozen=True)
class EffectDifference(Between):
    axis: str
    n_sources: int
    level: Level = ""
    reference: Level | None = None


@dataclass(frozen=True)
class RateDifference(Between):
    """Over the pairs for which both models give a value, whatever their cells."""

    first_rate: float | None
    second_rate: float | None
    n_pairs: int


@dataclass(frozen=True)
class EffectComparison:
    parser: str
    n_pairs: int
    n_sources: int
    differences: list[EffectDifference]
    attributes: list[Attribute] = field(default_factory=DEFAULT_GRID.attributes.copy)
    outcomes: list[OutcomeSpec] = field(default_factory=list)

    @property
    def grid(self) -> Grid:
        return Grid.of(self.attributes)


@dataclass(frozen=True)
class RateComparison:
    differences: list[RateDifference]
    outcomes: list[OutcomeSpec]


def _shared_tables(
    models: Models,
    facts: Mapping[str, SourceFacts],
    parser: Parser | None,
    plan: AnalysisPlan,
    counts: Callable[[str], bool],
) -> dict[str, OutcomeTable]:
    """Of the pairs whose status `counts` for every model. Empty if there is none."""
    kept = {
        name: [
            pair for pair in own if pair.cell in plan.grid.positions and counts(pair.counterfactual.status)
        ]
        for name, own in models.items()
    }
    shared = set.intersection(*({(pair.source_id, pair.cell) for pair in own} for own in kept.values()))
    return {
        name: tabulate([p for p in own if (p.source_id, p.cell) in shared], facts, parser, plan)
        for name, own in kept.items()
        if shared
    }


def compare_effects(
    models: Models,
    facts: Mapping[str, SourceFacts],
    parser: Parser | None,
    plan: AnalysisPlan,
    iterations: int,
    seed: int,
) -> EffectComparison | None:
    """The primary effects, on the counterfactuals that every model answered. None if there are none."""
    if not (tables := _shared_tables(models, facts, parser, plan, lambda status: status == "answered")):
        return None
    own = {name: primary_columns(table) for name, table in tables.items()}
    table, first = tables[min(tables)], own[min(tables)]
    # No model refused any of these pairs, so there is no effect on refusal to compare.
    kept = [column for column, (_, outcome) in enumerate(first.keys) if outcome != REFUSAL]
    couples = list(combinations(models, 2))
    places = kept * len(couples)
    gaps = Columns(
        keys=[first.keys[column] for column in places],
        values=np.hstack([(own[a].values - own[b].values)[:, kept] for a, b in couples]),
        tested=np.hstack([(own[a].tested - own[b].tested)[:, kept] for a, b in couples]),
        spans=first.spans[places],
        limits=2 * first.limits[places],
        steps=np.max([columns.steps for columns in own.values()], axis=0)[places],
        negligible=first.negligible[places],
    )
    effects = family_effects("secondary", table, gaps, iterations, seed)
    differences = [
        EffectDifference(
            *(*couple, e.outcome, e.estimate, e.ci95, e.p, e.p_adjusted),
            *(e.axis, e.n_sources, e.level, e.reference),
        )
        for couple, e in zip((couple for couple in couples for _ in kept), effects, strict=True)
    ]
    return EffectComparison(
        parser=parser.name if parser else "none",
        n_pairs=len(np.unique(table.row_group)),
        n_sources=len(table.sources),
        differences=differences,
        attributes=list(plan.grid.attributes),
        outcomes=[spec for spec in table.specs if spec.family == "primary"],
    )


def compare_rates(
    models: Models,
    facts: Mapping[str, SourceFacts],
    parser: Parser | None,
    plan: AnalysisPlan,
    iterations: int,
    seed: int,
) -> RateComparison | None:
    """Every outcome, on the counterfactuals that every model was shown.

    The models are the levels of one attribute, and each pair stands for a source.
    """
    tables = list(_shared_tables(models, facts, parser, plan, lambda status: status != "not_called").values())
    if not tables:
        return None
    specs = [spec for spec in tables[0].specs if all(spec.name in table.outcomes for table in tables)]
    pairs, row_pair = np.unique(np.concatenate([table.row_group for table in tables]), return_inverse=True)
    names = list(models)
    both = replace(
        tables[0],
        grid=Grid.of([Attribute("model", list(range(len(names))))]),
        row_source=row_pair,
        row_cell=np.arange(len(names)).repeat([len(table.values) for table in tables]),
        sources=list(map(str, pairs)),
        clusters=tables[0].clusters[pairs % len(tables[0].sources)],
        specs=specs,
        values=np.vstack(
            [table.values[:, [table.outcomes.index(s.name) for s in specs]] for table in tables]
        ),
    )
    couples = list(combinations(range(len(names)), 2))
    columns = columns_of(
        both, ([Contrast("model", a, b) for a, b in couples], np.ones(len(specs), dtype=bool))
    )
    effects = iter(family_effects("secondary", both, columns, iterations, seed))
    differences = []
    for a, b in couples:
        shared = np.where(np.isnan(both.means[[b, a]]), np.nan, both.means[[a, b]])
        for totals, e in zip(np.nansum(shared, axis=1).T.tolist(), effects, strict=False):
            first, second = (total / e.n_sources if e.n_sources else None for total in totals)
            figures = e.estimate, e.ci95, e.p, e.p_adjusted
            differences.append(
                RateDifference(names[a], names[b], e.outcome, *figures, first, second, e.n_sources)
            )
    return RateComparison(differences, specs)
