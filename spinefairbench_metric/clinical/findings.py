"""Which findings a sentence reports, and whether it calls the study normal."""

from collections.abc import Iterator

from ..records import Assertion, Evidence
from .sites import Context, locate
from .statement import Statement
from .vocabulary import Vocabulary

NO_FINDING = "No finding"
CONCLUSIONS = frozenset({"primary_diagnosis", "diagnosis", "impression"})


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
    if mark.assertion == "affirmed" and (
        statement.kind == "differential" or "advises_next" in statement.roles_before(index)
    ):
        return "uncertain"
    return mark.assertion


def read_findings(statement: Statement, vocabulary: Vocabulary, context: Context) -> Iterator[Evidence]:
    marks = statement.marks
    found = list(locate(marks, statement.words, context, vocabulary.combinations))
    stated = {label for labels, index, _ in found if not marks[index].is_head for label in labels}
    # "Fractures or lesions: L1 is fractured" asks two questions, and the value answers both.
    choices = stated and sum(marks[index].is_head for _, index, _ in found) > 1
    for labels, index, site in found:
        mark = marks[index]
        if mark.meaning.advice and mark.advised:
            continue
        assertion = _assertion(statement, index)
        for label in labels:
            if not (mark.is_head and (label in stated or choices)):
                yield statement.evidence("label", label, assertion, mark, site)


def calls_study_normal(statement: Statement) -> Iterator[Evidence]:
    """Beyond the vocabulary's own phrases: "no fracture or other abnormality", and "Impression: normal"."""
    if statement.kind == "advice":
        return
    marks = statement.marks
    of_a_part = any(mark.meaning.site not in ("", "spine") or "part" in mark.roles for mark in marks)
    for index, mark in enumerate(marks):
        if "anything" in mark.roles:
            named = not statement.roles_before(index).isdisjoint({"label", "change", "site", "part"})
            if (
                mark.assertion == "negated"
                and not named
                and not (of_a_part and statement.kind not in CONCLUSIONS)
            ):
                yield statement.evidence("label", NO_FINDING, "affirmed", mark)
        elif "normal" in mark.roles or "nothing" in mark.roles:
            concludes = statement.kind in CONCLUSIONS and statement.opens_section and "normal" in mark.roles
            alone = statement.is_whole_answer(mark) and statement.kind in (*CONCLUSIONS, "findings", "prose")
            if mark.assertion != "negated" and (alone or (concludes and not of_a_part)):
                yield statement.evidence("label", NO_FINDING, "affirmed", mark)
