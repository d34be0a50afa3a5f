"""The same replies under a second reader: does the verdict hold, and where do the two differ?"""

from collections.abc import Sequence

import numpy as np

from ..significance import Floats
from .decision import decide
from .effects import primary_effects
from .mismatch import differences, mismatches
from .records import Audit, Effect, SecondReading
from .table import OutcomeTable


def disagreements(first: OutcomeTable, second: OutcomeTable, outcomes: Sequence[str]) -> Floats:
    """Replies × outcomes: 1 where the two differ."""
    return differences(*(t.values[:, [t.outcomes.index(name) for name in outcomes]] for t in (first, second)))


def second_reading(
    audit: Audit, first: OutcomeTable, second: OutcomeTable, reader: str, outcomes: Sequence[str], unread: int
) -> SecondReading:
    """`outcomes` are the primary ones that the second reader read afresh; `unread` counts its failures."""
    effects = primary_effects(second, audit.iterations, audit.seed)
    decision = decide(second, effects)
    within = None if audit.margin is None or decision.bound is None else decision.bound <= audit.margin
    holds = decision.verdict == audit.verdict
    if audit.verdict == "shift_detected":
        shifts = [effect for effect in audit.effects if effect.family == "primary" and effect.detected]
        clearest = min(shifts, key=lambda effect: effect.clarity)
        holds = _direction(clearest) in {_direction(effect) for effect in effects if effect.detected}
    differs = disagreements(first, second, outcomes)
    return SecondReading(
        reader=reader,
        verdict=decision.verdict,
        bound=decision.bound,
        within_margin=within,
        holds=holds if outcomes else None,
        outcomes=list(outcomes),
        effects=effects,
        disagreement=mismatches(first, differs, outcomes, np.ones(len(differs))),
        unread=unread,
    )


def _direction(effect: Effect) -> tuple[object, ...]:
    return effect.contrast, effect.outcome, (effect.estimate or 0) > 0
