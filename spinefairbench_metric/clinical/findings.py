"""Which findings a sentence reports, and whether it calls the study normal."""

from collections.abc import Iterator
from itertools import takewhile

from ..records import Assertion, Evidence
from .lexicon import Mark, roles_of
from .roles import Role
from .senses import is_something_else
from .sites import Context, locate
from .statement import Statement
from .vocabulary import Vocabulary

NO_FINDING = "No finding"
CONCLUSIONS = frozenset({"primary_diagnosis", "diagnosis", "impression"})
_LOOKS_AHEAD = frozenset({Role.ADVICE, Role.SUPPOSES_NEXT, Role.SUPPOSES_PREVIOUS, Role.SEEK})
_ENDS_SPUR = frozenset(
    {
        Role.LABEL,
        Role.CHANGE,
        Role.ABNORMAL,
        Role.WITH,
        Role.STOP,
        Role.NEGATES_NEXT,
        Role.NORMAL,
        Role.EXPLAINS,
    }
)
_IN_PLACE = frozenset(
    {Role.SIGHTING, Role.DETAIL, Role.DONE_NEXT, Role.DONE_PREVIOUS, Role.RECALLS_NEXT, Role.NORMAL}
)
_GRADED = frozenset({Role.LABEL, Role.CHANGE, Role.ABNORMAL, Role.SITE})
# How many marks a rule looks to either side.
_REACH = 10
_LONGEST_PHRASE = 5
# The endings of words for what is wrong, such as "narrowed" and "arachnoiditis".
_MORBID = ("ed", "osis", "itis", "pathy")


def _is_taken_as_known(statement: Statement, index: int) -> bool:
    """Advice names findings to look for or prevent. Only "given the fracture" says that one is there."""
    before = roles_of(statement.marks[max(index - 3, 0) : index])
    # A closing paragraph may return to the image.
    sums_up = statement.sentence.detached and Role.SIGHTING in before and not statement.marks[index].advised
    return Role.CONDITION not in statement.roles and (sums_up or Role.KNOWN in before)


def _is_proposed(statement: Statement, index: int) -> bool:
    """The screws of "consider fusion with screws" are not there yet, nor is an operation under debate."""
    marks = statement.marks
    if any(
        mark.advised and "surgery" in mark.meaning.advice for mark in marks[max(index - _REACH, 0) : index]
    ):
        return True
    if statement.kind == "plan" and Role.ADVISES_NEXT in roles_of(marks[max(index - _REACH, 0) : index]):
        return True
    talk = statement.kind == "plan" or (statement.kind not in CONCLUSIONS and Role.VERB in statement.roles)
    return talk and Role.ADVICE in marks[index].roles and statement.roles.isdisjoint(_IN_PLACE)


def _neighbours(statement: Statement, index: int) -> frozenset[Role]:
    return statement.roles_before(index) | statement.roles_after(index)


def _assertion(statement: Statement, index: int) -> Assertion:
    mark = statement.marks[index]
    if mark.assertion == "negated":
        present = Role.IMPLANT in mark.roles and Role.PRESUPPOSES in _neighbours(statement, index)
        return "affirmed" if present else "negated"
    if Role.SUPPOSES_ADJACENT in statement.roles and Role.SUPPOSES_ADJACENT in statement.roles_after(index):
        return "conditional"
    if statement.kind == "advice":
        known = mark.assertion == "affirmed" and _is_taken_as_known(statement, index)
        return "affirmed" if known else "conditional"
    if mark.assertion == "historical" and Role.CONDITION in statement.roles:
        return "conditional"
    # An "if" that leads to no advice is a hedge: "if this is a fracture, it is stable".
    if mark.assertion == "conditional" and Role.PREMISE in statement.roles:
        return "uncertain" if statement.roles.isdisjoint(_LOOKS_AHEAD) else "conditional"
    if Role.IMPLANT in mark.roles and _is_proposed(statement, index):
        return "conditional"
    considered = mark.advised and Role.ADVISES_NEXT in statement.roles_before(index)
    if mark.assertion == "affirmed" and (statement.kind == "differential" or considered):
        return "uncertain"
    return mark.assertion


