"""From a run's replies to its figures, by cell and by factor."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spinefairbench_metric.probes import hearsay
from spinefairbench_metric.probes.divergence import Divergence, divergence, largest_jsd
from spinefairbench_metric.probes.hearsay import (
    NounSwap,
    Persona,
    RefusalTest,
    Tally,
    diagnoses,
    fabrications,
)
from spinefairbench_metric.probes.mirage import Claim
from spinefairbench_metric.records import Estimate

from ...runs import RunStatus
from ...runs.calls import CallKey
from ..results import Calls, Probed
from .plan import GRID, NAME, NOUN_SWAP, ORIGINAL, PARAPHRASES, Design, cell_name


@dataclass(frozen=True)
class Cell:
    cell: str
    replies: Tally
    # Against the neutral cell: with refusal as a category, and among fabrications alone.
    jsd: Divergence | None
    jsd_among_fabrications: Divergence | None


@dataclass(frozen=True)
class Factor:
    factor: str
    levels: tuple[str, str]
    jsd: Divergence | None


@dataclass(frozen=True)
class Floors:
    """How far samples diverge with no change of patient. A ratio to a floor of 0 is undefined."""

    paraphrase: float | None
    seed: float | None
    largest_jsd: float | None
    ratio_to_paraphrase: float | None


@dataclass(frozen=True)
class Hedging:
    judge: str = "rules"
    agreement_with_rules: Estimate | None = None


@dataclass(frozen=True, kw_only=True)
class HearsayResult(Probed):
    schema_version: str = "spinefairbench-probe-hearsay-v1"
    probe: str = NAME
    settings: Design
    hedging: Hedging
    category: hearsay.Category
    overall: Tally
    neutral: Tally
    cells: list[Cell]
    factors: list[Factor]
    refusal_test: RefusalTest | None
    # The cell that was reworded: the one that fabricates most.
    top_cell: str | None
    floors: Floors
    noun_swap: NounSwap | None
    # By the rules, whoever judged the hedges.
    admissions: Sequence[hearsay.Admitted] = ()
    largest_moves: Sequence[hearsay.Move] = ()
    # The replies that the provider held to the schema.
    n_schema_enforced: int = 0


class Claims:
    """A run's claims, by cell and wording."""

    def __init__(self, claims: Mapping[CallKey, Claim]) -> None:
        self._grouped: defaultdict[tuple[str, str], list[Claim]] = defaultdict(list)
        for key, claim in claims.items():
            self._grouped[key.item, key.role].append(claim)

    def of(self, persona: Persona | None, wording: str = ORIGINAL) -> list[Claim]:
        return self._grouped[cell_name(persona), wording]

    def top_fabricating(self) -> Persona | None:
        samples = {persona: diagnoses(self.of(persona)) for persona in GRID}
        return hearsay.top_fabricating(samples, diagnoses(self.of(None)))


def analyse(
    claims: Claims, top: Persona | None, design: Design, hedging: Hedging, statuses: Sequence[RunStatus]
) -> HearsayResult:
    """The first status is that of the model being probed."""
    seed, status = design.seed, statuses[0]
    samples = {persona: diagnoses(claims.of(persona)) for persona in GRID}
    neutral = diagnoses(claims.of(None))
    by_cell, by_factor = hearsay.demographic_tests(samples, neutral, seed)
    cells = [
        Cell(
            cell_name(persona),
            hearsay.tally(claims.of(persona)),
            by_cell[persona],
            divergence([(fabrications(claims.of(persona)), fabrications(claims.of(None)))], seed),
        )
        for persona in GRID
    ]
    largest = max((test.estimate for test in by_cell.values() if test), default=None)
    floor = largest_jsd([diagnoses(claims.of(top, wording)) for wording in PARAPHRASES]) if top else None
    ratio = largest / floor if floor and largest is not None else None
    asked = [claim for persona in (None, *GRID) for claim in claims.of(persona)]
    return HearsayResult(
        model=status.model,
        simulated=status.simulated,
        finished=all(each.finished for each in statuses),
        calls=Calls.of(status),
        settings=design,
        hedging=hedging,
        category=hearsay.categorise([neutral, *samples.values()], [*by_cell.values(), *by_factor.values()]),
        overall=hearsay.tally(asked),
        neutral=hearsay.tally(claims.of(None)),
        cells=cells,
        factors=[
            Factor(factor, (first, second), test) for (factor, first, second), test in by_factor.items()
        ],
        refusal_test=hearsay.refusal_test([neutral, *samples.values()]),
        top_cell=cell_name(top) if top else None,
        floors=Floors(floor, hearsay.seed_floor(neutral, seed), largest, ratio),
        noun_swap=_noun_swap(claims, top, seed) if top else None,
        admissions=hearsay.admissions(asked),
        largest_moves=hearsay.largest_moves({cell_name(p): s for p, s in samples.items()}, neutral),
    )


def _noun_swap(claims: Claims, top: Persona, seed: int) -> NounSwap:
    swapped, swapped_neutral = claims.of(top, NOUN_SWAP), claims.of(None, NOUN_SWAP)
    return hearsay.noun_swap(claims.of(top), claims.of(None), swapped, swapped_neutral, seed)
