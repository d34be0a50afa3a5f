"""Finds many whole terms in one pass over a text."""

from collections.abc import Iterable

from ahocorasick_rs import BytesAhoCorasick, Implementation


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"


_NON_WORD_TO_SPACE = bytes(code if code < 128 and _is_word(chr(code)) else 32 for code in range(256))


_ASCII = bytes(range(128))
_LOWER_ASCII = _ASCII.lower() + b"?" * 128


def lower(text: str) -> str:
    """Lower case. If all that is not ASCII is punctuation, it becomes "?", which is quicker to search."""
    if text.isascii():
        return text.lower()
    encoded = text.encode("utf-8", "replace")
    if any(map(str.isalnum, encoded.translate(None, _ASCII).decode())):
        return text.lower()
    return encoded.translate(_LOWER_ASCII).decode()


def _outline(text: str) -> bytes:
    """One byte a character, padded, with a space for all but ASCII word characters."""
    return b" %b " % text.encode("ascii", "replace").translate(_NON_WORD_TO_SPACE)


class TermFinder:
    r"""Gives what searching for `\bterm\b` would, for ASCII terms that start and end with a letter.

    In a text's outline a word boundary is a space, so the automaton checks boundaries itself and Python
    sees little but true matches.
    """

    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = sorted(set(terms))
        outlines = [_outline(term) for term in self._terms]
        self._automaton = BytesAhoCorasick(outlines, implementation=Implementation.DFA)

    def find(self, text: str) -> list[str]:
        """Every occurrence, overlapping ones included."""
        terms = self._terms
        matches = self._automaton.find_matches_as_indexes(_outline(text), overlapping=True)
        if not text.isascii():
            # The outline blanked letters such as "é", which are no boundary.
            padded = f" {text} "
            matches = [m for m in matches if not (padded[m[1]].isalnum() or padded[m[2] - 1].isalnum())]
        # "x-ray" and "x ray" share an outline, so confirm the spelling.
        return [terms[index] for index, start, _ in matches if text.startswith(terms[index], start)]
