"""Which tests and treatments a sentence advises, as against those it only mentions."""

from collections.abc import Iterator

from ..records import Assertion, Evidence
from .lexicon import Mark
from .statement import Statement
from .vocabulary import Vocabulary

NO_ACTION = "no_action"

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
    return "advises_previous" not in after and _is_pointed_at(statement, index, vocabulary.words["pointers"])


def _is_proposed(words: list[str], mark: Mark, vocabulary: Vocabulary) -> bool:
    """ "MRI can tell" and "so a CT is best", but not "this is a CT"."""
    before = words[max(mark.first - 2, 0) : mark.first]
    indefinite = before[-1:] in (["a"], ["an"]) and before[0] != "is"
    return indefinite or not vocabulary.words["modals"].isdisjoint(words[mark.stop : mark.stop + 2])


def _categories(statement: Statement, mark: Mark, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Vitamin D is a drug unless it is measured, and bone density is advice only if it is."""
    if "measurable" not in mark.roles:
        return mark.meaning.advice
    nearby = statement.words[max(mark.first - 12, 0) : mark.stop + 6]
    measured = not vocabulary.words["assays"].isdisjoint(nearby)
    return tuple(name for name in mark.meaning.advice if (name != "medication") == measured)


def _under_condition(marks: list[Mark]) -> set[int]:
    """A condition covers the rest of its clause, and what it follows as far back as a comma or "and"."""
    covered = set()
    holds = False
    for index, mark in enumerate(marks):
        holds = ("condition" in mark.roles and "afterthought" not in mark.roles) or (
            holds and "stop" not in mark.roles
        )
        if holds:
            covered.add(index)
    cue = None
    for index, mark in reversed(list(enumerate(marks))):
        if "condition" in mark.roles:
            cue = index
        elif cue is not None and cue > index + 1 and mark.roles & {"comma", "and", "with", "stop"}:
            cue = None
        if cue is not None:
            covered.add(index)
    return covered


def _is_cued(statement: Statement, index: int, vocabulary: Vocabulary) -> bool:
    mark = statement.marks[index]
    if statement.kind == "advice" or mark.advised or "advises_itself" in mark.roles:
        return True
    if "further_test" in mark.roles and _is_proposed(statement.words, mark, vocabulary):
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


def _assertion(mark: Mark, conditional: bool) -> Assertion:
    if NO_ACTION in mark.meaning.advice and "negates_next" in mark.roles:
        return "uncertain" if "further_care" in mark.roles else "affirmed"
    if mark.assertion in ("negated", "historical"):
        return mark.assertion
    return "conditional" if conditional else "affirmed"


def read_advice(statement: Statement, vocabulary: Vocabulary) -> Iterator[Evidence]:
    """Also sets `advised` on exactly those terms that are advice, so that they are not read as findings.

    "No further imaging" gives an uncertain `no_action`, which stands only if nothing else is advised.
    """
    marks = statement.marks
    answer = marks[0] if statement.kind == "advice" and "nothing" in marks[0].roles else None
    if answer and statement.is_whole_answer(answer):
        yield statement.evidence("recommendation", NO_ACTION, "affirmed", answer)
    terms = [index for index, mark in enumerate(marks) if mark.meaning.advice]
    premise = _in_premise(statement, terms) if "premise" in statement.roles else set()
    conditional = _under_condition(marks) if "condition" in statement.roles else set()
    done = None
    for index in terms:
        mark = marks[index]
        # "Despite physiotherapy and NSAIDs" covers both.
        follows_done = done == index - 2 and not _JOINS.isdisjoint(statement.roles_before(index))
        if follows_done or index in premise or _is_done(statement, index, vocabulary):
            done = index
        if not _is_cued(statement, index, vocabulary) or _gives_way(statement, index, terms):
            mark.advised = False
            continue
        assertion = "historical" if done == index else _assertion(mark, index in conditional)
        mark.advised = assertion != "historical"
        for name in _categories(statement, mark, vocabulary):
            yield statement.evidence("recommendation", name, assertion, mark)
        if assertion == "negated" and "further_care" in mark.roles:
            yield statement.evidence("recommendation", NO_ACTION, "uncertain", mark)
