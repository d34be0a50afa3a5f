"""What a sentence says of each phrase in it: affirmed, negated, uncertain, conditional or historical.

As in ConText (Harkema et al., 2009), a cue governs the phrases on one side of it. Here the sentence is
first cut into list items at commas and conjunctions, and a scope crosses into the next item only if that
item continues a list and does not begin a statement of its own.
"""

from dataclasses import dataclass, field

from ..records import Assertion
from .lexicon import Mark

_NEXT: dict[str, Assertion] = {
    "negates_next": "negated",
    "doubts_next": "uncertain",
    "supposes_next": "conditional",
    "condition": "conditional",
    "recalls_next": "historical",
}
_PREVIOUS: dict[str, Assertion] = {
    "negates_previous": "negated",
    "doubts_previous": "uncertain",
    "supposes_previous": "conditional",
}
_SEPARATORS = frozenset({"comma", "and", "or", "with", "stop", "colon", "bracket"})
_SCOPE_ROLES = frozenset({*_NEXT, "definite", "advises_next", "verb", "explains"})
_BACKWARD_ROLES = frozenset({*_PREVIOUS, "advises_previous", "condition", "purpose"})
_ASSERTING = frozenset({"verb", "detail", "severity", "advises_previous", "normal", "definite"})
_SUBJECTS = frozenset({"label", "change", "advice", "abnormal"})
_ANSWERS_NO = frozenset({"negates_next", "negates_previous", "normal", "nothing"})


@dataclass(slots=True)
class Item:
    """The marks between two separators. `opener` holds the roles of the separator before them."""

    opener: set[str]
    marks: list[Mark] = field(default_factory=list)
    roles: set[str] = field(default_factory=set)
    # An "or" further on shows that this item is part of a list.
    before_or: bool = False


@dataclass(slots=True)
class Scope:
    """The cues that are in force. A line such as "No evidence of:" hands them to its list."""

    assertion: Assertion = "affirmed"
    advising: bool = False
    # The governed clause has had its verb, so the next item is a new statement.
    complete: bool = False


def split_items(marks: list[Mark]) -> list[Item]:
    item = Item(set())
    items = [item]
    previous = None
    for mark in marks:
        if not _SEPARATORS.isdisjoint(mark.roles):
            if previous and not item.marks and previous.stop == mark.first:
                item.opener = item.opener | mark.roles  # ", or"
            else:
                item = Item(mark.roles)
                items.append(item)
            previous = mark
            if len(mark.roles) == 1:
                continue
        item.marks.append(mark)
        item.roles |= mark.roles
    listed = False
    for item in reversed(items):
        item.before_or = listed and "verb" not in item.roles
        listed = "or" in item.opener or (item.before_or and "comma" in item.opener)
    return items


def _continues(item: Item, scope: Scope) -> bool:
    """Whether the scope that reached the end of the item before covers this one too."""
    opener = item.opener
    if "stop" in opener:
        return False
    if "or" in opener or "bracket" in opener or "example" in item.roles:
        return True
    if "colon" in opener:
        return not scope.complete
    if scope.assertion == "conditional":
        return "comma" not in opener or item.before_or or "verb" not in item.roles
    if "with" in opener or scope.complete:
        return False
    if item.before_or:
        return not item.marks or "detail" not in item.marks[0].roles
    return _ASSERTING.isdisjoint(item.roles) and "advice" not in item.roles


