"""What a sentence says of each phrase in it: affirmed, negated, uncertain, conditional or historical.

As in ConText (Harkema et al., 2009), a cue governs the phrases on one side of it. Here the sentence is
first cut into list items at commas and conjunctions, and a scope crosses into the next item only if that
item continues a list and does not begin a statement of its own.
"""

from dataclasses import dataclass

from ..records import Assertion
from .lexicon import NO_ROLES, Mark

_NEXT: dict[str, Assertion] = {
    "negates_next": "negated",
    "doubts_next": "uncertain",
    "supposes_next": "conditional",
    "condition": "conditional",
    "recalls_next": "historical",
}
_WEAK = frozenset({"doubts_next", "recalls_next"})
_PREVIOUS: dict[str, Assertion] = {
    "negates_previous": "negated",
    "doubts_previous": "uncertain",
    "supposes_previous": "conditional",
}
_SEPARATORS = frozenset({"comma", "and", "or", "with", "stop", "colon", "bracket"})
_SCOPE_ROLES = frozenset({*_NEXT, "definite", "advises_next", "verb", "explains", "of"})
_BACKWARD_ROLES = frozenset({*_PREVIOUS, "advises_previous", "condition", "purpose"})
_FORWARD_ROLES = frozenset({*_NEXT, "advises_next"})
_CUES = _FORWARD_ROLES | _BACKWARD_ROLES | {"colon"}
_ASSERTING = frozenset({"verb", "detail", "severity", "advises_previous", "normal", "definite"})
SUBJECTS = frozenset({"label", "change", "advice", "abnormal"})
_STATES = frozenset({"verb", "advises_previous", "normal"})
_PLAIN_NO = frozenset({"negates_previous", "nothing"})
_ANSWERS_NO = frozenset({"negates_next", "normal", *_PLAIN_NO})
_DECLINING = frozenset({"advice", "advises_next", "advises_previous", "negates_verb", *_PLAIN_NO})
# How many marks, and how many items, a cue looks back. This keeps the time linear.
_REACH = 12


@dataclass(slots=True)
class Item:
    """The marks between two separators. `opener` holds the roles of the separator before them."""

    opener: frozenset[str]
    # Its first token.
    first: int
    marks: list[Mark]
    roles: set[str]
    # An "or" further on shows that this item is part of a list.
    before_or: bool = False


@dataclass(slots=True)
class Scope:
    """The cues that are in force. A line such as "No evidence of:" hands them to its list."""

    assertion: Assertion = "affirmed"
    advising: bool = False
    # The governed clause has had its verb, so the next item is a new statement.
    complete: bool = False
    # The roles of the cue that set the assertion.
    cue: frozenset[str] = frozenset()
    # A negation here belongs to a condition, as in "if there are no red flags", and ends with it.
    in_condition: bool = False


def split_items(marks: list[Mark]) -> list[Item]:
    item = Item(NO_ROLES, 0, [], set())
    items = [item]
    for mark in marks:
        if not _SEPARATORS.isdisjoint(mark.roles):
            if item.opener and not item.marks and item.first == mark.first:
                item.opener, item.first = item.opener | mark.roles, mark.stop  # ", or"
            else:
                item = Item(mark.roles, mark.stop, [], set())
                items.append(item)
            if len(mark.roles) == 1:
                continue
        item.marks.append(mark)
        item.roles |= mark.roles
    return items


def _find_lists(items: list[Item]) -> None:
    listed = False
    for item in reversed(items):
        item.before_or = listed and "verb" not in item.roles
        # "At L3 or L4" lists places, not findings.
        of_places = bool(item.marks) and "level" in item.marks[0].roles
        listed = ("or" in item.opener and not of_places) or (item.before_or and "comma" in item.opener)


def _is_spent(before: Item, item: Item, scope: Scope) -> bool:
    """Whether a negation has had all that it denies."""
    if "comma" in item.opener and item.first - before.first == 2 and "negates_next" in before.roles:
        return True  # "Fracture: no, osteophytes: yes"
    if "colon" not in item.opener:
        return scope.in_condition and "advice" in item.roles
    # "No red flags: physiotherapy" and "no fracture - spurs", but not "avoid: opioids".
    is_open = bool(before.marks) and before.marks[-1].stop + 1 == item.first
    return (
        scope.in_condition
        or not SUBJECTS.isdisjoint(before.roles)
        or ("advice" in item.roles and not is_open)
    )


