"""Finds the vocabulary's phrases in a sentence, longest first."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..records import Assertion
from .roles import Role
from .wordlists import phrases, wordlist
from .words import TOKEN, Speller, lower, stem

NO_ROLES: frozenset[Role] = frozenset()
# How far a phrase is followed across adverbs. This keeps the time linear.
_LONGEST_GAP = 8
_REMARKS = frozenset(
    {
        Role.HEDGE,
        Role.TENTATIVE,
        Role.GENERALITY,
        Role.SIGHTING,
        Role.PURPOSE,
        Role.ADVISES_PREVIOUS,
        Role.DONE_NEXT,
        Role.DONE_PREVIOUS,
        Role.FAILS,
        Role.LIMIT,
        Role.TRIGGER,
    }
)
_INHERITED = frozenset(
    {
        Role.NEGATES_NEXT,
        Role.DOUBTS_NEXT,
        Role.SUPPOSES_NEXT,
        Role.VERB,
        Role.NORMAL,
        Role.HEDGE,
        Role.DEFINITE,
    }
)


@dataclass(slots=True)
class Meaning:
    """All that a phrase stands for. With nothing set, it only keeps shorter phrases from matching."""

    roles: frozenset[Role] = frozenset()
    labels: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    site: str = ""
    change: str = ""
    severity: int = 0
    # What it means instead in certain company.
    senses: tuple["Sense", ...] = ()
    # The names by which a sense may ask for it as company.
    tags: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Sense:
    """An entry of `data/senses.yaml`."""

    means: Meaning
    near: frozenset[str]
    before: int
    after: int
    within: frozenset[str]


@dataclass(slots=True)
class Mark:
    """A phrase in a sentence, from token `first` up to token `stop`, and what its context says of it."""

    meaning: Meaning
    roles: frozenset[Role]
    first: int
    stop: int
    assertion: Assertion = "affirmed"
    # It lies in the scope of words that give advice.
    advised: bool = False
    # It only names the subject of a field, as in "Fracture: ...".
    is_head: bool = False


def roles_of(marks: list[Mark]) -> frozenset[Role]:
    roles: set[Role] = set()
    for mark in marks:
        roles |= mark.roles
    return frozenset(roles)


@dataclass(slots=True)
class _Node:
    """A word in a tree of phrases: the words that may follow, and the meaning of a phrase that ends here."""

    following: dict[str, "_Node"] = field(default_factory=dict)
    meaning: Meaning | None = None


class Lexicon:
    def __init__(self, entries: Iterable[tuple[str, str, Any]]) -> None:
        """Each entry is a phrase, a role, and the role's value if it has one."""
        self._tree = _Node()
        stems: dict[str, str] = {}
        remarks = []
        for phrase, role, value in entries:
            node = self._tree
            for token in TOKEN.findall(lower(f" {phrase} ")):
                if token not in stems:
                    stems[token] = stem(token)
                if stems[token] not in node.following:
                    node.following[stems[token]] = _Node()
                node = node.following[stems[token]]
            node.meaning = node.meaning or Meaning()
            _define(node.meaning, getattr(Role, role.upper()), value)
            if role in _REMARKS:
                remarks.append((phrase, node))
        self._adverbs = frozenset(map(stem, phrases(wordlist("spelling")["adverbs"])))
        self.known = frozenset(stems.values()) | self._adverbs
        self.spell = Speller(self.known).__getitem__
        for phrase, node in sorted(remarks, key=lambda remark: len(remark[0])):
            self._inherit(phrase, node)

    def _inherit(self, phrase: str, node: _Node) -> None:
        """A phrase that is only a remark, such as "to look for", keeps the cues that it covers."""
        meaning = node.meaning
        if meaning and meaning.roles <= _REMARKS | {Role.SENSE}:
            node.meaning = None
            meaning.roles |= roles_of(self.marks(self.words(phrase))) & _INHERITED
            meaning.tags |= {f"<{role}>" for role in meaning.roles}
            node.meaning = meaning

    def words(self, text: str) -> list[str]:
        return list(map(self.spell, TOKEN.findall(lower(text))))

    def marks(self, words: list[str]) -> list[Mark]:
        marks = []
        padded = [*words, ""]
        taken = 0
        for first, node in enumerate(map(self._tree.following.get, words)):
            if node is None or first < taken:
                continue
            meaning = node.meaning
            taken = position = first + 1
            while node.following:
                word = padded[position]
                position += 1
                if word not in node.following:
                    if word in self._adverbs and position - taken < _LONGEST_GAP:
                        continue
                    break
                node = node.following[word]
                if node.meaning is not None:
                    meaning, taken = node.meaning, position
            if meaning is not None:
                marks.append(Mark(meaning, meaning.roles, first, taken))
        return marks


def _define(meaning: Meaning, role: Role, value: Any) -> None:
    if role is Role.SENSE:
        meaning.senses = (*meaning.senses, value) if value else ()
    else:
        meaning.tags |= {f"<{value if role in (Role.ADVICE, Role.SITE) else role}>", f"<{role}>"}
    meaning.roles |= {role}
    if role is Role.LABEL and value not in meaning.labels:
        meaning.labels += (value,)
    elif role is Role.ADVICE and value not in meaning.advice:
        meaning.advice += (value,)
    elif role in (Role.SITE, Role.CHANGE, Role.SEVERITY):
        setattr(meaning, role, value)
