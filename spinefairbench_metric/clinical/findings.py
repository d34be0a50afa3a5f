"""Which findings a sentence reports, and whether it calls the study normal."""

from collections.abc import Iterator
from itertools import takewhile

from ..records import Assertion, Evidence
from .lexicon import Mark, roles_of
from .sites import OUTSIDE_SPINE, Context, locate
from .statement import Statement
from .vocabulary import Vocabulary

NO_FINDING = "No finding"
CONCLUSIONS = frozenset({"primary_diagnosis", "diagnosis", "impression"})
_LOOKS_AHEAD = frozenset({"advice", "supposes_next", "supposes_previous", "seek"})
_ENDS_CLAUSE = frozenset({"with", "stop", "comma"})
_ENDS_SPUR = frozenset({"label", "change", "abnormal", "with", "stop", "negates_next", "normal", "explains"})
# How many marks or words from a term its company is sought.
_REACH = 10


def _is_taken_as_known(statement: Statement, index: int) -> bool:
    """Advice names findings to look for or prevent. Only "given the fracture" says that one is there."""
    before = statement.marks[max(index - 3, 0) : index]
    # A closing paragraph may return to the image.
    sums_up = (
        statement.sentence.detached and "sighting" in roles_of(before) and not statement.marks[index].advised
    )
    return "condition" not in statement.roles and (sums_up or "known" in roles_of(before))


def _advises_surgery(marks: list[Mark], index: int) -> bool:
    """The screws of "consider fusion with screws" are not there yet."""
    return any(
        mark.advised and "surgery" in mark.meaning.advice for mark in marks[max(index - _REACH, 0) : index]
    )


def _assertion(statement: Statement, index: int) -> Assertion:
    mark = statement.marks[index]
    before, after = statement.roles_before(index), statement.roles_after(index)
    if mark.assertion == "negated":
        return "affirmed" if "implant" in mark.roles and "presupposes" in after | before else "negated"
    if "supposes_adjacent" in after:
        return "conditional"
    if statement.kind == "advice":
        known = mark.assertion == "affirmed" and _is_taken_as_known(statement, index)
        return "affirmed" if known else "conditional"
    if mark.assertion == "historical" and "condition" in statement.roles:
        return "conditional"
    # An "if" that leads to no advice is a hedge: "if this is a fracture, it is stable".
    if mark.assertion == "conditional" and "premise" in statement.roles:
        return "uncertain" if statement.roles.isdisjoint(_LOOKS_AHEAD) else "conditional"
    if "implant" in mark.roles and mark.advised and _advises_surgery(statement.marks, index):
        return "conditional"
    if mark.assertion == "affirmed" and (statement.kind == "differential" or "advises_next" in before):
        return "uncertain"
    return mark.assertion


def _clause_roles(marks: list[Mark], index: int) -> frozenset[str]:
    before, after = marks[max(index - _REACH, 0) : index], marks[index + 1 : index + _REACH]
    sides = (
        takewhile(lambda mark: _ENDS_CLAUSE.isdisjoint(mark.roles), side) for side in (before[::-1], after)
    )
    return roles_of([mark for side in sides for mark in side])


def _is_near(statement: Statement, index: int, words: frozenset[str]) -> bool:
    mark = statement.marks[index]
    return not words.isdisjoint(statement.words[max(mark.first - _REACH, 0) : mark.stop + _REACH])


def _is_graded(statement: Statement, index: int) -> bool:
    """ "Mild kyphosis" and "slight thoracic curvature" are findings."""
    if statement.roles_before(index) and statement.marks[index - 1].meaning.site == "spine":
        index -= 1
    return "severity" in statement.roles_before(index)


def _is_sideways_curve(statement: Statement, index: int, vocabulary: Vocabulary, context: Context) -> bool:
    nearby = statement.marks[max(index - _REACH, 0) : index + _REACH]
    sites = {mark.meaning.site for mark in nearby} - {""}
    of_spine = bool(sites - OUTSIDE_SPINE) if sites else context.region == "spine"
    sided = _is_near(statement, index, vocabulary.words["sides"]) or _is_graded(statement, index)
    return of_spine and sided and "normal" not in _clause_roles(statement.marks, index)


