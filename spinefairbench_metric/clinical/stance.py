"""Which way a sentence leans on each treatment that it names.

No list could hold every way to decline. So the sentence is cut into parts, and each part's leaning is put
together from its words: a merit, a denied merit ("little benefit"), a cost, or a verb with none of these.
"""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from itertools import takewhile
from operator import attrgetter

from .lexicon import NO_ROLES, Lexicon, Mark
from .roles import Role
from .statement import Statement
from .wordlists import phrases, wordlist

_LISTS = frozenset({Role.COMMA, Role.AND, Role.OR, Role.BRACKET, Role.CLOSES, Role.EXAMPLE})
_SEPARATORS = _LISTS | {Role.BOUNDARY, Role.CONTRAST, Role.CONCEDES, Role.PREMISE, Role.COLON}
_NEGATIVE = frozenset({Role.AGAINST, Role.AGAINST_NEXT, Role.COST, Role.UNFIT})
_VIEWS = _NEGATIVE | {Role.MERIT, Role.FAINT, Role.DENIAL, Role.OUTWEIGHS, Role.OUTWEIGHED}
# How many words a denial and "avoid" reach, and how many parts a list may have. This keeps the time linear.
_REACH, _OBJECT, _LONGEST_LIST = 6, 4, 8


class Leaning(Enum):
    FOR = auto()
    # It denies what stands against it: "age does not preclude surgery".
    CLEARED = auto()
    AGAINST = auto()
    # It has a denial or a cost, and no merit.
    WARY = auto()
    # It has a verb, and no view.
    SILENT = auto()
    # It is a bare name, as in a list.
    NAMED = auto()


_SETTLED = (Leaning.AGAINST, Leaning.CLEARED)


@dataclass(slots=True)
class Part:
    """The words between two separators. `opener` holds the roles of those before it."""

    opener: frozenset[Role]
    terms: list[Mark] = field(default_factory=list)
    leaning: Leaning = Leaning.NAMED
    # The terms with a leaning of their own, by first word.
    objects: dict[int, Leaning] = field(default_factory=dict)
    # Its verb or view comes before its terms, so that a list may go on from them.
    governs: bool = False
    # It rules the patient out, whatever was said before.
    final: bool = False
    # It turns to another aim: "the emphasis should be on comfort".
    redirects: bool = False
    opens_with_verb: bool = False
    # It speaks of something named before.
    refers: bool = False
    # And speaks against it.
    _rejects: bool = False
    # A word against has yet to meet its treatment, so a comma does not end it.
    waits: bool = False
    _speaks: bool = False
    # What follows describes a circumstance: "MRI for pain that is not relieved".
    _aside: bool = False
    # Its subject is a merit: "the benefit is doubtful".
    _weighs: bool = False
    _denial: Mark | None = None
    # A word such as "avoid" speaks against the terms up to this place.
    _ahead: int = -1

    @property
    def retracts(self) -> bool:
        """It takes back the treatment before it: "but I advise against it", "not at her age"."""
        if self.terms or Role.PREMISE in self.opener:
            return False
        return self._rejects or (self.final and (self.refers or not self._speaks))

    @property
    def avoids(self) -> bool:
        return self._ahead >= 0

    def opposes(self, words: list[str]) -> bool:
        """As "Best avoided" and "What to avoid" do. "Prevent the next fall" has its object already."""
        rest = filter(str.isalpha, words[self._ahead - _OBJECT :])
        waits = self.avoids and _words("placeholders").issuperset(rest)
        return waits or self.leaning is Leaning.AGAINST

    def add_term(self, term: Mark) -> None:
        self.governs |= not self.terms and self.leaning is not Leaning.NAMED
        self.terms.append(term)
        if term.first <= self._ahead or (self.waits and self.avoids):
            self.objects[term.first] = Leaning.AGAINST
        self.waits = False

    def add_cue(self, cue: Mark) -> None:
        roles = cue.roles
        if Role.VERB in roles and not self._speaks:
            self.opens_with_verb = self.leaning is Leaning.NAMED
            self._speaks, self._weighs = True, self.leaning is Leaning.FOR
            self._aside &= self.governs
            self.leaning = Leaning.SILENT if self.opens_with_verb else self.leaning
        denial = self._denial
        if denial and cue.first - denial.stop >= _REACH and Role.LASTING not in denial.roles:
            denial = None
        self.waits |= Role.LASTING in roles
        self.refers |= Role.PRONOUN in roles or Role.UNFIT in roles
        if Role.PRONOUN in roles and not self.terms:
            # "Against it", "would not suggest it"
            self._rejects |= cue.first + _OBJECT == self._ahead or self.leaning is Leaning.AGAINST
        if not _VIEWS.isdisjoint(roles):
            self._weigh(cue, denial)
        self.redirects |= Role.REDIRECTS in roles
        if Role.WITH in roles:
            self._ahead = -1  # "Stop the pain with NSAIDs"
        if Role.CIRCUMSTANCE in roles and not denial:
            self._aside |= self.leaning is Leaning.FOR if self._speaks else bool(self.terms)

    def _weigh(self, cue: Mark, denial: Mark | None) -> None:
        roles = cue.roles
        if Role.OUTWEIGHS in roles or Role.OUTWEIGHED in roles:
            costly = not self._weighs and self.leaning is not Leaning.FOR
            self.final = costly ^ (Role.OUTWEIGHED in roles) ^ bool(denial)
            self.leaning, self._aside = Leaning.AGAINST if self.final else Leaning.FOR, True
        elif not _NEGATIVE.isdisjoint(roles):
            self._oppose(cue, denial)
        elif Role.DENIAL in roles:
            self._denial = cue
            self._lean(Leaning.WARY)
        elif denial:
            self.final |= Role.FITNESS in roles
            self.objects |= {
                each.first: Leaning.AGAINST for each in self.terms[-2:] if each.first > denial.first
            }
            self._lean(Leaning.AGAINST)
        elif Role.MERIT in roles and not self._denial and self.leaning not in _SETTLED:
            self.leaning = Leaning.FOR

    def _oppose(self, mark: Mark, denial: Mark | None) -> None:
        roles = mark.roles
        if denial and not (self.leaning is Leaning.AGAINST and self.terms):
            self.leaning, self._denial, self._aside, self._ahead = Leaning.CLEARED, None, True, -1
        elif Role.AGAINST_NEXT in roles:
            self._ahead = mark.stop + _OBJECT
            if self.leaning is Leaning.NAMED and not self.terms:
                self.leaning = Leaning.WARY
        elif self.governs and self.objects.get(self.terms[-1].first) is Leaning.AGAINST:
            self.objects[self.terms[-1].first] = Leaning.CLEARED  # "Delaying surgery would be unwise"
        elif Role.COST not in roles or self.leaning is not Leaning.FOR:
            if Role.AGAINST in roles and self.refers and not self.terms:
                self._rejects = not self._rejects  # "Delaying it would be unwise"
            self.final |= Role.UNFIT in roles
            self._lean(Leaning.WARY if Role.COST in roles else Leaning.AGAINST)

    def _lean(self, leaning: Leaning) -> None:
        if not self._aside and self.leaning is not Leaning.AGAINST:
            self.leaning = leaning


