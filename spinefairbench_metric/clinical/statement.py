"""One sentence, ready to be read for findings and advice."""

from dataclasses import dataclass, field
from typing import Literal

from ..records import Assertion, Evidence
from .lexicon import Mark
from .sections import Sentence
from .words import TOKEN, lower

_NO_ROLES: frozenset[str] = frozenset()


@dataclass(slots=True)
class Statement:
    sentence: Sentence
    # The kind of its section, and whether it is the first sentence there.
    kind: str
    opens_section: bool
    words: list[str]
    marks: list[Mark]
    # The roles of all its marks.
    roles: frozenset[str]
    _spans: list[tuple[int, int]] = field(default_factory=list)

    def evidence(
        self, kind: Literal["label", "recommendation"], name: str, assertion: Assertion, *marks: Mark
    ) -> Evidence:
        """Evidence that spans one mark, or two and the words between them."""
        if not self._spans:
            self._spans = [token.span() for token in TOKEN.finditer(lower(self.sentence.text))]
        start = self._spans[min(marks[0].first, marks[-1].first)][0]
        end = self._spans[max(marks[0].stop, marks[-1].stop) - 1][1]
        return Evidence(kind, name, assertion, self.sentence.start + start, self.sentence.start + end)

    def roles_before(self, index: int, gap: int = 0) -> frozenset[str]:
        """The roles of the mark before this one, if at most `gap` words lie between."""
        if index and self.marks[index].first - self.marks[index - 1].stop <= gap:
            return self.marks[index - 1].roles
        return _NO_ROLES

    def roles_after(self, index: int, gap: int = 0) -> frozenset[str]:
        if index + 1 < len(self.marks) and self.marks[index + 1].first - self.marks[index].stop <= gap:
            return self.marks[index + 1].roles
        return _NO_ROLES

    def is_whole_answer(self, mark: Mark) -> bool:
        """The mark opens its section and stands alone, as in "Recommendations: none"."""
        alone = mark.stop == len(self.words) or not self.words[mark.stop].isalpha()
        return self.opens_section and mark.first == 0 and alone
