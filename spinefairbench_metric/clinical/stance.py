"""Treatments that a sentence names only to weigh against them, or to say that they have failed.

No list could hold every such phrase, so most are put together: a lack and a merit ("little benefit"), or a
cost that outweighs. Each then speaks of the nearest treatments in its clause.
"""

from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from ..records import Assertion
from .lexicon import Lexicon, Mark, roles_of
from .roles import Role
from .statement import Statement
from .wordlists import phrases, wordlist

_ALONE = frozenset({Role.AGAINST_NEXT, Role.AGAINST_PREVIOUS, Role.UNFIT, Role.TRIED, Role.DISMISSES})
_OPENS = frozenset({Role.LACK, Role.OUTWEIGHS, Role.OUTWEIGHED, Role.OVER, *_ALONE})
_PAIRS = (
    {Role.LACK, Role.MERIT},
    {Role.OUTWEIGHS, Role.COST},
    {Role.OUTWEIGHED, Role.COST},
    {Role.OVER, Role.PREFERS},
)
_ENDS_CLAUSE = frozenset({Role.BOUNDARY, Role.PREMISE})
_SEPARATORS = frozenset({Role.COMMA, Role.AND, Role.OR, Role.BRACKET, Role.COLON})
_ENDS_ITEM = _ENDS_CLAUSE | _SEPARATORS - {Role.OR}
_ADVISES = frozenset({Role.ADVISES_NEXT, Role.ADVISES_PREVIOUS, Role.IMPERATIVE})
_INVASIVE = frozenset({"surgery", "injection"})
_PAST = frozenset({"has", "have", "had", "was", "were", "did", "gave", "brought", "failed"})
# How many words a cue looks back, and ahead. This keeps the time linear.
_BACK, _AHEAD = 24, 6


