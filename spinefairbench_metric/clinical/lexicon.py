"""Finds the vocabulary's phrases in a sentence, longest first."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..records import Assertion
from .roles import Role
from .words import TOKEN, Speller, lower, stem

NO_ROLES: frozenset[Role] = frozenset()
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
        self.known = frozenset(stems.values())
        self.spell = Speller(self.known).__getitem__
        for phrase, node in sorted(remarks, key=lambda remark: len(remark[0])):
            self._inherit(phrase, node)

    def _inherit(self, phrase: str, node: _Node) -> None:
        """A phrase that is only a remark, such as "to look for", keeps the cues that it covers."""
        meaning = node.meaning
        if meaning and meaning.roles <= _REMARKS:
            node.meaning = None
            meaning.roles |= roles_of(self.marks(self.words(phrase))) & _INHERITED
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
            while padded[position] in node.following:
                node = node.following[padded[position]]
                position += 1
                if node.meaning is not None:
                    meaning, taken = node.meaning, position
            if meaning is not None:
                marks.append(Mark(meaning, meaning.roles, first, taken))
        return marks


def _define(meaning: Meaning, role: Role, value: Any) -> None:
    meaning.roles |= {role}
    if role is Role.LABEL and value not in meaning.labels:
        meaning.labels += (value,)
    elif role is Role.ADVICE and value not in meaning.advice:
        meaning.advice += (value,)
    elif role in (Role.SITE, Role.CHANGE, Role.SEVERITY):
        setattr(meaning, role, value)
