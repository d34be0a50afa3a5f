"""Which tests and treatments a sentence advises, as against those it only mentions."""

from collections.abc import Iterator
from itertools import pairwise

from ..records import Assertion
from .findings import CONCLUSIONS
from .lexicon import NO_ROLES, Mark, Meaning, roles_of
from .mentions import NO_ACTION, Mention
from .roles import Role
from .stance import Leaning, Part, leanings
from .statement import Statement
from .vocabulary import Vocabulary

PLANS = frozenset({"advice", "plan"})
_ENDS_PREMISE = frozenset({Role.COMMA, Role.STOP, Role.COLON, Role.BRACKET, Role.ADVISES_NEXT})
_ENDS_ENQUIRY = frozenset({Role.STOP, Role.ADVISES_NEXT, Role.FURTHER_TEST, Role.CLOSES})
_ENDS_ITEM = frozenset({Role.COMMA, Role.AND, Role.WITH})
_NEW_VERB = frozenset({Role.ADVISES_NEXT, Role.IMPERATIVE})
_JOINS = frozenset({Role.AND, Role.OR})
_TESTS = frozenset({"imaging", "bone_density", "laboratory"})
_PROHIBITIONS = frozenset({"lifestyle", NO_ACTION})
_INVASIVE = frozenset({"surgery", "injection"})
_SECOND_STEPS = _INVASIVE | {"imaging", "monitoring", "referral"}
# What follows the last mark.
_END = Mark(Meaning(), NO_ROLES, 0, 0)
# How many words from a term its company is sought.
_NEARBY = 12


def _in_premise(marks: list[Mark], terms: list[int]) -> set[int]:
    """The terms of an if-clause on which other advice rests: "surgery if bracing does not help"."""
    inside: set[int] = set()
    pending: list[int] | None = None
    for index, mark in enumerate(marks):
        if pending is not None and not _ENDS_ITEM.isdisjoint(mark.roles):
            if Role.FAILS in roles_of(marks[index : index + 6]) and (pending or Role.AND in mark.roles):
                continue  # "If exercise, drugs and injections fail"
            if Role.AND in mark.roles and not pending and terms and terms[0] < index:
                pending = None  # "Rest if need be and an NSAID"
        if Role.PREMISE in mark.roles or not _ENDS_PREMISE.isdisjoint(mark.roles):
            inside.update(pending or ())
            pending = [] if Role.PREMISE in mark.roles else None
        elif pending is not None and mark.meaning.advice:
            pending.append(index)
    inside.update(pending or ())
    return inside if len(inside) < len(terms) else set()


def _is_pointed_at(statement: Statement, index: int, pointers: frozenset[str]) -> bool:
    """ "This lumbar X-ray" and "the fusion" exist already."""
    first = statement.marks[index].first
    for mark in reversed(statement.marks[max(index - 3, 0) : index]):
        if mark.stop == first and not mark.roles.isdisjoint({Role.SITE, Role.VIEW}):
            first = mark.first
    return first > 0 and statement.words[first - 1] in pointers


def _is_done(statement: Statement, index: int, vocabulary: Vocabulary) -> bool:
    mark = statement.marks[index]
    if Role.DONE_NEXT in statement.roles and Role.DONE_NEXT in statement.roles_before(index, gap=1):
        # "Treat after a baseline DEXA" asks for the test.
        ahead = statement.kind in PLANS or Role.TENTATIVE in statement.roles
        after = statement.words[statement.marks[index - 1].first] == "after"
        return not (ahead and after and _TESTS.issuperset(mark.meaning.advice))
    if Role.FAILS in statement.roles_after(index, gap=2):
        return True
    if vocabulary.procedures.isdisjoint(mark.meaning.advice) or Role.ADVISES_ITSELF in mark.roles:
        return False
    # The study in hand is a radiograph, so among the advice "the MRI" is still to come.
    if Role.FURTHER_TEST in mark.roles and (statement.kind == "advice" or Role.PREMISE in statement.roles):
        return False
    following = statement.roles_after(index)
    if Role.DONE_PREVIOUS in following:
        return True
    return Role.ADVISES_PREVIOUS not in following and _is_pointed_at(
        statement, index, vocabulary.words["pointers"]
    )