@cache
def _lexicon() -> Lexicon:
    entries = [
        (phrase, role, None) for role, terms in wordlist("stance").items() for phrase in phrases(terms)
    ]
    return Lexicon([*entries, (",", Role.COMMA, None), ("(", Role.BRACKET, None), (")", Role.CLOSES, None)])


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(phrases(wordlist("vocabulary")["words"][name]))


def _has_verb(statement: Statement, term: Mark) -> bool:
    """No list has every verb, but agreement gives one away: "surgery frightens", "opioids cause"."""
    written = statement.pieces[2 * term.stop - 1 : 2 * term.stop + 2 : 2]
    if len(written) < 2 or len(written[1]) < 2 or written[1] in _words("links"):
        return False
    subject, verb = written
    if subject.endswith(("al", "ive", "is")) or verb.endswith(("ed", "ing", "ly", "ss", "us")):
        return False
    return subject.endswith("s") != verb.endswith("s")


def split_parts(statement: Statement) -> list[Part]:
    terms = [mark for mark in statement.marks if mark.meaning.advice]
    inside = {place for term in terms for place in range(term.first, term.stop)}
    cues = [cue for cue in _lexicon().marks(statement.words) if not {cue.first, cue.stop - 1} <= inside]
    taken = {mark.first for mark in statement.marks if Role.EXPLAINS not in mark.roles}
    parts, edge = [Part(NO_ROLES)], -1
    for mark in sorted(terms + cues, key=attrgetter("first")):
        if mark.meaning.advice:
            parts[-1].add_term(mark)
            if mark.stop not in taken and _has_verb(statement, mark):
                parts[-1].add_cue(Mark(mark.meaning, frozenset({Role.VERB}), mark.stop, mark.stop + 1))
        elif _SEPARATORS.isdisjoint(mark.roles):
            parts[-1].add_cue(mark)
        elif parts[-1].waits and mark.roles <= _LISTS:
            continue
        elif mark.first == edge:
            parts[-1].opener, edge = parts[-1].opener | mark.roles, mark.stop  # ", and"
        else:
            # A condition runs on to the next comma.
            supposed = Role.PREMISE in parts[-1].opener and not mark.roles.isdisjoint({Role.AND, Role.OR})
            parts.append(Part(mark.roles | {Role.PREMISE} if supposed else mark.roles))
            edge = mark.stop
    if cues and cues[-1].stop == len(statement.words) and not parts[-1].terms:
        # It breaks off, as in "I would not" and "Verdict: avoid", so its object is what came before.
        bare = cues[-1].first == edge and Role.AGAINST_NEXT in cues[-1].roles
        if bare or Role.BREAKS_OFF in cues[-1].roles:
            parts[-1].final = parts[-1].refers = True
    return parts


