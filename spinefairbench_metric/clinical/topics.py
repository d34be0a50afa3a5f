"""A label with a comment, such as "**Surgery:** ...", is advice only if the comment advises it."""

from .advice import is_drastic
from .lexicon import Mark
from .mentions import Mention
from .roles import SYMPTOMS, Role
from .stance import Leaning, Part
from .statement import Statement

# A label's treatments, until a comment has settled them. It is emptied in place, for the lines still below.
Topic = list[tuple[Mark, Mention]]

# To advise one of these under the label of an operation is to advise it instead.
_GENTLER = frozenset({"conservative", "physical_therapy", "lifestyle", "monitoring", "no_action"})
LONGEST_LABEL = 8
_POINTS_BACK = frozenset({"it", "this", "they"})
_NO = frozenset({Role.NOTHING, Role.NEGATES_NEXT, Role.NEGATES_PREVIOUS})


def _relents(part: Part) -> bool:
    """ "Rarely needed, but may be considered"."""
    return Role.CONTRAST in part.opener and part.leaning is Leaning.FOR


def _answer(head: Mark, comment: list[Part], named: list[Mention]) -> Leaning:
    advice = head.meaning.advice
    same = {other.assertion for other in named if not set(other.categories).isdisjoint(advice)}
    if same & {"affirmed", "conditional"} or "lifestyle" in advice:
        return Leaning.FOR
    if "negated" in same:
        return Leaning.AGAINST
    opening = None if comment[0].terms or Role.PREMISE in comment[0].opener else comment[0].leaning
    if not is_drastic(head):
        return Leaning.AGAINST if opening is Leaning.AGAINST else Leaning.FOR
    rivals = (other.assertion == "affirmed" and _GENTLER.issuperset(other.categories) for other in named)
    if any(part.redirects for part in comment) or any(rivals):
        return Leaning.AGAINST
    if any(map(_relents, comment)):
        return Leaning.FOR
    views = [
        Leaning.FOR if Role.PREMISE in part.opener else part.leaning for part in comment if not part.terms
    ]
    plain = Leaning.SILENT if Leaning.SILENT in views else Leaning.FOR
    return next((view for view in views if view not in (Leaning.NAMED, Leaning.SILENT)), plain)


def reopens(statement: Statement, parts: list[Part]) -> bool:
    """It names what would overturn a decline: "Surgery: no: a deficit", "Only for disabling pain"."""
    cells = [index for index, part in enumerate(parts) if Role.COLON in part.opener]
    start = max((mark.stop for mark in statement.marks if Role.COLON in mark.roles), default=0)
    opening = statement.words[start : start + 3]
    remark = parts[cells[-1] if cells else 0 :]
    if "unless" in opening and not remark[0].terms:
        return True
    if len(cells) == 1 or remark[0].leaning in (Leaning.AGAINST, Leaning.WARY):
        return False
    if opening[:1] in (["reconsider"], ["reserve"]) or (
        opening[:1] == ["only"] and (cells or "for" in opening)
    ):
        return True
    # A sentence of its own must point back.
    if not cells and (parts[0].terms or _POINTS_BACK.isdisjoint(opening[:2])):
        return False
    supposes = bool(cells)
    for mark in (mark for mark in statement.marks if mark.first >= start):
        supposes |= statement.words[mark.stop - 1] == "for"
        if Role.NEGATES_NEXT in mark.roles:
            break
        if supposes and mark.roles & SYMPTOMS:
            return True
    return False


def follow_topic(topic: Topic, statement: Statement, parts: list[Part], found: Topic) -> Topic:
    """Open a topic if the sentence has a label, and let its comment answer for the topic that is open."""
    colon = next((index for index, part in enumerate(parts) if Role.COLON in part.opener), len(parts))
    label = parts[:colon] if colon < len(parts) or statement.sentence.leads else []
    heads = {term.first for part in label for term in part.terms}
    if 0 < len(heads) <= LONGEST_LABEL and all(
        part.leaning in (Leaning.NAMED, Leaning.FOR) for part in label
    ):
        relents = any(map(_relents, parts))
        topic = [(mark, each) for mark, each in found if mark.first in heads and (each.advised or relents)]
        parts, found = parts[colon:], [pair for pair in found if pair[0].first not in heads]
    if not topic or not parts or (statement.words[-1:] == [":"] and not found):
        return topic
    named, roles = [mention for _, mention in found], statement.roles
    ends_in_no = any(m.stop == len(statement.words) and m.roles & _NO for m in statement.marks[-1:])
    says_no = (ends_in_no and len(parts) == 1) or ": no :" in " ".join(statement.words)
    for mark, mention in topic:
        answer = Leaning.AGAINST if says_no else _answer(mark, parts, named)
        mention.comment, mention.plain = statement.sentence, False
        if answer in (Leaning.AGAINST, Leaning.WARY, Leaning.SILENT):
            mention.assertion = None if answer is Leaning.SILENT else "negated"
        elif is_drastic(mark):
            outright = Role.CONDITION not in roles and mention.assertion in (None, "affirmed")
            mention.assertion = "affirmed" if outright else "conditional"
        mention.tentative |= Role.CONDITION in roles or (is_drastic(mark) and Role.TENTATIVE in roles)
    topic[:] = [pair for pair in topic if not pair[1].assertion]
    return topic