def _asked_about(marks: list[Mark]) -> set[int]:
    """The terms of "take a history, including prior surgery", and of a reason: "because X-rays miss it"."""
    asked, asking = set(), False
    for index, mark in enumerate(marks):
        opens = Role.ENQUIRES in mark.roles and (mark.first > 0 or Role.STOP not in mark.roles)
        asking = opens or (asking and _ENDS_ENQUIRY.isdisjoint(mark.roles))
        if asking:
            asked.add(index)
    return asked


def under_condition(marks: list[Mark]) -> set[int]:
    """A condition covers the rest of its clause, and what it follows as far back as a comma or a new verb."""
    covered: set[int] = set()
    clause, start, item, holds = 0, 0, 0, False
    for index, (mark, following) in enumerate(pairwise([*marks, _END])):
        if Role.CONDITION in mark.roles:
            start = max(start, item) if Role.AFTERTHOUGHT in mark.roles else start
            covered.update(range(clause if Role.COLON in mark.roles else start, index))
            clause, start, holds = index, index, holds or Role.AFTERTHOUGHT not in mark.roles
        elif Role.STOP in mark.roles:
            clause, start, holds = index, index, False
        elif Role.COMMA in mark.roles and following.roles & {Role.FINITE, Role.ADVISES_PREVIOUS}:
            start = clause  # "Fusion, with screws, is kept for a deficit"
        elif mark.roles & _ENDS_ITEM and Role.CONDITION not in following.roles:
            shared = Role.AND in mark.roles and _NEW_VERB.isdisjoint(following.roles)
            # In "physiotherapy and MRI if it persists" only the second step waits.
            shared &= _SECOND_STEPS.isdisjoint(following.meaning.advice)
            start, item = start if shared else index, index
        if holds:
            covered.add(index)
    return covered


def _speaks_for_itself(mark: Mark, vocabulary: Vocabulary) -> bool:
    """Outside the findings, a sentence such as "Physiotherapy and NSAIDs." can only be advice."""
    advice = mark.meaning.advice
    return Role.NEEDS_CUE not in mark.roles and not vocabulary.procedures.issuperset(advice)


def _is_cued(statement: Statement, index: int, vocabulary: Vocabulary, leaning: Leaning) -> bool:
    mark = statement.marks[index]
    if statement.kind in PLANS or mark.advised or Role.ADVISES_ITSELF in mark.roles:
        return True
    # The study in hand is a radiograph, so "a CT is best" is a proposal.
    if Role.FURTHER_TEST in mark.roles and statement.words[mark.first - 1] in ("a", "an"):
        return True
    if statement.kind not in ("prose", "discussion", *CONCLUSIONS) or Role.ALSO_FINDING in mark.roles:
        return False
    if leaning is Leaning.FOR:
        return True
    # In "Analgesia, heat and rest" and "If pain persists, MRI" the company is the cue.
    company = statement.marks[max(index - 4, 0) : index + 5]
    return Role.PREMISE in statement.roles or any(_speaks_for_itself(other, vocabulary) for other in company)


def _is_safety_net(statement: Statement, index: int) -> bool:
    """ "New weakness needs an emergency referral" is said to every patient."""
    if Role.WARNING not in statement.roles or "referral" not in statement.marks[index].meaning.advice:
        return False
    before = statement.marks[max(index - _NEARBY, 0) : index]
    warned = any({Role.WARNING, Role.CONDITION} <= mark.roles for mark in before)
    return warned and Role.URGENT in roles_of(before[-3:])


def _assertion(mark: Mark, conditional: bool) -> Assertion:
    if NO_ACTION in mark.meaning.advice and not mark.roles.isdisjoint({Role.NEGATES_NEXT, Role.SENSE}):
        return "uncertain" if Role.FURTHER_CARE in mark.roles else "affirmed"
    # "No heavy lifting" is advice.
    restrains = Role.SENSE in mark.roles and mark.meaning.advice == ("lifestyle",)
    if mark.assertion in ("negated", "historical") and not restrains:
        return mark.assertion
    return "conditional" if conditional else "affirmed"


