"""What a sentence says of each phrase in it: affirmed, negated, uncertain, conditional or historical.

As in ConText (Harkema et al., 2009), a cue governs the phrases on one side of it. Here the sentence is
first cut into list items at commas and conjunctions, and a scope crosses into the next item only if that
item continues a list and does not begin a statement of its own.
"""

from dataclasses import dataclass

from ..records import Assertion
from .lexicon import NO_ROLES, Mark
from .roles import SYMPTOMS, Role

NO_FINDING = "No finding"
_NEXT: dict[Role, Assertion] = {
    Role.NEGATES_NEXT: "negated",
    Role.DOUBTS_NEXT: "uncertain",
    Role.SUPPOSES_NEXT: "conditional",
    Role.CONDITION: "conditional",
    Role.RECALLS_NEXT: "historical",
}
_WEAK = frozenset({Role.DOUBTS_NEXT, Role.RECALLS_NEXT})
_PREVIOUS: dict[Role, Assertion] = {
    Role.NEGATES_PREVIOUS: "negated",
    Role.DOUBTS_PREVIOUS: "uncertain",
    Role.SUPPOSES_PREVIOUS: "conditional",
}
_SEPARATORS = frozenset({Role.COMMA, Role.AND, Role.OR, Role.WITH, Role.STOP, Role.COLON, Role.BRACKET})
_SCOPE_ROLES = frozenset({*_NEXT, Role.DEFINITE, Role.ADVISES_NEXT, Role.VERB, Role.EXPLAINS, Role.OF})
_BACKWARD_ROLES = frozenset({*_PREVIOUS, Role.ADVISES_PREVIOUS, Role.CONDITION, Role.PURPOSE})
_FORWARD_ROLES = frozenset({*_NEXT, Role.ADVISES_NEXT})
_CUES = _FORWARD_ROLES | _BACKWARD_ROLES | {Role.COLON, Role.IMPERATIVE}
_ASSERTING = frozenset(
    {Role.VERB, Role.DETAIL, Role.SEVERITY, Role.ADVISES_PREVIOUS, Role.NORMAL, Role.DEFINITE}
)
SUBJECTS = frozenset({Role.LABEL, Role.CHANGE, Role.ADVICE, Role.ABNORMAL})
_STATES = frozenset({Role.VERB, Role.ADVISES_PREVIOUS, Role.NORMAL})
# Cues that other cues govern.
_ALSO_GOVERNED = frozenset({Role.ADVICE, Role.URGENT, Role.SOON})
_PLAIN_NO = frozenset({Role.NEGATES_PREVIOUS, Role.NOTHING})
_ANSWERS_NO = frozenset({Role.NEGATES_NEXT, Role.NORMAL, *_PLAIN_NO})
# How many marks, and how many items, a cue looks back. This keeps the time linear.
_REACH = 12


@dataclass(slots=True)
class Item:
    """The marks between two separators. `opener` holds the roles of the separator before them."""

    opener: frozenset[Role]
    # Its first token.
    first: int
    marks: list[Mark]
    roles: set[Role]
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
    cue: frozenset[Role] = frozenset()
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
        item.before_or = listed and Role.FINITE not in item.roles
        listed = Role.OR in item.opener or (item.before_or and Role.COMMA in item.opener)


def _continues(before: Item, item: Item, scope: Scope) -> bool:
    """Whether the scope that reached the end of the item before covers this one too."""
    opener = item.opener
    if scope.in_condition and scope.assertion == "negated" and Role.ADVICE in item.roles:
        return Role.OR in opener
    if Role.OR in opener or Role.BRACKET in opener or Role.EXAMPLE in item.roles:
        scope.complete &= Role.OR in opener
        return True
    if before.marks and Role.QUALIFIER in before.marks[-1].roles:
        return True  # "No acute, displaced fracture is seen"
    if scope.assertion == "negated":
        if Role.COLON in opener:
            # "Avoid: opioids", but not "no red flags: physiotherapy".
            bare = Role.NEGATES_NEXT in before.roles and before.marks[-1].stop + 1 == item.first
            return bare and before.roles.isdisjoint(SYMPTOMS | SUBJECTS)
        if Role.NEGATES_NEXT in before.roles and Role.COMMA in opener and item.first - before.first == 2:
            return False  # "Fracture: no, osteophytes: yes"
    if Role.DENIES_LIST in scope.cue or (item.before_or and Role.WITH not in opener):
        return True
    if scope.assertion == "conditional":
        if Role.WITH in opener:
            return Role.PREMISE in scope.cue
        return Role.VERB not in item.roles and not scope.complete
    return not scope.complete and _ASSERTING.isdisjoint(item.roles) and Role.ADVICE not in item.roles


