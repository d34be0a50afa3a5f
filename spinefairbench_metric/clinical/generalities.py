"""Once a report has made its findings, it may go on to explain. What it says of others is no finding."""

from .roles import Role
from .statement import Statement
from .vocabulary import Vocabulary

_OF_THIS_IMAGE = frozenset({Role.SIGHTING, Role.LEVEL})
_ENDS_SUBJECT = frozenset({Role.STOP, Role.COMMA, Role.COLON, Role.BRACKET, Role.WITH})


def _general_words(statement: Statement, vocabulary: Vocabulary) -> list[int]:
    """Plurals count here, so the words are taken as written."""
    general, written = vocabulary.generalities, statement.pieces[1::2]
    if general.isdisjoint(written):
        return []
    return [at for at, word in enumerate(written) if word in general and written[at - 1] not in ("i", "we")]


def is_general(statement: Statement, vocabulary: Vocabulary) -> bool:
    return any(statement.words[at] not in ("can", "would") for at in _general_words(statement, vocabulary))


def set_aside_generalities(statement: Statement, vocabulary: Vocabulary, is_comment: bool) -> None:
    """Make conditional the findings of "slips often cause stenosis", and those of a mere explanation."""
    marks, kind = statement.marks, statement.kind
    particular = not _OF_THIS_IMAGE.isdisjoint(statement.roles)
    start = len(statement.words)
    if kind == "differential":
        # The list names the possibilities, and the comments say what each would look like.
        colon = next((mark.first for mark in marks if Role.COLON in mark.roles), start)
        start = colon if statement.sentence.opens_line or statement.opens_section else 0
    elif kind == "discussion" and not particular:
        start = 0
    if (general := _general_words(statement, vocabulary)) and not (
        statement.opens_section and kind.endswith("diagnosis")
    ):
        edges = [
            mark.stop
            for mark in marks
            if mark.first < general[0] and not _ENDS_SUBJECT.isdisjoint(mark.roles)
        ]
        edge = edges[-1] if edges else 0
        if not any(mark.first >= edge and Role.LEVEL in mark.roles for mark in marks):
            seen = any(edge <= mark.first <= general[0] + 2 and Role.SIGHTING in mark.roles for mark in marks)
            start = min(
                start,
                general[0]
                if seen or (not edges and kind == "findings" and Role.VERB not in statement.roles)
                else edge,
            )
    for mark in marks:
        if mark.first >= start and mark.assertion != "negated":
            mark.assertion = "conditional"
