"""Which findings a sentence reports, and whether it calls the study normal."""

from collections.abc import Iterator
from itertools import takewhile

from ..records import Assertion, Evidence
from .assertion import NO_FINDING
from .lexicon import Mark, roles_of
from .roles import Role
from .sites import Context, locate
from .statement import Statement
from .vocabulary import Vocabulary

CONCLUSIONS = frozenset({"primary_diagnosis", "diagnosis", "impression"})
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


def _is_proposed(statement: Statement, index: int) -> bool:
    """The screws of "consider fusion with screws" are not there yet, nor is an operation under debate."""
    before = statement.marks[max(index - _REACH, 0) : index]
    if any(mark.advised and "surgery" in mark.meaning.advice for mark in before):
        return True
    talk = statement.kind == "plan" or Role.VERB in statement.roles
    return talk and Role.ADVICE in statement.marks[index].roles and statement.roles.isdisjoint(_IN_PLACE)


def _neighbours(statement: Statement, index: int) -> frozenset[Role]:
    return statement.roles_before(index) | statement.roles_after(index)


def _assertion(statement: Statement, index: int) -> Assertion:
    mark = statement.marks[index]
    if mark.assertion == "negated":
        present = Role.IMPLANT in mark.roles and Role.PRESUPPOSES in _neighbours(statement, index)
        return "affirmed" if present else "negated"
    if statement.kind == "advice":
        # Advice names findings to look for or prevent, unless a closing paragraph returns to the image.
        before = roles_of(statement.marks[max(index - 3, 0) : index])
        return mark.assertion if statement.sentence.detached and Role.SIGHTING in before else "conditional"
    if Role.SUPPOSES_ADJACENT in statement.roles_after(index):
        return "conditional"
    if Role.IMPLANT in mark.roles and _is_proposed(statement, index):
        return "conditional"
    return (
        "uncertain" if mark.assertion == "affirmed" and statement.kind == "differential" else mark.assertion
    )


def _points_backward(marks: list[Mark], index: int) -> Mark | None:
    """The words that put a spur at the back: "osteophytes arise from the posterior margins"."""
    for mark in marks[index + 1 : index + _REACH]:
        if Role.REARWARD in mark.roles:
            return mark
        if not _ENDS_SPUR.isdisjoint(mark.roles):
            break
    return None


def read_findings(statement: Statement, vocabulary: Vocabulary, context: Context) -> Iterator[Evidence]:
    marks = statement.marks
    for labels, index, site in locate(marks, statement.words, context, vocabulary.combinations):
        mark = marks[index]
        if mark.advised and mark.meaning.advice:
            continue
        assertion = _assertion(statement, index)
        for label in labels:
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
    standing = [mark for mark in statement.marks if mark.assertion in ("affirmed", "uncertain")]
    grades = (mark for mark in standing if mark.meaning.severity and _grades(mark, statement, vocabulary))
    return max((mark.meaning.severity for mark in grades), default=0)


def calls_study_normal(statement: Statement) -> Iterator[Evidence]:
    """Beyond the vocabulary's own phrases: "no fracture or other abnormality", and "the spine is normal"."""
    marks = statement.marks
    concludes = statement.kind in CONCLUSIONS
    of_a_part = Role.PART in statement.roles or not {mark.meaning.site for mark in marks} <= {"", "spine"}
    for index, mark in enumerate(marks):
        if Role.ANYTHING in mark.roles:
            whole = mark.assertion == "negated" and (concludes or not of_a_part)
        elif concludes and statement.is_whole_answer(mark):
            whole = Role.NORMAL in mark.roles or Role.NOTHING in mark.roles
        else:
            of_spine = any(before.meaning.site == "spine" for before in marks[max(index - 2, 0) : index])
            normal = Role.WHOLLY_NORMAL in mark.roles and mark.assertion != "negated"
            whole = normal and not of_a_part and (of_spine or concludes)
        if whole:
            yield statement.finding(NO_FINDING, "affirmed", mark, mark)