def _follow_cue(roles: frozenset[Role], scope: Scope) -> None:
    scope.in_condition |= Role.CONDITION in roles
    if Role.ADVISES_NEXT in roles:
        scope.advising = True
        if scope.assertion != "negated" or (scope.in_condition and scope.complete):
            scope.assertion = "affirmed"
    for role, assertion in () if _FORWARD_ROLES.isdisjoint(roles) else _NEXT.items():
        # "No lucency to suggest fracture" and "assess for possible fracture" keep their first cue.
        if role in roles and (scope.assertion in ("affirmed", "uncertain") or role not in _WEAK):
            scope.assertion, scope.cue = assertion, roles
            # "Is not enlarged" and "if it persists" need nothing more.
            scope.complete = Role.NEGATES_VERB in roles or Role.PREMISE in roles
            return
    if Role.VERB in roles:
        if Role.ENDS_AT_VERB in scope.cue and Role.FINITE in roles:
            scope.assertion = "affirmed"  # "CT without contrast shows a fracture"
        scope.complete = Role.NEGATES_VERB not in scope.cue


def _govern_following(item: Item, scope: Scope) -> None:
    presupposed = False
    for mark in item.marks:
        roles = mark.roles
        if not _SCOPE_ROLES.isdisjoint(roles):
            # "No loosening of the screws" says that there are screws.
            presupposed = Role.DEFINITE in roles
            _follow_cue(roles, scope)
            if not _ALSO_GOVERNED.isdisjoint(roles):
                mark.assertion = scope.assertion
        elif not (presupposed and scope.assertion == "negated"):
            mark.assertion = scope.assertion
            scope.complete |= Role.ANYTHING in roles
        mark.advised = scope.advising


def _subjects(items: list[Item], index: int, position: int) -> list[Mark]:
    """The marks of which a cue such as "is not seen" speaks: its own item, and the list that it ends."""
    item = items[index]
    cue = item.marks[position]
    own = item.marks[max(position - _REACH, 0) : position]
    for at in reversed(range(len(own))):
        if Role.PREMISE in own[at].roles:
            return own[at + 1 :]  # "NSAIDs if not contraindicated"
    earlier = items[max(index - _REACH, 0) : index]
    if Role.ENDS_RECORD in cue.roles:
        return own + [mark for before in earlier for mark in before.marks]
    # The cue's item has no subject of its own: "fracture (L1) is not seen", "MRI, if needed".
    seeking = cue.first - item.first <= position and all(Role.VERB in mark.roles for mark in own)
    listed = _list_before(earlier, item, seeking, Role.NEGATES_PREVIOUS in cue.roles)
    # In "try exercise or NSAIDs, and surgery is not needed" the list has its own verb.
    if not seeking and any(Role.ADVISES_NEXT in before.roles for before in listed):
        return own
    return own + [mark for before in listed for mark in before.marks]


def _list_before(earlier: list[Item], item: Item, seeking: bool, denies: bool) -> list[Item]:
    """The earlier items that share the predicate of `item`."""
    found = []
    in_list = in_brackets = False
    for before in reversed(earlier):
        opener = item.opener
        if Role.STOP in opener:
            break
        if Role.BRACKET in opener and Role.CLOSES not in opener and not (seeking or in_brackets):
            break  # "Spurs (fracture not seen)"
        in_brackets |= Role.CLOSES in opener
        in_list |= Role.OR in opener or Role.AND in opener
        states = _ASSERTING if denies and Role.OR not in opener else _STATES
        listed = in_list and Role.COLON not in opener and states.isdisjoint(before.roles)
        if not (seeking or Role.BRACKET in opener or listed):
            break
        found.append(before)
        seeking &= Role.COMMA in before.opener
        item = before
    return found


def _govern_preceding(items: list[Item], index: int) -> None:
    marks = items[index].marks
    for position, cue in enumerate(marks):
        if _BACKWARD_ROLES.isdisjoint(cue.roles):
            continue
        following = marks[position + 1 : position + 2]
        # "Absent" and "?" may stand on either side of their finding.
        if Role.EITHER_SIDE in cue.roles and following and not SUBJECTS.isdisjoint(following[0].roles):
            continue
        assertion = next((_PREVIOUS[role] for role in _PREVIOUS if role in cue.roles), None)
        subjects = _subjects(items, index, position)
        if assertion == "conditional" and any(Role.ESTABLISHED in mark.roles for mark in subjects):
            continue
        if Role.PRESENCE in cue.roles:  # "MRI for what is not visible here"
            subjects = [mark for mark in subjects if Role.LABEL in mark.roles or not mark.meaning.advice]
        for mark in subjects:
            mark.advised |= assertion is None or Role.ADVISES_PREVIOUS in cue.roles
            if assertion and (mark.assertion == "affirmed" or assertion == "negated"):
                mark.assertion = assertion


