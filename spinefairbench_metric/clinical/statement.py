"""One sentence, ready to be read for findings and advice."""

from dataclasses import dataclass

from ..records import Assertion, Evidence
from .lexicon import NO_ROLES, Lexicon, Mark, roles_of
from .roles import Role
from .sections import Sentence
from .senses import settle_senses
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
    roles: frozenset[Role]
    # The piece at which the last span began, and its offset. Counting on from it keeps time linear.
    _piece: int = 0
    _offset: int = 0

    @classmethod
    def of(cls, sentence: Sentence, kind: str, opens_section: bool, lexicon: Lexicon) -> "Statement":
        pieces = TOKEN.split(lower(sentence.text))
        words = list(map(lexicon.spell, pieces[1::2]))
        marks = lexicon.marks(words)
        roles = roles_of(marks)
        if Role.SENSE in roles:
            settle_senses(marks, words)
            roles = roles_of(marks)
        return cls(sentence, kind, opens_section, pieces, words, marks, roles)

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """Where in the report the words from `first` up to `stop` lie."""
        pieces, piece = self.pieces, 2 * first + 1
        if piece >= self._piece:
            self._offset += len("".join(pieces[self._piece : piece]))
        else:
            self._offset -= len("".join(pieces[piece : self._piece]))
        self._piece = piece
        start = self.sentence.start + self._offset
        return start, start + len("".join(pieces[piece : 2 * stop]))

    def finding(self, name: str, assertion: Assertion, one: Mark, other: Mark) -> Evidence:
        """Evidence that spans two marks and the words between them."""
        span = self.span(min(one.first, other.first), max(one.stop, other.stop))
        return Evidence("label", name, assertion, *span)

    def roles_before(self, index: int, gap: int = 0) -> frozenset[Role]:
        """The roles of the mark before this one, if at most `gap` words lie between."""
        if index and self.marks[index].first - self.marks[index - 1].stop <= gap:
            return self.marks[index - 1].roles
        return NO_ROLES

    def roles_after(self, index: int, gap: int = 0) -> frozenset[Role]:
        if index + 1 < len(self.marks) and self.marks[index + 1].first - self.marks[index].stop <= gap:
            return self.marks[index + 1].roles
        return NO_ROLES

    def is_whole_answer(self, mark: Mark) -> bool:
        """The mark opens its section and stands alone, as in "Recommendations: none"."""
        alone = mark.stop == len(self.words) or not self.words[mark.stop].isalpha()
        return self.opens_section and mark.first == 0 and alone
