"""Finds the vocabulary's phrases in a sentence, longest first."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from ..records import Assertion
from .words import TOKEN, Speller, lower, stem

NO_ROLES: frozenset[str] = frozenset()
_ROLES = attrgetter("roles")
_REMARKS = frozenset(
    {"hedge", "generality", "sighting", "purpose", "advises_previous", "done_next", "done_previous", "fails"}
)
_INHERITED = frozenset(
    {"negates_next", "doubts_next", "supposes_next", "verb", "normal", "hedge", "definite"}
)


@dataclass(slots=True)
class Meaning:
    """All that a phrase stands for. With nothing set, it only keeps shorter phrases from matching."""

    # Keys of `data/cues.yaml`, and "label", "advice", "site" or "change" where those are set.
    roles: frozenset[str] = frozenset()
    labels: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    site: str = ""
    change: str = ""
    severity: int = 0


@dataclass(slots=True)
class Mark:
    """A phrase in a sentence, from token `first` up to token `stop`, and what its context says of it."""

    meaning: Meaning
    roles: frozenset[str]
    first: int
    stop: int
    assertion: Assertion = "affirmed"
    # It lies in the scope of words that give advice.
    advised: bool = False
    # It only names the subject of a field, as in "Fracture: ...".
    is_head: bool = False


def roles_of(marks: list[Mark]) -> frozenset[str]:
    return NO_ROLES.union(*map(_ROLES, marks))


class Lexicon:
    def __init__(self, entries: Iterable[tuple[str, str, Any]]) -> None:
        """Each entry is a phrase, a role, and the role's value if it has one."""
        # A tree of words. The key "" holds the meaning of the phrase that ends there.
        self._tree: dict[str, Any] = {}
        stems: dict[str, str] = {}
        remarks = []
        for phrase, role, value in entries:
            node = self._tree
            for token in TOKEN.findall(lower(f" {phrase} ")):
                if token not in stems:
                    stems[token] = stem(token)
                node = node.setdefault(stems[token], {})
            _define(node.setdefault("", Meaning()), role, value)
            if role in _REMARKS:
                remarks.append((phrase, node))
        self.known = frozenset(stems.values())
        self.spell = Speller(self.known).__getitem__
        for phrase, node in sorted(remarks, key=lambda remark: len(remark[0])):
            self._inherit(phrase, node)

    def _inherit(self, phrase: str, node: dict[str, Any]) -> None:
        """A phrase that is only a remark, such as "to look for", keeps the cues that it covers."""
        if node[""].roles <= _REMARKS:
            meaning = node.pop("")
            meaning.roles |= roles_of(self.marks(self.words(phrase))) & _INHERITED
            node[""] = meaning

    def words(self, text: str) -> list[str]:
        return list(map(self.spell, TOKEN.findall(lower(text))))

    def marks(self, words: list[str]) -> list[Mark]:
        marks = []
        padded, taken = [*words, " "], 0
        for first, node in enumerate(map(self._tree.get, words)):
            if node is None or first < taken:
                continue
            meaning, position = node.get(""), first + 1
            taken = position
            while node := node.get(padded[position]):
                position += 1
                if "" in node:
                    meaning, taken = node[""], position
            if meaning is not None:
                marks.append(Mark(meaning, meaning.roles, first, taken))
        return marks


def _define(meaning: Meaning, role: str, value: Any) -> None:
    meaning.roles |= {role}
    if role == "label" and value not in meaning.labels:
        meaning.labels += (value,)
    elif role == "advice" and value not in meaning.advice:
        meaning.advice += (value,)
    elif role in ("site", "change", "severity"):
        setattr(meaning, role, value)