def answer_of(value: Item) -> Assertion | None:
    """What a field's value, such as "none seen" or "the bones are intact", says of the field's subject."""
    for mark in value.marks:
        if Role.PREMISE in mark.roles:
            break
        if not _ANSWERS_NO.isdisjoint(mark.roles):
            return "negated"
        if Role.SUPPOSES_PREVIOUS in mark.roles or Role.SUPPOSES_NEXT in mark.roles:
            return "conditional"
        if Role.DOUBTS_NEXT in mark.roles or Role.DOUBTS_PREVIOUS in mark.roles:
            return "uncertain"
        if not SUBJECTS.isdisjoint(mark.roles) or Role.SEVERITY in mark.roles or Role.DETAIL in mark.roles:
            break
    return None


def _is_bare_no(value: Item, words: list[str]) -> bool:
    if not value.marks or value.marks[0].first > value.first:
        return False
    answer = value.marks[0]
    ends = answer.stop == len(words) or not words[answer.stop].isalpha()
    return ends and not answer.roles.isdisjoint({Role.NEGATES_NEXT, Role.NOTHING})


def _is_asked(mark: Mark) -> bool:
    """A treatment's comment is weighed elsewhere, and "normal study:" asks nothing."""
    return mark.meaning.labels != (NO_FINDING,) and (Role.LABEL in mark.roles or not mark.meaning.advice)


def _read_fields(items: list[Item], words: list[str]) -> None:
    """In "Fracture: none" the words before the colon are a question, and those after it the answer."""
    start = 0
    for index, item in enumerate(items):
        if Role.STOP in item.opener or (Role.COMMA in item.opener and start):
            start = index
        if Role.COLON not in item.opener or Role.AND in item.opener:
            continue
        head = [mark for before in items[start:index] for mark in before.marks]
        asks = bool(head) and head[0].first == 0 and Role.FINITE in head[0].roles  # "Is there a fracture: no"
        # "Severe scoliosis" is a statement, unless all that follows is "no".
        stating = (
            {Role.NEGATES_NEXT}
            if asks or _is_bare_no(item, words)
            else {Role.VERB, Role.SEVERITY, Role.NEGATES_NEXT}
        )
        if not any(mark.roles & stating for mark in head):
            answer = answer_of(item)
            # "L1 fracture: no retropulsion" names a particular fracture, and asks nothing.
            particular = any(Role.DETAIL in mark.roles for mark in head) and item.roles.isdisjoint(_PLAIN_NO)
            for mark in head:
                mark.is_head = True
                if answer and not particular and _is_asked(mark):
                    mark.assertion = answer
        start = index


def _commands(item: Item) -> bool:
    """In "avoid lifting, and use NSAIDs" the second verb begins afresh."""
    opens = bool(item.marks) and item.marks[0].first == item.first and Role.OR not in item.opener
    return opens and Role.IMPERATIVE in item.marks[0].roles


def _govern_forward(items: list[Item], scope: Scope) -> None:
    inherited = scope.assertion
    outside: Assertion | None = None
    # Examples in brackets share the assertion of what they exemplify.
    examples = False
    for index, item in enumerate(items):
        if Role.CLOSES in item.opener and outside:
            scope.assertion, outside, examples = outside, None, False
        elif Role.BRACKET in item.opener:
            outside, examples = scope.assertion, Role.EXAMPLE in item.roles
        if Role.STOP in item.opener:
            scope.assertion, scope.in_condition = "affirmed", False
        if _commands(item):
            scope.assertion, scope.advising, scope.in_condition = "affirmed", True, False
        elif index and scope.assertion != inherited and not (examples or Role.STOP in item.opener):
            scope.assertion = scope.assertion if _continues(items[index - 1], item, scope) else inherited
        if scope.advising or scope.assertion != "affirmed" or not _FORWARD_ROLES.isdisjoint(item.roles):
            _govern_following(item, scope)


def assert_marks(marks: list[Mark], scope: Scope, roles: frozenset[Role], words: list[str]) -> None:
    """Set each mark's `assertion` and `advised`, and leave in `scope` what is in force at the end."""
    if scope.assertion == "affirmed" and not scope.advising and _CUES.isdisjoint(roles):
        return
    items = split_items(marks)
    if Role.OR in roles:
        _find_lists(items)
    _govern_forward(items, scope)
    if not _BACKWARD_ROLES.isdisjoint(roles):
        for index, item in enumerate(items):
            if not _BACKWARD_ROLES.isdisjoint(item.roles):
                _govern_preceding(items, index)
    last = items[-1].marks
    if last and last[-1].stop == len(words) and Role.NEGATES_VERB in last[-1].roles:
        for mark in last:
            mark.assertion = "negated"  # "Osteophytes are present, but fractures are not."
    if Role.COLON in roles:
        _read_fields(items, words)