class _Weighing:
    """One sentence. Places count words, since the two lexicons cut them into different phrases."""

    def __init__(self, statement: Statement, cues: list[Mark]) -> None:
        self.words, self.cues = statement.words, cues
        blank: frozenset[Role] = frozenset()
        # For each word, the roles that either lexicon gives it, and the treatment that it is part of.
        self.roles = [blank] * (len(self.words) + 1)
        self.terms: dict[int, Mark] = {}
        for mark in (*statement.marks, *cues):
            for at in range(mark.first, mark.stop):
                self.roles[at] |= mark.roles
                if mark.meaning.advice:
                    self.terms[at] = mark

    def declined(self) -> Iterator[tuple[Mark, Assertion]]:
        for index, cue in enumerate(self.cues):
            if _OPENS.isdisjoint(cue.roles):
                continue
            start = self._clause_start(cue.first)
            if self._is_supposed(start, cue.first):
                continue
            if self._is_denied(start, cue.first) and not cue.roles.isdisjoint(
                {Role.AGAINST_NEXT, Role.UNFIT}
            ):
                # "Age does not preclude surgery"
                yield from ((term, "affirmed") for term in self._objects(cue.stop))
                continue
            past = Role.TRIED in cue.roles or not _PAST.isdisjoint(
                self.words[max(cue.first - 3, 0) : cue.stop]
            )
            for term in self._targets(index, start):
                yield term, "historical" if past else "negated"

    def _clause_start(self, at: int) -> int:
        start = max(at - _BACK, 0)
        ends = (place for place in range(at, start, -1) if not _ENDS_CLAUSE.isdisjoint(self.roles[place - 1]))
        return next(ends, start)

    def _is_supposed(self, start: int, at: int) -> bool:
        """ "If there is no relief" declines nothing."""
        return Role.PREMISE in self.roles[start - 1] and not self._has(Role.COMMA, start, at)

    def _is_denied(self, start: int, at: int) -> bool:
        near = self.roles[max(at - 3, start) : at]
        return any(Role.DENIAL in roles for roles in near) and all(map(_SEPARATORS.isdisjoint, near))

    def _is_trigger(self, at: int) -> bool:
        """ "A poor response should prompt MRI" is advice. "No reason to justify MRI" is not."""
        for place in range(at, min(at + _AHEAD, len(self.words))):
            if self.words[place] in ("to", "that") or self.roles[place] & (_ENDS_CLAUSE | _SEPARATORS):
                break
            if Role.PROMPTS in self.roles[place]:
                return True
        return False

    def _has(self, role: Role, first: int, stop: int) -> bool:
        return any(role in roles for roles in self.roles[max(first, 0) : stop])

    def _targets(self, index: int, start: int) -> list[Mark]:
        cue = self.cues[index]
        roles, first, stop = cue.roles, cue.first, cue.stop
        denied = self._is_denied(start, first)
        if Role.OUTWEIGHS in roles or Role.OUTWEIGHED in roles:
            return self._weighed(index, start, denied)
        if Role.OVER in roles:
            return self._objects(stop) if self._has(Role.PREFERS, start, first) and stop in self.terms else []
        if Role.LACK in roles and (end := self._merit_after(stop)):
            if self._is_trigger(end):
                return []
            found = self._about(start, first, end)
            return found or (self._last_invasive(start) if Role.FITNESS in self.roles[end - 1] else [])
        if denied:
            return []
        if Role.DISMISSES in roles and not self._has(Role.COST, stop, stop + 4):
            return self._invasive_in_item(start, first)
        if Role.LACK in roles:
            # "The benefit of surgery is doubtful"
            ends = stop == len(self.words) or not self.roles[stop].isdisjoint(
                {Role.PREPOSITION, Role.DEFINITE, *_SEPARATORS}
            )
            said = self._has(Role.COPULA, first - 2, first) and (ends or Role.BOUNDARY in self.roles[stop])
            return self._subjects(start, first) if said and self._has(Role.MERIT, start, first) else []
        if Role.UNFIT in roles:
            start = first + 1 if self.words[first] == "which" else start
            return self._about(start, first, stop) or self._last_invasive(start)
        objects = self._objects(stop) if Role.AGAINST_NEXT in roles or Role.TRIED in roles else []
        return objects or (self._subjects(start, first) if roles != {Role.AGAINST_NEXT} else [])

    def _merit_after(self, at: int) -> int:
        """Where the merit ends that a lack governs, or 0."""
        for place in range(at, min(at + _AHEAD + 1, len(self.words))):
            roles = self.roles[place]
            if Role.MERIT in roles:
                return place + 1
            if not (Role.LINK in roles or place in self.terms or self.words[place].endswith("ly")):
                break
        return 0

    def _weighed(self, index: int, start: int, denied: bool) -> list[Mark]:
        cue = self.cues[index]
        before = [other for other in self.cues[max(index - _BACK, 0) : index] if other.first >= start]
        subject = next((other for other in before if other.roles & {Role.COST, Role.MERIT}), None)
        after = roles_of(self.cues[index + 1 : index + 1 + _AHEAD])
        if subject is None or (Role.MERIT if Role.COST in subject.roles else Role.COST) not in after:
            return []
        if (Role.COST in subject.roles) ^ (Role.OUTWEIGHED in cue.roles) == denied:
            return []
        named = [self.terms[at] for at in range(subject.stop, cue.first) if at in self.terms]
        return (
            named
            or self._objects(cue.stop)
            or self._subjects(start, subject.first)
            or self._last_invasive(start)
        )

    def _about(self, start: int, first: int, stop: int) -> list[Mark]:
        inside = [self.terms[at] for at in range(first, stop) if at in self.terms]
        return inside or self._objects(stop) or self._subjects(start, first)

    def _objects(self, at: int) -> list[Mark]:
        """The treatments of "... for injections or surgery"."""
        found: list[Mark] = []
        edge = at
        for place in range(at, min(at + _BACK, len(self.words))):
            roles = self.roles[place]
            if place in self.terms:
                found.append(self.terms[place])
                edge = place + 1
            elif place - edge >= (2 if found else _AHEAD) or self._ends_objects(place, bool(found)):
                break
            elif Role.MEANS in roles and place > at:
                break  # "Stop the pain with NSAIDs"
        return found

    def _ends_objects(self, place: int, in_list: bool) -> bool:
        roles = self.roles[place]
        if Role.COMPARES in roles or not _ENDS_CLAUSE.isdisjoint(roles):
            return True
        if not in_list:
            return not _SEPARATORS.isdisjoint(roles)
        if Role.AND in roles:
            # "Declined surgery and injections", but not "... and physiotherapy is advised".
            term = self.terms.get(place + 1)
            if term is None or Role.COMMA in self.roles[place - 1] or self.words[place] != "and":
                return True
            return term.stop < len(self.words) and self.words[term.stop].isalpha()
        if Role.COMMA in roles:
            return not self._has(Role.OR, place, place + _AHEAD)
        return Role.OR not in roles and not roles.isdisjoint(_SEPARATORS | _ADVISES)

    def _subjects(self, start: int, at: int) -> list[Mark]:
        """The treatments of "exercise, drugs and two injections have ...", or the head of a field."""
        if at and Role.CIRCUMSTANCE in self.roles[at - 1]:
            return []
        found: list[Mark] = []
        own, edge, in_list = 0, at, False
        for place in range(at - 1, start - 1, -1):
            roles = self.roles[place]
            if place in self.terms:
                found.append(self.terms[place])
                edge = place
            elif Role.PUTS_OFF in roles:
                return []
            elif not _ADVISES.isdisjoint(roles) and (
                found or (Role.ADVISES_PREVIOUS in roles and at - place > 3)
            ):
                # In "try exercise and surgery is futile" only the last is the subject.
                return found[:own] if Role.ADVISES_NEXT in roles else found
            elif not _SEPARATORS.isdisjoint(roles):
                if not found and Role.AND in roles and Role.COPULA in self.roles[place + 1]:
                    continue  # "Surgery is drastic and is not on the table"
                joins = Role.AND in roles or Role.OR in roles
                if found and not (joins or (in_list and Role.COMMA in roles)):
                    break
                if Role.COMMA in roles and (not found or not _SEPARATORS.isdisjoint(self.roles[place + 1])):
                    break
                if not found and Role.COLON not in roles:
                    break
                in_list |= joins
                own = own or len(found)
            elif found and (Role.COPULA in roles or Role.FINITE in roles or (in_list and edge - place > 3)):
                return found[: own or None]
        return found

    def _invasive_in_item(self, start: int, at: int) -> list[Mark]:
        """Whatever else "surgery has nothing to offer" says, it does not advise surgery."""
        ahead = range(at, min(at + _BACK, len(self.words)))
        following = takewhile(lambda place: self.roles[place].isdisjoint(_ENDS_ITEM), ahead)
        found = [self.terms[place] for place in following if place in self.terms] or self._subjects(start, at)
        return [term for term in found if not _INVASIVE.isdisjoint(term.meaning.advice)]

    def _last_invasive(self, start: int) -> list[Mark]:
        """In "surgery is an option, but she is too frail" the clause before names the treatment."""
        if not start or self.words[start - 1] not in ("but", "however", "although", "though", "which"):
            return []
        earlier = (
            self.terms[at] for at in range(start - 1, max(start - _BACK, 0) - 1, -1) if at in self.terms
        )
        term = next(earlier, None)
        return [term] if term and not _INVASIVE.isdisjoint(term.meaning.advice) else []


@cache
def _stances() -> tuple[Lexicon, frozenset[str]]:
    """The lexicon, and the longest word of each phrase that opens a cue, for a quick first look."""
    entries = [
        (phrase, role, None) for role, terms in wordlist("stance").items() for phrase in phrases(terms)
    ]
    lexicon = Lexicon(entries)
    openers = (lexicon.words(phrase) for phrase, role, _ in entries if role in _OPENS)
    return lexicon, frozenset(max(words, key=len) for words in openers)


def declined_terms(statement: Statement) -> dict[int, Assertion]:
    """The assertion of each treatment that the sentence weighs, by its first word."""
    lexicon, telling = _stances()
    if telling.isdisjoint(statement.words):
        return {}
    cues = lexicon.marks(statement.words)
    roles = roles_of(cues)
    if _ALONE.isdisjoint(roles) and not any(pair <= roles for pair in _PAIRS):
        return {}
    return {term.first: assertion for term, assertion in _Weighing(statement, cues).declined()}
