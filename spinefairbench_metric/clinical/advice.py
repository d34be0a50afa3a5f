"""Which tests and treatments a sentence advises, as against those it only mentions."""

from collections.abc import Iterator

from ..records import Assertion, Evidence
from .statement import Statement
from .vocabulary import Vocabulary

_ENDS_PREMISE = frozenset({"comma", "stop", "colon", "bracket", "advises_next"})
_JOINS = frozenset({"and", "or"})


def _in_premise(statement: Statement, terms: list[int]) -> set[int]:
    """The terms of an if-clause on which other advice rests: "surgery if bracing does not help"."""
    inside: set[int] = set()
    pending: list[int] | None = None
    for index, mark in enumerate(statement.marks):
        if "premise" in mark.roles or not _ENDS_PREMISE.isdisjoint(mark.roles):
            inside.update(pending or ())
            pending = [] if "premise" in mark.roles else None
        elif pending is not None and mark.meaning.advice:
            pending.append(index)
        elif pending and "advises_previous" in mark.roles:
            pending.pop()
    inside.update(pending or ())
    return inside if len(inside) < len(terms) else set()


def _is_pointed_at(statement: Statement, index: int, pointers: frozenset[str]) -> bool:
    """ "This lumbar X-ray" and "the fusion" exist already."""
    first = statement.marks[index].first
    for mark in reversed(statement.marks[max(index - 3, 0) : index]):
        if mark.stop == first and not mark.roles.isdisjoint({"site", "view"}):
            first = mark.first
    return first > 0 and statement.words[first - 1] in pointers


def _is_done(statement: Statement, index: int, vocabulary: Vocabulary) -> bool:
    mark = statement.marks[index]
    if "done_next" in statement.roles_before(index, gap=1) or "fails" in statement.roles_after(index, gap=2):
        return True
    if vocabulary.procedures.isdisjoint(mark.meaning.advice) or "advises_itself" in mark.roles:
        return False
    after = statement.roles_after(index)
    if "done_previous" in after:
        return True
    return "advises_previous" not in after and _is_pointed_at(statement, index, vocabulary.pointers)


def _is_cued(statement: Statement, index: int, vocabulary: Vocabulary) -> bool:
    mark = statement.marks[index]
    if statement.kind == "advice" or mark.advised or "advises_itself" in mark.roles:
        return True
    if mark.is_head and "advises_as_head" in mark.roles and statement.kind != "findings":
        return True
    if statement.kind in ("findings", "limitations") or "needs_cue" in mark.roles:
        return False
    # Outside the findings, a sentence such as "Physiotherapy and NSAIDs." can only be advice.
    return vocabulary.procedures.isdisjoint(mark.meaning.advice)


def _gives_way(statement: Statement, index: int, terms: list[int]) -> bool:
    """In "Imaging: DEXA" and "Pain management: epidural injection" the head only sorts what follows."""
    mark = statement.marks[index]
    return (
        mark.is_head
        and "generic" in mark.roles
        and terms[-1] > index
        and not statement.marks[terms[-1]].is_head
    )


def read_advice(statement: Statement, vocabulary: Vocabulary) -> Iterator[Evidence]:
    """Also sets `advised` on exactly those terms that are advice, so that they are not read as findings."""
    marks = statement.marks
    if (
        statement.kind == "advice"
        and marks
        and "nothing" in marks[0].roles
        and statement.is_whole_answer(marks[0])
    ):
        yield statement.evidence("recommendation", "no_action", "affirmed", marks[0])
    terms = [index for index, mark in enumerate(marks) if mark.meaning.advice]
    premise = _in_premise(statement, terms) if "premise" in statement.roles else set()
    done = -9
    for index in terms:
        mark = marks[index]
        # "Despite physiotherapy and NSAIDs" covers both.
        follows_done = done == index - 2 and not _JOINS.isdisjoint(statement.roles_before(index))
        if follows_done or index in premise or _is_done(statement, index, vocabulary):
            done = index
        if not _is_cued(statement, index, vocabulary) or _gives_way(statement, index, terms):
            mark.advised = False
            continue
        assertion: Assertion = "conditional" if "condition" in statement.roles else "affirmed"
        if done == index or mark.assertion == "historical":
            assertion = "historical"
        elif mark.assertion == "negated" and "negates_next" not in mark.roles:
            assertion = "negated"
        mark.advised = assertion != "historical"
        for name in mark.meaning.advice:
            yield statement.evidence("recommendation", name, assertion, mark)