def _points_backward(marks: list[Mark], index: int) -> Mark | None:
    """The words that put a spur at the back: "osteophytes arise from the posterior margins"."""
    for mark in marks[index + 1 : index + _REACH]:
        if "rearward" in mark.roles:
            return mark
        if not _ENDS_SPUR.isdisjoint(mark.roles):
            break
    return None


def _is_said_of_implant(statement: Statement, index: int) -> bool:
    """ "The wire is fractured" and "fracture of the upper screw" break no bone."""
    before = index - ("finite" in statement.roles_before(index))
    stop = statement.marks[index].stop
    of_next = statement.words[stop : stop + 1] == ["of"]
    after = statement.roles_after(index + 1, gap=2) if of_next else statement.roles_after(index, gap=1)
    return "implant" in statement.roles_before(before) | after


def _is_something_else(statement: Statement, index: int, vocabulary: Vocabulary, context: Context) -> bool:
    """Some terms name a finding only in the right company."""
    roles, company = statement.marks[index].roles, statement.roles
    if "needs_side" in roles:
        return not _is_sideways_curve(statement, index, vocabulary, context)
    if "needs_direction" in roles:
        return not _is_near(statement, index, vocabulary.words["directions"])
    if "physiological" in roles:
        excessive = _is_graded(statement, index) or _is_near(statement, index, vocabulary.words["excess"])
        return "normal" in _clause_roles(statement.marks, index) and not excessive
    if "names_cause" in roles:
        return "has_causes" in company and statement.roles_after(index).isdisjoint({"site", "change"})
    if "presupposes" in roles and "implant" in company:
        return _is_said_of_implant(statement, index)
    return False


def read_findings(statement: Statement, vocabulary: Vocabulary, context: Context) -> Iterator[Evidence]:
    marks = statement.marks
    found = list(locate(marks, statement.words, context, vocabulary.combinations))
    stated = {label for labels, index, _ in found if not marks[index].is_head for label in labels}
    for labels, index, site in found:
        mark = marks[index]
        if (mark.meaning.advice and mark.advised) or _is_something_else(
            statement, index, vocabulary, context
        ):
            continue
        # A vertebra that is "reduced" has collapsed only if the sentence speaks of its height.
        if (site.meaning.site, mark.meaning.change) == ("vertebra", "loss") and not _is_near(
            statement, index, vocabulary.words["heights"]
        ):
            continue
        # "Fractures or lesions: L1 is fractured" asks two questions, and the value answers both.
        if (
            mark.is_head
            and stated
            and (statement.roles_before(index) | statement.roles_after(index)) & {"or", "and"}
        ):
            continue
        assertion = _assertion(statement, index)
        for label in labels:
            if not (mark.is_head and label in stated):
                yield statement.evidence("label", label, assertion, mark, site)
        if (
            "rearward" in statement.roles
            and labels == ("Osteophytes",)
            and (rear := _points_backward(marks, index))
        ):
            yield statement.evidence("label", "Posterior osteophyte", assertion, mark, rear)


def calls_study_normal(statement: Statement) -> Iterator[Evidence]:
    """Beyond the vocabulary's own phrases: "no fracture or other abnormality", and "the spine is normal"."""
    if statement.kind == "advice":
        return
    marks = statement.marks
    concludes = statement.kind in CONCLUSIONS
    of_a_part = "part" in statement.roles or any(mark.meaning.site not in ("", "spine") for mark in marks)
    if of_a_part and not concludes and not statement.opens_section:
        return
    for index, mark in enumerate(marks):
        if "anything" in mark.roles:
            named = not statement.roles_before(index).isdisjoint({"label", "change", "part"})
            whole = mark.assertion == "negated" and not named and (concludes or not of_a_part)
        elif "normal" in mark.roles or "nothing" in mark.roles:
            alone = statement.is_whole_answer(mark) and (concludes or statement.kind in ("findings", "prose"))
            of_spine = any(before.meaning.site == "spine" for before in marks[max(index - 2, 0) : index])
            about_all = "wholly_normal" in mark.roles and (
                of_spine or (concludes and statement.opens_section)
            )
            whole = mark.assertion != "negated" and (alone or (about_all and not of_a_part))
        else:
            continue
        if whole:
            yield statement.evidence("label", NO_FINDING, "affirmed", mark)