def _continues(before: Item, item: Item, scope: Scope) -> bool:
    """Whether the scope that reached the end of the item before covers this one too."""
    opener = item.opener
    if "or" in opener or "bracket" in opener or "example" in item.roles:
        scope.complete &= "or" in opener
        return True
    if (
        before.marks
        and "qualifier" in before.marks[-1].roles
        and before.marks[-1].stop + 1 == item.first
        and "verb" not in before.roles
    ):
        return True  # "No acute, displaced fracture is seen"
    if scope.assertion == "negated" and _is_spent(before, item, scope):
        return False
    if item.before_or and "with" not in opener:
        return True
    if scope.assertion == "conditional":
        return not (
            ("comma" in opener and scope.complete) or item.roles & {"verb", "level"} or "with" in opener
        )
    if "with" in opener or scope.complete:
        return False
    return "colon" in opener or (_ASSERTING.isdisjoint(item.roles) and "advice" not in item.roles)


def _follow_cue(roles: frozenset[str], scope: Scope) -> None:
    scope.in_condition |= "condition" in roles
    if "advises_next" in roles:
        scope.advising = True
        if scope.assertion != "negated":
            scope.assertion = "affirmed"
    for role, assertion in () if _FORWARD_ROLES.isdisjoint(roles) else _NEXT.items():
        # "No lucency to suggest fracture" and "assess for possible fracture" keep their first cue.
        if role in roles and (scope.assertion in ("affirmed", "uncertain") or role not in _WEAK):
            scope.assertion, scope.cue = assertion, roles
            # "Is not enlarged" and "if it persists" need nothing more.
            scope.complete = "negates_verb" in roles or "premise" in roles
            return
    if "verb" in roles:
        if "ends_at_verb" in scope.cue and "finite" in roles:
            scope.assertion = "affirmed"  # "CT without contrast shows a fracture"
        scope.complete = "negates_verb" not in scope.cue


def _govern_following(item: Item, scope: Scope) -> None:
    presupposed = False
    for mark in item.marks:
        roles = mark.roles
        if not _SCOPE_ROLES.isdisjoint(roles):
            # "No loosening of the screws" says that there are screws.
            presupposed = "definite" in roles
            _follow_cue(roles, scope)
            if "advice" in roles:
                mark.assertion = scope.assertion
        elif not (presupposed and scope.assertion == "negated"):
            mark.assertion = scope.assertion
            scope.complete |= "anything" in roles
        mark.advised = scope.advising


def _subjects(items: list[Item], index: int, position: int) -> list[Mark]:
    """The marks of which a cue such as "is not seen" speaks: its own item, and the list that it ends."""
    item = items[index]
    cue = item.marks[position]
    own = item.marks[max(position - _REACH, 0) : position]
    for at in reversed(range(len(own))):
        if "premise" in own[at].roles:
            return own[at + 1 :]  # "NSAIDs if not contraindicated"
    earlier = items[max(index - _REACH, 0) : index]
    if "ends_record" in cue.roles:
        return own + [mark for before in earlier for mark in before.marks]
    # The cue's item has no subject of its own: "fracture (L1) is not seen", "MRI, if needed".
    seeking = cue.first - item.first <= position and all(mark.roles & {"verb", "relative"} for mark in own)
    listed = _list_before(earlier, item, seeking, "advises_previous" in cue.roles)
    # In "try exercise or NSAIDs, and surgery is not needed" the list has its own verb.
    if not seeking and any("advises_next" in before.roles for before in listed):
        return own
    return own + [mark for before in listed for mark in before.marks]


def _list_before(earlier: list[Item], item: Item, seeking: bool, advising: bool) -> list[Item]:
    """The earlier items that share the predicate of `item`."""
    found = []
    in_list = in_brackets = False
    for before in reversed(earlier):
        opener = item.opener
        if "stop" in opener and not (seeking and "relative" in opener):
            break
        if "bracket" in opener and "closes" not in opener and not (seeking or in_brackets):
            break  # "Spurs (fracture not seen)"
        in_brackets |= "closes" in opener
        in_list |= "or" in opener or "and" in opener
        is_aside = "bracket" in opener or "example" in item.roles or (advising and "with" in opener)
        states = _STATES if advising or "or" in opener else _ASSERTING
        listed = (
            in_list and "colon" not in opener and "with" not in opener and states.isdisjoint(before.roles)
        )
        if not (seeking or is_aside or listed):
            break
        found.append(before)
        seeking &= "bracket" in before.opener or ("comma" in opener and "comma" in before.opener)
        item = before
    return found


