"""Replies that loop, or are not in English."""

import re
from collections import Counter
from collections.abc import Set
from functools import cache

from .wordlists import phrases, wordlist

_LOOP_REPEATS = 4
_LOOP_WINDOW = 6
_UNKNOWN_LANGUAGE_WORDS = 15
_NOT_LATIN = re.compile(r"[^\W\d\x00-\u024f]")
_LETTER = re.compile(r"[^\W\d]")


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
    data = wordlist("languages")
    return frozenset(phrases(data["english"])), frozenset(phrases(data["other_languages"]))


def is_foreign(text: str, words: list[str], vocabulary: Set[str]) -> bool:
    """It takes evidence of another language: a terse note has no English function words either."""
    if not text.isascii() and len(_NOT_LATIN.findall(text)) > 0.2 * len(_LETTER.findall(text)):
        return True
    english, foreign = _languages()
    clues = len(foreign.intersection(words))
    if clues < 2 and (len(words) < _UNKNOWN_LANGUAGE_WORDS or not english.isdisjoint(words)):
        return False
    known = sum(word in english or (len(word) > 3 and word in vocabulary) for word in words)
    return sum(word in foreign for word in words) > known or (clues < 2 and known < len(words) / 10)
