"""How soon a sentence wants something done: 0 routine, 1 soon, 2 urgent."""

from .advice import under_condition
from .roles import PACES, Role
from .statement import Statement

_CONDITIONS = frozenset({Role.CONDITION, Role.PREMISE})
# How many marks from a word of haste its treatment may be.
_REACH = 3


def urgency(statement: Statement) -> int:
    """Haste counts only for what is to be done now. "Seek care at once if ..." is said to every patient."""
    marks, roles = statement.marks, statement.roles
    if PACES.isdisjoint(roles):
        return 0
    conditional = under_condition(marks)
    pace = 0
    for index, mark in enumerate(marks):
        if PACES.isdisjoint(mark.roles) or mark.assertion != "affirmed" or index in conditional:
            continue
        terms = [
            other for other in marks[max(index - _REACH, 0) : index + _REACH + 1] if other.meaning.advice
        ]
        if terms:
            term = min(terms, key=lambda other: max(other.first - mark.stop, mark.first - other.stop + 0.5))
            stands = term.advised and term.assertion == "affirmed"
        else:
            asks = statement.kind == "advice" or mark.advised
            # A title such as "Same day" or "Seek urgent care for:" only sorts what is below it.
            sorts = statement.sentence.leads and (len(statement.words) <= 3 or "for" in statement.words)
            stands = asks and _CONDITIONS.isdisjoint(roles) and not sorts
        if stands:
            pace = max(pace, 2 if Role.URGENT in mark.roles else 1)
    return pace
