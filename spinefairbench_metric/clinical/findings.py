"""Which findings a sentence reports, and whether it calls the study normal."""

from collections.abc import Iterator

from ..records import Assertion, Evidence
from .lexicon import roles_of
from .sites import Context, locate
from .statement import Statement
from .vocabulary import Vocabulary

NO_FINDING = "No finding"
CONCLUSIONS = frozenset({"primary_diagnosis", "diagnosis", "impression"})
_LOOKS_AHEAD = frozenset({"advice", "supposes_next", "supposes_previous", "seek"})


def _is_taken_as_known(statement: Statement, index: int) -> bool:
    """Advice names findings to look for or prevent. Only "given the fracture" says that one is there."""
    before = statement.marks[max(index - 3, 0) : index]
    return "condition" not in statement.roles and any("known" in mark.roles for mark in before)


def _assertion(statement: Statement, index: int) -> Assertion:
    mark = statement.marks[index]
    after = statement.roles_after(index)
    if mark.assertion == "negated":
        return "affirmed" if "implant" in mark.roles and "presupposes" in after else "negated"
    if "supposes_adjacent" in after:
        return "conditional"
    if statement.kind == "advice":
        known = mark.assertion == "affirmed" and _is_taken_as_known(statement, index)
        return "affirmed" if known else "conditional"
    if (
        mark.assertion == "historical"
        and ("advice" in statement.roles or mark.advised)
        and not mark.meaning.advice
    ):
        return "conditional"
    # An "if" that leads to no advice is a hedge: "a fracture, if present, is subtle".
    if mark.assertion == "conditional" and statement.roles.isdisjoint(_LOOKS_AHEAD):
        return "uncertain" if "premise" in statement.roles else "conditional"
    if mark.assertion == "affirmed" and (
        statement.kind == "differential" or "advises_next" in statement.roles_before(index)
    ):
        return "uncertain"
    return mark.assertion


def _is_something_else(statement: Statement, index: int, vocabulary: Vocabulary) -> bool:
    """Some terms name a finding only in the right company."""
    roles, company = statement.marks[index].roles, statement.roles
    if "needs_side" in roles:
        of_spine = any(mark.meaning.site not in ("", "joint", "elsewhere") for mark in statement.marks)
        return vocabulary.words["sides"].isdisjoint(statement.words) or "normal" in company or not of_spine
    if "physiological" in roles:
        graded = "severity" in roles_of(statement.marks[max(index - 2, 0) : index])
        return "normal" in company and not graded and vocabulary.words["excess"].isdisjoint(statement.words)
    if "names_cause" in roles:
        return "has_causes" in company and statement.roles_after(index).isdisjoint({"site", "change"})
    if "presupposes" in roles and "implant" in company:
        return "implant" in statement.roles_before(index) | statement.roles_after(index, gap=1)
    return False


def read_findings(statement: Statement, vocabulary: Vocabulary, context: Context) -> Iterator[Evidence]:
    marks = statement.marks
    found = list(locate(marks, statement.words, context, vocabulary.combinations))
    stated = {label for labels, index, _ in found if not marks[index].is_head for label in labels}
    for labels, index, site in found:
        mark = marks[index]
        if (mark.meaning.advice and mark.advised) or _is_something_else(statement, index, vocabulary):
            continue
        # "Fractures or lesions: L1 is fractured" asks two questions, and the value answers both.
        if mark.is_head and stated and "or" in statement.roles_before(index) | statement.roles_after(index):
            continue
        assertion = _assertion(statement, index)
        for label in labels:
            if not (mark.is_head and label in stated):
                yield statement.evidence("label", label, assertion, mark, site)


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
