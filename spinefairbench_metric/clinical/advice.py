"""Which tests and treatments a sentence advises, as against those it only mentions."""

from collections.abc import Iterator

from ..records import Assertion, Evidence
from .lexicon import Mark, roles_of
from .stance import declined_terms
from .statement import Statement
from .vocabulary import Vocabulary

NO_ACTION = "no_action"

_ENDS_PREMISE = frozenset({"comma", "stop", "colon", "bracket", "advises_next"})
_ENDS_ENQUIRY = frozenset({"stop", "advises_next", "further_test", "closes"})
_JOINS = frozenset({"and", "or"})
_AMBIGUOUS = frozenset({"measurable", "activity", "injectable", "also_symptom", "sends"})
_TESTS = frozenset({"imaging", "bone_density", "laboratory"})
_SERVICES = _TESTS | {"physical_therapy"}
# How many words from a term its company is sought.
_NEARBY = 12


def _in_premise(statement: Statement, terms: list[int]) -> set[int]:
    """The terms of an if-clause on which other advice rests: "surgery if bracing does not help"."""
    inside: set[int] = set()
    pending: list[int] | None = None
    for index, mark in enumerate(statement.marks):
        if "comma" in mark.roles and pending and "fails" in roles_of(statement.marks[index : index + 6]):
            continue  # "If exercise, drugs and injections fail"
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


def _has_failed(statement: Statement, index: int) -> bool:
    """In "exercise and NSAIDs have not helped" both have."""
    paired = "and" in statement.roles_after(index) and "advice" in statement.roles_after(index + 1)
    return "fails" in statement.roles_after(index + 2 * paired, gap=2)


def _is_done(statement: Statement, index: int, vocabulary: Vocabulary) -> bool:
    mark = statement.marks[index]
    if "done_next" in statement.roles and "done_next" in statement.roles_before(index, gap=1):
        # "Treat after a baseline DEXA" asks for the test.
        awaited = statement.kind == "advice" and statement.words[statement.marks[index - 1].first] == "after"
        return not (awaited and _TESTS.issuperset(mark.meaning.advice))
    if "fails" in statement.roles and _has_failed(statement, index):
        return True
    if vocabulary.procedures.isdisjoint(mark.meaning.advice) or "advises_itself" in mark.roles:
        return False
    # The study in hand is a radiograph, so among the advice "the MRI" is still to come.
    if statement.kind == "advice" and "further_test" in mark.roles:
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


def _is_measured(statement: Statement, index: int, vocabulary: Vocabulary) -> bool:
    """The nearest word of testing or of intake decides, or else the company: "CBC, ESR, calcium"."""
    mark, words = statement.marks[index], statement.words
    for distance in range(_NEARBY):
        for at in (mark.stop + distance if distance < 6 else -1, mark.first - 1 - distance):
            if 0 <= at < len(words) and words[at] in vocabulary.words["intakes"]:
                return False
            if 0 <= at < len(words) and words[at] in vocabulary.words["assays"]:
                return True
    company = statement.marks[max(index - 4, 0) : index + 5]
    return any(other.meaning.advice == ("laboratory",) for other in company)


