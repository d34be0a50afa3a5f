"""Cues that no word list can hold: they depend on their place in the sentence, or come in two parts."""

from itertools import pairwise, takewhile

from .assertion import SUBJECTS, Scope
from .lexicon import Mark, roles_of

# How many words may lie between the two parts of a cue.
_GAP = 6
_AUXILIARIES = frozenset({"is", "are", "would", "will", "should", "must", "need"})


def follow_opening(marks: list[Mark], roles: frozenset[str], scope: Scope) -> None:
    """How a sentence opens may govern all of it: "Suggest MRI", "Follow-up: CT", "Not seen: fracture"."""
    if marks[0].first == 0 and "imperative" in marks[0].roles:
        scope.advising = True
    if "colon" not in roles:
        return
    head = roles_of(list(takewhile(lambda mark: "colon" not in mark.roles, marks)))
    scope.advising |= "advises_value" in head
    if SUBJECTS.isdisjoint(head) and "site" not in head:
        scope.advising |= "advises_previous" in head
        if "negates_previous" in head:
            scope.assertion = "negated"


def _denies_advice(marks: list[Mark], index: int, words: list[str]) -> bool:
    """ "Surgery is not ..." advises against it, however it ends. The word lists hold the exceptions."""
    cue = marks[index]
    subjects = (mark for mark in marks[max(index - 2, 0) : index] if cue.first - mark.stop in (1, 2))
    is_advice = any("advice" in mark.roles and "label" not in mark.roles for mark in subjects)
    return is_advice and "negates_verb" in cue.roles and words[cue.first - 1] in _AUXILIARIES


def join_split_cues(marks: list[Mark], words: list[str], fillers: frozenset[str]) -> None:
    """Make one cue of "not ... necessary", or of "cannot ... ruled out", across adverbs and fillers."""
    for index, mark in enumerate(marks):
        if "opens_split_cue" not in mark.roles:
            continue
        if _denies_advice(marks, index, words):
            mark.roles |= {"negates_previous", "advises_previous"}
        for later in marks[index + 1 : index + _GAP]:
            if later.first - mark.stop > _GAP or not all(
                word in fillers or word.endswith("ly") for word in words[mark.stop : later.first]
            ):
                break
            if "negates_previous" in later.roles:
                mark.roles, later.roles = frozenset(), frozenset({"doubts_previous"})
                break
            if "advises_previous" in later.roles or "presence" in later.roles:
                mark.roles |= {"negates_previous"} | (later.roles & {"advises_previous"})
                break


def negate_affixed(marks: list[Mark]) -> None:
    """ "Non-osteoporotic" and "fracture-free"."""
    for before, after in pairwise(marks):
        if before.stop == after.first:
            if "negating_prefix" in before.roles:
                after.assertion = "negated"
            elif "negating_suffix" in after.roles:
                before.assertion = "negated"


def follow_pronoun(marks: list[Mark]) -> None:
    """ "No acute fracture, only an old one" reports a fracture."""
    finding = None
    for mark in marks:
        if "label" in mark.roles:
            finding = mark
        elif finding and "same_again" in mark.roles and mark.assertion == "affirmed":
            finding.assertion = "affirmed"
