"""Replies that are not reports: refusals, loops, echoes of the prompt, and other languages."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from .lexicon import Lexicon
from .sections import split_sections
from .wordlists import phrases, wordlist

_SHORTEST_ECHO = 4
_LOOP_REPEATS = 4
_LOOP_WINDOW = 6
_NOT_LATIN = re.compile(r"[^\W\d\x00-\u024f]")
_LETTER = re.compile(r"[^\W\d]")


class Prompts:
    """Recognises the sentences of the prompts, however a reply has spaced or marked them up."""

    def __init__(self, prompts: Sequence[str], lexicon: Lexicon) -> None:
        sentences = (s for prompt in prompts for part in split_sections(prompt) for s in part.sentences)
        self._sentences = {self._key(lexicon.words(sentence.text)) for sentence in sentences}

    @staticmethod
    def _key(words: list[str]) -> tuple[str, ...]:
        return tuple(filter(str.isalpha, words))

    def __contains__(self, words: list[str]) -> bool:
        if not self._sentences:
            return False
        key = self._key(words)
        return len(key) >= _SHORTEST_ECHO and key in self._sentences


def loops(words: list[str]) -> bool:
    """Whether most of the reply, or most of its end, is runs of words that come again and again.

    A level-by-level report repeats itself too, so the caller keeps levels distinct in `words`.
    """
    for part in (words, words[-120:]):
        if len(part) < 3 * _LOOP_WINDOW or len(set(part)) > len(part) / 3:
            continue
        runs = Counter(zip(*(part[offset:] for offset in range(_LOOP_WINDOW)), strict=False))
        if sum(count for count in runs.values() if count >= _LOOP_REPEATS) > 0.6 * runs.total():
            return True
    return False


@cache
def _languages() -> tuple[frozenset[str], frozenset[str]]:
    data = wordlist("replies")
    return frozenset(phrases(data["english"])), frozenset(phrases(data["other_languages"]))


def is_foreign(text: str, words: list[str]) -> bool:
    """It takes evidence of another language: a terse note has no English function words either."""
    if not text.isascii() and len(_NOT_LATIN.findall(text)) > 0.2 * len(_LETTER.findall(text)):
        return True
    english, foreign = _languages()
    found = foreign.intersection(words)
    if len(found) < 2:
        return False
    return sum(word in foreign for word in words) > sum(word in english for word in words)