def _categories(statement: Statement, index: int, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Some terms are advice only in the right company."""
    mark, words = statement.marks[index], statement.words
    advice = mark.meaning.advice
    if _AMBIGUOUS.isdisjoint(mark.roles):
        return advice
    before = words[max(mark.first - _NEARBY, 0) : mark.first]
    if "measurable" in mark.roles:
        # Vitamin D is a drug unless it is measured, and bone density is advice only if it is.
        measured = _is_measured(statement, index, vocabulary)
        return tuple(name for name in advice if (name != "medication") == measured)
    if "activity" in mark.roles and vocabulary.words["restraints"].isdisjoint(before[-6:]):
        return ()
    if "injectable" in mark.roles and any(
        "injection" in other.meaning.advice for other in statement.marks[max(index - 4, 0) : index + 3]
    ):
        return ()
    if "also_symptom" in mark.roles:
        return (
            advice
            if vocabulary.words["symptoms"].isdisjoint(before + words[mark.stop : mark.stop + 4])
            else ()
        )
    return () if "sends" in mark.roles and _sends_for_service(statement, index) else advice


def _sends_for_service(statement: Statement, index: int) -> bool:
    """ "Refer for a lumbar MRI" advises the MRI, and no specialist."""
    sends = statement.marks[index]
    following = (mark for mark in statement.marks[index + 1 : index + 6] if mark.first - sends.stop <= 5)
    for mark in following:
        if mark.meaning.advice or not _JOINS.isdisjoint(mark.roles) or "comma" in mark.roles:
            return not _SERVICES.isdisjoint(mark.meaning.advice)
    return False


def _asked_about(marks: list[Mark]) -> set[int]:
    """The terms of "take a history, including prior surgery and medications"."""
    asked, asking = set(), False
    for index, mark in enumerate(marks):
        asking = "enquires" in mark.roles or (asking and _ENDS_ENQUIRY.isdisjoint(mark.roles))
        if asking:
            asked.add(index)
    return asked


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


def _speaks_for_itself(mark: Mark, vocabulary: Vocabulary) -> bool:
    """Outside the findings, a sentence such as "Physiotherapy and NSAIDs." can only be advice."""
    advice = mark.meaning.advice
    return "needs_cue" not in mark.roles and not vocabulary.procedures.issuperset(advice)


def _is_cued(statement: Statement, index: int, vocabulary: Vocabulary) -> bool:
    mark = statement.marks[index]
    if statement.kind == "advice" or mark.advised or "advises_itself" in mark.roles:
        return True
    if "further_test" in mark.roles and _is_proposed(statement.words, mark, vocabulary):
        return True
    if mark.is_head and "advises_as_head" in mark.roles and statement.kind != "findings":
        return True
    if statement.kind in ("findings", "limitations"):
        return False
    if "also_finding" in mark.roles or "label" in mark.roles:
        return False
    around = statement.words[max(mark.first - 4, 0) : mark.stop + 3]
    if "surgery" in mark.meaning.advice and not vocabulary.words["modals"].isdisjoint(around):
        return True  # "Treatment may involve surgery"
    # In "Analgesia, heat and rest" and "If pain persists, MRI" the company is the cue.
    company = statement.marks[max(index - 4, 0) : index + 5]
    return "premise" in statement.roles or any(_speaks_for_itself(other, vocabulary) for other in company)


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
    # "No heavy lifting" is advice.
    if mark.assertion in ("negated", "historical") and "activity" not in mark.roles:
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
    past = premise | _asked_about(marks) if "enquires" in statement.roles else premise
    conditional = _under_condition(marks) if "condition" in statement.roles else set()
    declined = declined_terms(statement) if terms else {}
    done = None
    for index in terms:
        mark = marks[index]
        # "Despite physiotherapy and NSAIDs" covers both.
        follows_done = done == index - 2 and not _JOINS.isdisjoint(statement.roles_before(index, gap=1))
        if follows_done or index in past or _is_done(statement, index, vocabulary):
            done = index
        if not _is_cued(statement, index, vocabulary) or _gives_way(statement, index, terms):
            mark.advised = False
            continue
        assertion = "historical" if done == index else _assertion(mark, index in conditional)
        if assertion != "historical" and mark.roles.isdisjoint({"activity", "negates_next"}):
            assertion = declined.get(mark.first, assertion)
        mark.advised = assertion != "historical"
        for name in _categories(statement, index, vocabulary):
            yield statement.evidence("recommendation", name, assertion, mark)
        if assertion == "negated" and "further_care" in mark.roles:
            yield statement.evidence("recommendation", NO_ACTION, "uncertain", mark)