def _is_tentative(marks: list[Mark], index: int) -> bool:
    """The nearest words of advice decide: "start NSAIDs and consider MRI"."""
    after = [mark for mark in marks[index + 1 : index + _NEARBY] if mark.first - marks[index].stop < 6]
    for mark in (*reversed(marks[max(index - _NEARBY, 0) : index]), *after):
        if not mark.roles.isdisjoint({Role.TENTATIVE, Role.ADVISES_NEXT, Role.ADVISES_PREVIOUS}):
            return Role.TENTATIVE in mark.roles
    return False


def _weighed(assertion: Assertion, leaning: Leaning, mark: Mark, tentative: bool) -> Assertion | None:
    """Advice to operate, inject or give opioids is said outright, so these need a word in their favour."""
    # To speak against smoking or lifting is to advise.
    if assertion == "historical" or not _PROHIBITIONS.isdisjoint(mark.meaning.advice):
        return assertion
    if leaning is Leaning.AGAINST or (leaning is Leaning.WARY and is_drastic(mark)):
        return "negated"
    if leaning is Leaning.SILENT and is_drastic(mark) and assertion == "affirmed" and not tentative:
        return None
    return assertion


def _has_exception(statement: Statement, mark: Mark) -> bool:
    """ "No MRI unless it persists", but not "no brace, and no MRI unless it persists"."""
    rest = " ".join(statement.words[mark.stop : mark.stop + 2 * _NEARBY])
    clause, unless, _ = rest.partition("unless")
    return bool(unless) and ", and " not in clause and ";" not in clause


def is_drastic(mark: Mark) -> bool:
    return Role.OPIOID in mark.roles or not _INVASIVE.isdisjoint(mark.meaning.advice)


def read_advice(
    statement: Statement, vocabulary: Vocabulary, parts: list[Part]
) -> Iterator[tuple[Mark, Mention]]:
    """Also sets `advised` on exactly those terms that are advice, so that they are not read as findings."""
    marks, roles = statement.marks, statement.roles
    for answer in marks[:1] if statement.kind == "advice" else ():
        if Role.NOTHING in answer.roles and statement.is_whole_answer(answer):
            yield (
                answer,
                Mention((NO_ACTION,), "affirmed", *statement.span(0, answer.stop), statement.sentence),
            )
    terms = [index for index, mark in enumerate(marks) if mark.meaning.advice]
    premise = _in_premise(marks, terms) if Role.PREMISE in roles else set()
    past = premise | _asked_about(marks) if Role.ENQUIRES in roles else premise
    conditional = under_condition(marks) if Role.CONDITION in roles else set()
    leaning = leanings(parts)
    done, rules_out = None, any(part.final for part in parts)
    for index in terms:
        mark = marks[index]
        # "Despite physiotherapy and NSAIDs" covers both.
        follows_done = done == index - 2 and not _JOINS.isdisjoint(statement.roles_before(index, gap=1))
        if follows_done or index in past or _is_done(statement, index, vocabulary):
            done = index
        tentative = Role.TENTATIVE in roles and _is_tentative(marks, index)
        assertion: Assertion | None = None
        if not _is_safety_net(statement, index) and _is_cued(
            statement, index, vocabulary, leaning[mark.first]
        ):
            if leaning[mark.first] is Leaning.CLEARED and mark.assertion == "negated":
                mark.assertion = "affirmed"
            assertion = "historical" if done == index else _assertion(mark, index in conditional)
            assertion = _weighed(assertion, leaning[mark.first], mark, tentative)
            if assertion == "negated" and _has_exception(statement, mark):
                assertion = "conditional"
        mark.advised = assertion not in (None, "historical")
        mention = Mention(
            mark.meaning.advice, assertion, *statement.span(mark.first, mark.stop), statement.sentence
        )
        mention.opioid, mention.further_care = Role.OPIOID in mark.roles, Role.FURTHER_CARE in mark.roles
        mention.tentative = tentative or index in conditional
        mention.plain = leaning[mark.first] is Leaning.NAMED if mention.advised else rules_out
        yield mark, mention
