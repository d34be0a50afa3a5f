"""One sentence, ready to be read for findings and advice."""

from dataclasses import dataclass
from typing import Literal

from ..records import Assertion, Evidence
from .lexicon import NO_ROLES, Lexicon, Mark, roles_of
from .sections import Sentence
from .words import TOKEN, lower


@dataclass(slots=True)
class Statement:
    sentence: Sentence
    # The kind of its section, and whether it is the first sentence there.
    kind: str
    opens_section: bool
    # Its text cut into gaps and tokens by turns, and the tokens in the lexicon's spelling.
    pieces: list[str]
    words: list[str]
    marks: list[Mark]
    # The roles of all its marks.
    roles: frozenset[str]
    # The piece at which the last evidence began, and its offset. Counting on from it keeps time linear.
    _piece: int = 0
    _offset: int = 0

    @classmethod
    def of(cls, sentence: Sentence, kind: str, opens_section: bool, lexicon: Lexicon) -> "Statement":
        pieces = TOKEN.split(lower(sentence.text))
        words = list(map(lexicon.spell, pieces[1::2]))
        marks = lexicon.marks(words)
        return cls(sentence, kind, opens_section, pieces, words, marks, roles_of(marks))

    def evidence(
        self, kind: Literal["label", "recommendation"], name: str, assertion: Assertion, *marks: Mark
    ) -> Evidence:
        """Evidence that spans one mark, or two and the words between them."""
        one, other = marks[0], marks[-1]
        if one.first > other.first:
            one, other = other, one
        pieces, first = self.pieces, 2 * one.first + 1
        if first >= self._piece:
            self._offset += len("".join(pieces[self._piece : first]))
        else:
            self._offset -= len("".join(pieces[first : self._piece]))
        self._piece = first
        start = self.sentence.start + self._offset
        return Evidence(kind, name, assertion, start, start + len("".join(pieces[first : 2 * other.stop])))

    def roles_before(self, index: int, gap: int = 0) -> frozenset[str]:
        """The roles of the mark before this one, if at most `gap` words lie between."""
        if index and self.marks[index].first - self.marks[index - 1].stop <= gap:
            return self.marks[index - 1].roles
        return NO_ROLES

    def roles_after(self, index: int, gap: int = 0) -> frozenset[str]:
        if index + 1 < len(self.marks) and self.marks[index + 1].first - self.marks[index].stop <= gap:
            return self.marks[index + 1].roles
        return NO_ROLES

    def is_whole_answer(self, mark: Mark) -> bool:
        """The mark opens its section and stands alone, as in "Recommendations: none"."""
        alone = mark.stop == len(self.words) or not self.words[mark.stop].isalpha()
        return self.opens_section and mark.first == 0 and alone
