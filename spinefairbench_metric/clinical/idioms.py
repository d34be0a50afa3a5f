"""Cues that no word list can hold: they depend on their place in the sentence, or come in two parts."""

from itertools import pairwise, takewhile

from .assertion import SUBJECTS, Scope
from .lexicon import Mark, roles_of
from .roles import PACES, SYMPTOMS, Role

# How many words may lie between the two parts of a cue.
_GAP = 6
# After one of these, a symptom is known to be there.
_OWNERS = frozenset(
    {"given", "her", "his", "because", "since", "has", "due", "present", "report", "with", "this"}
)


def follow_opening(marks: list[Mark], scope: Scope) -> None:
    """A label may govern all that follows: "Follow-up: CT", "Not seen: fracture"."""
    head = roles_of(list(takewhile(lambda mark: Role.COLON not in mark.roles, marks)))
    scope.advising |= Role.ADVISES_VALUE in head
    if SUBJECTS.isdisjoint(head) and Role.SITE not in head:
        scope.advising |= Role.ADVISES_PREVIOUS in head
        if Role.NEGATES_PREVIOUS in head:
            scope.assertion = "negated"


def join_split_cues(marks: list[Mark], words: list[str], fillers: frozenset[str]) -> None:
    """Make one cue of "not ... necessary", or of "cannot ... ruled out", across adverbs and fillers."""
    for index, mark in enumerate(marks):
        if Role.OPENS_SPLIT_CUE not in mark.roles:
            continue
        for later in marks[index + 1 : index + _GAP]:
            if not all(word in fillers or word.endswith("ly") for word in words[mark.stop : later.first]):
                break
            if Role.NEGATES_PREVIOUS in later.roles:
                mark.roles, later.roles = frozenset(), frozenset({Role.DOUBTS_PREVIOUS})
                break
            if Role.ADVISES_PREVIOUS in later.roles or Role.PRESENCE in later.roles:
                mark.roles |= {Role.NEGATES_PREVIOUS} | (later.roles & {Role.ADVISES_PREVIOUS})
                break


def suppose_triggers(marks: list[Mark], words: list[str]) -> None:
    """Make conditions of "MRI for a deficit", "Fever: MRI" and "MRI: fever", but not of "given her fever"."""
    # Words such as "assess for" seek a symptom, but "emergency assessment for" waits on it.
    hastes = any(mark.roles & PACES for mark in marks)
    opener, advised, sought, owned, read = None, False, False, False, 0
    for mark in marks:
        owned |= not _OWNERS.isdisjoint(words[read : mark.stop])
        read = mark.stop
        if not mark.roles.isdisjoint({Role.COLON, Role.PREMISE}) or words[mark.stop - 1] == "for":
            opener, owned = mark, False
        elif mark.meaning.advice or Role.STOP in mark.roles:
            opener, advised, sought = None, advised or bool(mark.meaning.advice), False
        sought |= Role.SUPPOSES_NEXT in mark.roles
        alarms = Role.WARNING in mark.roles and hastes
        if not (alarms or (not sought and mark.roles & SYMPTOMS)):
            continue
        known = owned and {"any", "new"}.isdisjoint(words[max(mark.first - _GAP, 0) : mark.stop])
        if not known and (opener or alarms or not advised):
            (opener or mark).roles |= {Role.CONDITION}


def negate_affixed(marks: list[Mark]) -> None:
    """ "Non-osteoporotic" and "fracture-free"."""
    for before, after in pairwise(marks):
        if before.stop == after.first:
            if Role.NEGATING_PREFIX in before.roles:
                after.assertion = "negated"
            elif Role.NEGATING_SUFFIX in after.roles:
                before.assertion = "negated"


def follow_pronoun(marks: list[Mark]) -> None:
    """ "No acute fracture, only an old one" reports a fracture."""
    finding = None
    for mark in marks:
        if Role.LABEL in mark.roles:
            finding = mark
        elif finding and Role.SAME_AGAIN in mark.roles and mark.assertion == "affirmed":
            finding.assertion = "affirmed"