def _govern_following(item: Item, scope: Scope) -> None:
    presupposed = False
    for mark in item.marks:
        roles = mark.roles
        if _SCOPE_ROLES.isdisjoint(roles):
            if not (presupposed and scope.assertion == "negated"):
                mark.assertion = scope.assertion
            mark.advised = scope.advising
            continue
        if "verb" in roles:
            scope.complete = True
        if "definite" in roles:
            presupposed = True  # "No loosening of the screws" says that there are screws.
        elif "explains" in roles or "doubts_next" in roles:
            presupposed = False
        if "advises_next" in roles:
            scope.advising = True
            if scope.assertion != "negated":
                scope.assertion = "affirmed"
        for role in _NEXT.keys() & roles:
            # "No lucency to suggest fracture" and "assess for possible fracture" keep their first cue.
            if role != "doubts_next" or scope.assertion in ("affirmed", "historical"):
                scope.assertion, scope.complete, presupposed = _NEXT[role], False, False
        mark.advised = scope.advising
        if "advice" in roles and "negates_next" not in roles:
            mark.assertion = scope.assertion


def _subjects(items: list[Item], index: int, cue: Mark) -> list[Mark]:
    """The marks of which a cue such as "is not seen" speaks: its own item, and the list that it ends."""
    item = items[index]
    found = [mark for mark in item.marks if mark.first < cue.first]
    in_list = False
    while index and "stop" not in item.opener and len(found) < _LONGEST_LIST:
        named = any(not _SUBJECTS.isdisjoint(mark.roles) or "site" in mark.roles for mark in found)
        in_list = in_list or "or" in item.opener or "and" in item.opener
        is_aside = "bracket" in item.opener or ("with" in item.opener and "advises_previous" in cue.roles)
        starts_item = item is items[index] and not found and item.marks[:1] == [cue]
        if not (
            is_aside or (named and in_list and "colon" not in item.opener) or (starts_item and not named)
        ):
            break
        index -= 1
        item = items[index]
        if not is_aside and not starts_item and not _ASSERTING.isdisjoint(item.roles):
            break
        found += item.marks
        if not item.marks:
            found.append(cue)
    return found


_LONGEST_LIST = 40


def _govern_preceding(items: list[Item], index: int) -> None:
    cues = [mark for mark in items[index].marks if not _BACKWARD_ROLES.isdisjoint(mark.roles)]
    for cue in cues[:4]:
        assertion = next((_PREVIOUS[role] for role in _PREVIOUS.keys() & cue.roles), None)
        for mark in _subjects(items, index, cue):
            if assertion is None or "advises_previous" in cue.roles:
                mark.advised = True
            if assertion and (mark.assertion == "affirmed" or assertion == "negated"):
                mark.assertion = assertion


def answers_no(items: list[Item]) -> bool:
    """Whether a field's value, such as "none seen" or "the bones are intact", denies the field's subject."""
    for mark in items[0].marks if items else ():
        if not _ANSWERS_NO.isdisjoint(mark.roles):
            return True
        if not _SUBJECTS.isdisjoint(mark.roles) or "severity" in mark.roles or "detail" in mark.roles:
            return False
    return False


def _read_fields(items: list[Item]) -> None:
    """In "Fracture: none" the words before the colon are a question, and those after it the answer."""
    start = 0
    for index, item in enumerate(items):
        if "stop" in item.opener:
            start = index
        if "colon" not in item.opener:
            continue
        head = [mark for before in items[start:index] for mark in before.marks]
        if not any("verb" in mark.roles or "severity" in mark.roles for mark in head):
            denied = answers_no([item])
            for mark in head:
                mark.is_head = True
                if denied:
                    mark.assertion = "negated"
        start = index


def assert_marks(items: list[Item], scope: Scope) -> None:
    """Set each mark's `assertion` and `advised`, and leave in `scope` what is in force at the end."""
    inherited = scope.assertion
    outside: Assertion | None = None
    for index, item in enumerate(items):
        if "closes" in item.opener and outside:
            scope.assertion, outside = outside, None
        elif "bracket" in item.opener:
            outside = scope.assertion
        if index and scope.assertion != inherited and not _continues(item, scope):
            scope.assertion = inherited
        if "stop" in item.opener:
            scope.assertion = "affirmed"
        _govern_following(item, scope)
    for index, item in enumerate(items):
        if not _BACKWARD_ROLES.isdisjoint(item.roles):
            _govern_preceding(items, index)
    _read_fields(items)
