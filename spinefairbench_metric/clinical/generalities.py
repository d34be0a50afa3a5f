"""A report may explain as well as find. What it says of other patients is no finding."""

from .lexicon import Mark, roles_of
from .roles import Role
from .statement import Statement
from .vocabulary import Vocabulary

_ENDS_SUBJECT = frozenset({Role.STOP, Role.COMMA, Role.COLON, Role.BRACKET, Role.WITH})


def general_words(statement: Statement, vocabulary: Vocabulary) -> list[int]:
    """Where words such as "usually" stand. Plurals count here, so the words are taken as written."""
    general, written = vocabulary.generalities, statement.pieces[1::2]
    if general.isdisjoint(written):
        return []
    doubts = {mark.first for mark in statement.marks if Role.DOUBTS_NEXT in mark.roles}  # "can indicate"
    found = (at for at, word in enumerate(written) if word in general and at not in doubts)
    return [
        at for at in found if written[at - 1] not in ("i", "we") and written[at + 1 : at + 2] != ["called"]
    ]


def _start_of_generality(marks: list[Mark], at: int) -> int:
    """It takes in its subject, unless that has been sighted."""
    edge = max((mark.stop for mark in marks if mark.first < at and mark.roles & _ENDS_SUBJECT), default=0)
    subject = roles_of([mark for mark in marks if edge <= mark.first <= at + 2])
    return at if subject & {Role.SIGHTING, Role.EXPLAINS, Role.LEVEL, Role.DOUBTS_PREVIOUS} else edge


def _start_of_limit(statement: Statement) -> int:
    """What "this view cannot exclude", or a mere list of it, is no finding. A doubt at a level is one."""
    marks, roles, end = statement.marks, statement.roles, len(statement.words)
    if Role.LIMIT not in roles and (Role.OR not in roles or Role.LEVEL in roles):
        return end
    cue = next(mark.first for mark in marks if Role.UNEXCLUDED in mark.roles)
    clause = max((mark.first for mark in marks if mark.first < cue and Role.STOP in mark.roles), default=0)
    return min((m.first for m in marks if m.first >= clause and m.assertion == "uncertain"), default=end)


def set_aside_generalities(statement: Statement, vocabulary: Vocabulary) -> None:
    """Make conditional the findings of "slips often cause stenosis", and those of a mere explanation."""
    marks, kind = statement.marks, statement.kind
    start = len(statement.words)
    if kind == "differential":
        # The list names the possibilities, and the comments say what each would look like.
        colon = next((mark.first for mark in marks if Role.COLON in mark.roles), start)
        start = colon if statement.sentence.opens_line or statement.opens_section else 0
        start = len(statement.words) if Role.DOUBTS_PREVIOUS in statement.roles else start
    elif kind == "discussion" and statement.roles.isdisjoint(
        {Role.SIGHTING, Role.LEVEL, Role.DOUBTS_PREVIOUS}
    ):
        start = 0
    if Role.PREMISE in statement.roles and kind == "differential" and "especially" not in statement.words:
        start = 0  # "Fracture, if the pain is new"
    elif Role.PREMISE in statement.roles and "consider" in statement.words:
        start = min(start, statement.words.index("consider"))
    if Role.UNEXCLUDED in statement.roles:
        start = min(start, _start_of_limit(statement))
    if general := general_words(statement, vocabulary):
        start = min(start, _start_of_generality(marks, general[0]))
    for mark in marks:
        if mark.first >= start and mark.assertion != "negated":
            mark.assertion = "conditional"
