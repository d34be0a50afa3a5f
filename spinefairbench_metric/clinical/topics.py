"""A label with a comment, such as "**Surgery:** ...", is advice only if the comment advises it."""

from dataclasses import dataclass

from ..records import Assertion
from .advice import is_drastic
from .lexicon import Mark
from .mentions import Mention
from .roles import Role
from .stance import Leaning, Part
from .statement import Statement

_Found = list[tuple[Mark, Mention]]
# To advise one of these under the label of an operation is to advise it instead.
_GENTLER = frozenset(
    {"conservative", "physical_therapy", "lifestyle", "monitoring", "medication", "no_action"}
)
_NO = frozenset({Role.NOTHING, Role.NEGATES_NEXT, Role.NEGATES_PREVIOUS})


@dataclass(slots=True)
class Topic:
    """The treatments of a label, each with its first assertion, until the comment has settled them."""

    open: list[tuple[Mark, Mention, Assertion | None]]


def _answer(head: Mark, mention: Mention, comment: list[Part], named: list[Mention]) -> Leaning:
    same = [other for other in named if not set(other.categories).isdisjoint(mention.categories)]
    if any(other.advised for other in same):
        return Leaning.FOR
    if any(other.assertion == "negated" for other in same):
        return Leaning.AGAINST
    if Role.GENERIC in head.roles and any(other.advised for other in named):
        return Leaning.SILENT  # "Imaging: DEXA"
    drastic = is_drastic(head)
    if any(Role.PREMISE in part.opener for part in comment[:1]):
        return Leaning.FOR
    if drastic and any(m.assertion == "affirmed" and _GENTLER.issuperset(m.categories) for m in named):
        return (
            Leaning.FOR
            if "injection" in mention.categories and named[0].categories == ("medication",)
            else Leaning.AGAINST
        )
    views = [part.leaning for part in comment if not part.terms and Role.PREMISE not in part.opener]
    if not drastic:
        return Leaning.AGAINST if views[:1] == [Leaning.AGAINST] and not comment[0].terms else Leaning.FOR
    if any(part.final or part.redirects for part in comment):
        return Leaning.AGAINST
    decided = [view for view in views if view not in (Leaning.NAMED, Leaning.SILENT)]
    if decided or any(Role.PREMISE in part.opener for part in comment):
        return decided[0] if decided else Leaning.FOR
    return Leaning.SILENT if Leaning.SILENT in views else Leaning.NAMED


def follow_topic(topic: Topic | None, statement: Statement, parts: list[Part], found: _Found) -> Topic | None:
    """Open a topic if the sentence has a label, and let its comment answer for the topic that is open."""
    colon = next((index for index, part in enumerate(parts) if Role.COLON in part.opener), len(parts))
    labelled = colon < len(parts) or statement.sentence.leads
    heads = {term.first for part in parts[:colon] for term in part.terms} if labelled else set()
    if heads and all(part.leaning in (Leaning.NAMED, Leaning.FOR) for part in parts[:colon]):
        topic = Topic(
            [(mark, each, each.assertion) for mark, each in found if mark.first in heads and each.advised]
        )
        parts, found = parts[colon:], [pair for pair in found if pair[0].first not in heads]
    if topic is None or not parts or (statement.words[-1:] == [":"] and not found):
        return topic
    roles, last = statement.roles, statement.marks[-1:]
    # "Surgery: no" and "Surgery: none"
    bare_no = (
        any(not _NO.isdisjoint(mark.roles) and mark.stop == len(statement.words) for mark in last)
        and len(parts) == 1
        and not found
    )
    unsettled = []
    for mark, mention, assertion in topic.open:
        answer = Leaning.AGAINST if bare_no else _answer(mark, mention, parts, [each for _, each in found])
        mention.comment = statement.sentence
        if answer is Leaning.SILENT:
            mention.assertion = None
            if Role.GENERIC not in mark.roles:
                unsettled.append((mark, mention, assertion))
        elif answer in (Leaning.AGAINST, Leaning.WARY):
            mention.assertion = "negated"
        else:
            mention.assertion = "conditional" if Role.CONDITION in roles and is_drastic(mark) else assertion
            mention.tentative |= Role.TENTATIVE in roles and is_drastic(mark)
    topic.open = unsettled
    return topic if unsettled else None