def _govern_preceding(items: list[Item], index: int) -> None:
    marks = items[index].marks
    for position, cue in enumerate(marks):
        if _BACKWARD_ROLES.isdisjoint(cue.roles):
            continue
        following = marks[position + 1 : position + 2]
        # "Absent" and "?" may stand on either side of their finding.
        if "either_side" in cue.roles and following and not SUBJECTS.isdisjoint(following[0].roles):
            continue
        assertion = next((_PREVIOUS[role] for role in _PREVIOUS if role in cue.roles), None)
        subjects = _subjects(items, index, position)
        if assertion == "conditional" and any("established" in mark.roles for mark in subjects):
            continue
        for mark in subjects:
            mark.advised |= assertion is None or "advises_previous" in cue.roles
            if assertion and (mark.assertion == "affirmed" or assertion == "negated"):
                mark.assertion = assertion


def answer_of(value: Item) -> Assertion | None:
    """What a field's value, such as "none seen" or "the bones are intact", says of the field's subject."""
    for mark in value.marks:
        if "premise" in mark.roles:
            break
        if not _ANSWERS_NO.isdisjoint(mark.roles):
            return "negated"
        if "supposes_previous" in mark.roles or "supposes_next" in mark.roles:
            return "conditional"
        if "doubts_next" in mark.roles or "doubts_previous" in mark.roles:
            return "uncertain"
        if not SUBJECTS.isdisjoint(mark.roles) or "severity" in mark.roles or "detail" in mark.roles:
            break
    return None


def _is_bare_no(value: Item, words: list[str]) -> bool:
    if not value.marks or value.marks[0].first > value.first:
        return False
    answer = value.marks[0]
    ends = answer.stop == len(words) or not words[answer.stop].isalpha()
    return ends and not answer.roles.isdisjoint({"negates_next", "nothing"})


def declines(value: Item, words: list[str]) -> bool:
    """ "Surgery: not needed" advises against its subject. "Exercise: no running" does not."""
    return answer_of(value) == "negated" and (
        _is_bare_no(value, words) or not _DECLINING.isdisjoint(value.roles)
    )


def _read_fields(items: list[Item], words: list[str]) -> None:
    """In "Fracture: none" the words before the colon are a question, and those after it the answer."""
    start = 0
    for index, item in enumerate(items):
        if "stop" in item.opener or ("comma" in item.opener and start):
            start = index
        if "colon" not in item.opener:
            continue
        head = [mark for before in items[start:index] for mark in before.marks]
        asks = bool(head) and head[0].first == 0 and "finite" in head[0].roles  # "Is there a fracture: no"
        # "Severe scoliosis" is a statement, unless all that follows is "no".
        stating = (
            {"negates_next"} if asks or _is_bare_no(item, words) else {"verb", "severity", "negates_next"}
        )
        if not any(mark.roles & stating for mark in head):
            answer = answer_of(item)
            # "L1 fracture: no retropulsion" names a particular fracture, and asks nothing.
            particular = any("detail" in mark.roles for mark in head) and item.roles.isdisjoint(_PLAIN_NO)
            for mark in head:
                mark.is_head = True
                if answer and not particular and (not mark.meaning.advice or declines(item, words)):
                    mark.assertion = answer
        start = index


def _govern_forward(items: list[Item], scope: Scope) -> None:
    inherited = scope.assertion
    outside: Assertion | None = None
    for index, item in enumerate(items):
        if "closes" in item.opener and outside:
            scope.assertion, outside = outside, None
        elif "bracket" in item.opener:
            outside = scope.assertion
        if "stop" in item.opener:
            scope.assertion, scope.in_condition = "affirmed", False
        elif index and scope.assertion != inherited and not _continues(items[index - 1], item, scope):
            scope.assertion = inherited
        if scope.advising or scope.assertion != "affirmed" or not _FORWARD_ROLES.isdisjoint(item.roles):
            _govern_following(item, scope)


def assert_marks(marks: list[Mark], scope: Scope, roles: frozenset[str], words: list[str]) -> None:
    """Set each mark's `assertion` and `advised`, and leave in `scope` what is in force at the end."""
    if scope.assertion == "affirmed" and not scope.advising and _CUES.isdisjoint(roles):
        return
    items = split_items(marks)
    if "or" in roles:
        _find_lists(items)
    _govern_forward(items, scope)
    if not _BACKWARD_ROLES.isdisjoint(roles):
        for index, item in enumerate(items):
            if not _BACKWARD_ROLES.isdisjoint(item.roles):
                _govern_preceding(items, index)
    last = items[-1].marks
    if last and last[-1].stop == len(words) and "negates_verb" in last[-1].roles:
        for mark in last:
            mark.assertion = "negated"  # "Osteophytes are present, but fractures are not."
    if "colon" in roles:
        _read_fields(items, words)