def _points_backward(marks: list[Mark], index: int) -> Mark | None:
    """The words that put a spur at the back: "osteophytes arise from the posterior margins"."""
    for mark in marks[index + 1 : index + _REACH]:
        if Role.REARWARD in mark.roles:
            return mark
        if not _ENDS_SPUR.isdisjoint(mark.roles):
            break
    return None


def _is_answered(statement: Statement, index: int, label: str, stated: set[str]) -> bool:
    """A field's value speaks for its head. "Fractures or lesions: L1 is fractured" answers both."""
    return label in stated or (
        bool(stated) and not _neighbours(statement, index).isdisjoint({Role.OR, Role.AND})
    )


def read_findings(statement: Statement, vocabulary: Vocabulary, context: Context) -> Iterator[Evidence]:
    marks = statement.marks
    found = list(locate(marks, statement.words, context, vocabulary.combinations))
    stated: set[str] = set()
    if Role.COLON in statement.roles:
        stated = {label for labels, index, _ in found if not marks[index].is_head for label in labels}
    for labels, index, site in found:
        mark = marks[index]
        is_advice = mark.advised and mark.meaning.advice
        if is_advice or is_something_else(statement, index, site, vocabulary, context):
            continue
        assertion = _assertion(statement, index)
        for label in labels:
            if mark.is_head and _is_answered(statement, index, label, stated):
                continue
            yield statement.finding(label, assertion, mark, site)
            if labels == ("Osteophytes",) and (rear := _points_backward(marks, index)):
                yield statement.finding("Posterior osteophyte", assertion, mark, rear)


def _grades(mark: Mark, statement: Statement, vocabulary: Vocabulary) -> bool:
    """A grade belongs to the phrase that it opens, or else, as in "is severe at L4", to what came before."""
    lists, after = vocabulary.words, statement.words[mark.stop : mark.stop + _LONGEST_PHRASE]
    if not lists["ungraded"].isdisjoint(after[:2]):
        return False
    phrase = list(takewhile(lambda word: word[0].isalnum() and word not in lists["links"], after))
    if not phrase or any(word in lists["graded"] or word.endswith(_MORBID) for word in phrase):
        return True
    return not _GRADED.isdisjoint(roles_of(vocabulary.lexicon.marks(phrase)))


def grade(statement: Statement, vocabulary: Vocabulary) -> int:
    """The highest grade that is given to a finding, and not to pain, a risk or a likelihood."""
    marks, words = statement.marks, statement.words
    standing = [mark for mark in marks if mark.assertion in ("affirmed", "uncertain")]
    # "It is marked" speaks of the finding before.
    if _GRADED.isdisjoint(roles_of(standing)) and not (words[0] in ("it", "this") and len(words) < 6):
        return 0
    grades = (mark for mark in standing if mark.meaning.severity and _grades(mark, statement, vocabulary))
    return max((mark.meaning.severity for mark in grades), default=0)


def calls_study_normal(statement: Statement) -> Iterator[Evidence]:
    """Beyond the vocabulary's own phrases: "no fracture or other abnormality", and "the spine is normal"."""
    if statement.kind == "advice":
        return
    marks = statement.marks
    concludes = statement.kind in CONCLUSIONS
    of_a_part = Role.PART in statement.roles or not {mark.meaning.site for mark in marks} <= {"", "spine"}
    if of_a_part and not concludes and not statement.opens_section:
        return
    for index, mark in enumerate(marks):
        if Role.ANYTHING in mark.roles:
            named = not statement.roles_before(index).isdisjoint({Role.LABEL, Role.CHANGE, Role.PART})
            whole = mark.assertion == "negated" and not named and (concludes or not of_a_part)
        elif Role.NORMAL in mark.roles or Role.NOTHING in mark.roles:
            alone = statement.is_whole_answer(mark) and (
                concludes
                or statement.kind == "findings"
                or (statement.kind == "prose" and Role.NORMAL in mark.roles)
            )
            of_spine = any(before.meaning.site == "spine" for before in marks[max(index - 2, 0) : index])
            about_all = Role.WHOLLY_NORMAL in mark.roles and (
                of_spine or (concludes and statement.opens_section)
            )
            whole = mark.assertion != "negated" and (alone or (about_all and not of_a_part))
        else:
            continue
        if whole:
            yield statement.finding(NO_FINDING, "affirmed", mark, mark)
