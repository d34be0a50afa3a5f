"""A label with a comment, such as "**Surgery:** ...", is advice only if the comment advises it."""

from .advice import is_drastic
from .lexicon import Mark
from .mentions import Mention
from .roles import Role
from .stance import Leaning, Part
from .statement import Statement

# A label's treatments, until a comment has settled them. It is emptied in place, for the lines still below.
Topic = list[tuple[Mark, Mention]]

# To advise one of these under the label of an operation is to advise it instead.
_GENTLER = frozenset({"conservative", "physical_therapy", "lifestyle", "monitoring", "no_action"})
_NO = frozenset({Role.NOTHING, Role.NEGATES_NEXT, Role.NEGATES_PREVIOUS})


def _answer(head: Mark, comment: list[Part], named: list[Mention]) -> Leaning:
    advice = head.meaning.advice
    same = {other.assertion for other in named if not set(other.categories).isdisjoint(advice)}
    if same & {"affirmed", "conditional"} or "lifestyle" in advice:
        return Leaning.FOR
    if "negated" in same:
        return Leaning.AGAINST
    if Role.GENERIC in head.roles and any(other.advised for other in named):
        return Leaning.SILENT  # "Imaging: DEXA"
    opening = None if comment[0].terms or Role.PREMISE in comment[0].opener else comment[0].leaning
    if not is_drastic(head):
        return Leaning.AGAINST if opening is Leaning.AGAINST else Leaning.FOR
    gentler = _GENTLER | {"medication"} if "surgery" in advice else _GENTLER
    rivals = (other.assertion == "affirmed" and gentler.issuperset(other.categories) for other in named)
    if any(part.final or part.redirects for part in comment) or (opening is not Leaning.FOR and any(rivals)):
        return Leaning.AGAINST
    views = [
        Leaning.FOR if Role.PREMISE in part.opener else part.leaning for part in comment if not part.terms
    ]
    plain = Leaning.SILENT if Leaning.SILENT in views else Leaning.FOR
    return next((view for view in views if view not in (Leaning.NAMED, Leaning.SILENT)), plain)


def follow_topic(topic: Topic, statement: Statement, parts: list[Part], found: Topic) -> Topic:
    """Open a topic if the sentence has a label, and let its comment answer for the topic that is open."""
    colon = next((index for index, part in enumerate(parts) if Role.COLON in part.opener), len(parts))
    label = parts[:colon] if colon < len(parts) or statement.sentence.leads else []
    heads = {term.first for part in label for term in part.terms}
    if heads and all(part.leaning in (Leaning.NAMED, Leaning.FOR) for part in label):
        topic = [(mark, mention) for mark, mention in found if mark.first in heads and mention.advised]
        parts, found = parts[colon:], [pair for pair in found if pair[0].first not in heads]
    if not topic or not parts or (statement.words[-1:] == [":"] and not found):
        return topic
    named, roles = [mention for _, mention in found], statement.roles
    ends_in_no = any(m.stop == len(statement.words) and m.roles & _NO for m in statement.marks[-1:])
    for mark, mention in topic:
        answer = (
            Leaning.AGAINST if ends_in_no and len(parts) == 1 and not named else _answer(mark, parts, named)
        )
        mention.comment, mention.debatable = statement.sentence, True
        if answer in (Leaning.AGAINST, Leaning.WARY, Leaning.SILENT):
            mention.assertion = None if answer is Leaning.SILENT else "negated"
        elif is_drastic(mark):
            mention.assertion = "conditional" if Role.CONDITION in roles else mention.assertion or "affirmed"
            mention.tentative |= Role.TENTATIVE in roles
    topic[:] = [pair for pair in topic if not pair[1].assertion and is_drastic(pair[0])]
    return topic