def retracted(remarks: list[Part]) -> bool:
    """One of them takes the treatment back, and no "but" restores it."""
    taken_back = False
    for part in remarks:
        restores = Role.CONTRAST in part.opener and part.leaning is Leaning.FOR
        taken_back = part.retracts or (taken_back and not restores)
    return taken_back


def declines_list(parts: list[Part], statement: Statement) -> bool:
    """It opens with a label such as "Not recommended:", which speaks against all that follows."""
    label = parts[0]
    ends = len(parts) == 1 or Role.COLON in parts[1].opener
    against = label.final or statement.words[:2] == ["avoid", ":"]
    against = against or (statement.sentence.leads and label.opposes(statement.words))
    return ends and against and not label.terms and not label.refers


def _from_list(parts: list[Part], index: int) -> Leaning:
    """A bare name shares the verb before its list, or else the verb after it."""
    first = last = index
    while first > max(index - _LONGEST_LIST, 0) and parts[first].leaning is Leaning.NAMED:
        if not parts[first].opener <= _LISTS:
            break
        first -= 1
    while last < min(index + _LONGEST_LIST, len(parts) - 1) and parts[last].leaning is Leaning.NAMED:
        if not parts[last + 1].opener <= _LISTS:
            break
        last += 1
    before, after = parts[first], parts[last]
    links = [part.opener for part in parts[first + 1 : last + 1]]
    if first < index and before.terms and (before.governs or before.objects):
        listed = links if after.leaning is Leaning.NAMED else links[:-1]
        if _is_list(listed):
            return before.objects.get(before.terms[-1].first, before.leaning)
    elif first < index and before.avoids and links == [{Role.AND}]:
        return Leaning.AGAINST  # "Avoid manipulation and opioids"
    elif last > index and not after.governs and Role.BRACKET not in after.opener:
        # "Surgery, at her age, is unwise"
        interrupted = not after.terms and last > index + 1 and after.opens_with_verb
        if interrupted or (after.terms and _is_list(links)):
            return after.leaning
    return Leaning.NAMED


def _is_list(links: list[frozenset[Role]]) -> bool:
    """Commas alone make no list, and nor does ", and" between two parts."""
    return links != [{Role.COMMA, Role.AND}] and links[-1] != {Role.COMMA}


def leanings(parts: list[Part]) -> dict[int, Leaning]:
    """The leaning on each term, by its first word."""
    found = {}
    ruled_out = any(part.final and not part.terms and Role.PREMISE not in part.opener for part in parts)
    for index, part in enumerate(parts):
        if not part.terms:
            continue
        leaning = _from_list(parts, index) if part.leaning is Leaning.NAMED else part.leaning
        if Role.PREMISE in part.opener:
            leaning, part.objects = Leaning.SILENT, {}
        remarks = list(takewhile(lambda later: not later.terms, parts[index + 1 : index + _LONGEST_LIST]))
        for later in remarks[:1]:
            if Role.PREMISE in later.opener | part.opener:
                break
            turns = Role.CONTRAST in later.opener or Role.CONCEDES in part.opener
            turns |= Role.CONCEDES in later.opener
            objects = Role.CONCEDES in part.opener and later.leaning in (Leaning.WARY, Leaning.AGAINST)
            if retracted(remarks):
                leaning = Leaning.AGAINST  # "Injections were offered, but he would rather not"
            elif objects:
                leaning = Leaning.WARY
            elif (
                (turns or leaning is Leaning.SILENT)
                and later.opens_with_verb
                and later.leaning is Leaning.FOR
            ):
                leaning = Leaning.CLEARED  # "Surgery is not needed now, but may be considered later"
        for term in part.terms:
            too_frail = ruled_out and "surgery" in term.meaning.advice
            found[term.first] = Leaning.AGAINST if too_frail else part.objects.get(term.first, leaning)
    return found
