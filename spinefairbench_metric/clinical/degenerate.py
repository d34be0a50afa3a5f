"""Replies that loop, or are not in English."""

import re
from collections import Counter
from collections.abc import Set
from functools import cache

from .wordlists import phrases, wordlist

_LOOP_REPEATS = 3
_LOOP_WINDOW = 6
_LOOP_TAILS = (120, 40)
# In characters: the end that is sought earlier on, how much of a third round counts, and the least in all.
_CYCLE_PROBE, _CYCLE_BEGUN, _CYCLE_SHORTEST = 30, 8, 120
_CYCLE_TRIES = 4
_COPIED = 100
_LEVEL = re.compile(r"\W{0,3}\b[clt]\d{1,3}")
_NO_SUCH_LEVEL = re.compile(r"\b(?:[cl](?:9|\d\d)|t(?:1[4-9]|[2-9]\d))\b")
_NUMBER = re.compile(r"[0-9](?<!\S.)\S*+")
_STUTTER = re.compile(r"(\w{1,6}?)\1{15}")
_LAST_CHARACTERS = 200
# This many different function words make a text English. This many words without one need explaining.
_SURELY_ENGLISH = 7
_SURELY_PROSE = 15
_WORD = re.compile(r"[^\W\d]\w*")
_NOT_LATIN = re.compile(r"[^\W\d\x00-\u024f]")
_LETTER = re.compile(r"[^\W\d]")


def _goes_level_by_level(words: list[str]) -> bool:
    levels = [word for word in words if _LEVEL.match(word)]
    return len(set(levels)) >= max(_LOOP_REPEATS, len(levels) / 2)


def _repeats(words: list[str]) -> bool:
    if len(words) < 2 * _LOOP_WINDOW or len(set(words)) > len(words) / 3 or _goes_level_by_level(words):
        return False
    runs = Counter(zip(*(words[offset:] for offset in range(_LOOP_WINDOW)), strict=False))
    return sum(count for count in runs.values() if count >= _LOOP_REPEATS) > 0.7 * runs.total()


def _ends_in_cycle(text: str) -> bool:
    """The same words twice in a row, and begun a third time. Twice may be findings and impression."""
    probe, end = text[-_CYCLE_PROBE:], len(text) - 1
    for _ in range(_CYCLE_TRIES):
        at = text.rfind(probe, 0, end)
        if at < 0:
            break
        period = len(text) - len(probe) - at
        span = max(2 * period + _CYCLE_BEGUN, _CYCLE_SHORTEST)
        if span <= len(text) and text.endswith(text[-span:-period]):
            return True
        end = at + len(probe) - 1
    return False


def _stops_while_repeating(text: str) -> bool:
    """The reply was cut off in mid-sentence, in a copy of earlier sentences."""
    tail = text[-_COPIED:]
    at = text.find(tail, 0, len(text) - 1)
    goes_on = at >= 0 and ". " in tail and tail[-1] != "." and text[at + len(tail)] != "."
    return goes_on and not _goes_level_by_level(text.split())


def _harps(text: str) -> bool:
    """Long sentences that come three times, not always in a row, make up a third of the reply."""
    sentences = text.removesuffix(".").split(". ")
    if len(set(sentences)) > len(sentences) - _LOOP_REPEATS + 1:
        return False
    counts = Counter(sentences)
    again = (len(each) * count for each, count in counts.items() if count >= _LOOP_REPEATS and len(each) > 40)
    return sum(again) > len(text) / 3 and not _goes_level_by_level(text.split())


def loops(text: str) -> bool:
    """Whether most of the reply, or most of its end, is runs of words that come again and again.

    List numbers are left out. A level-by-level report repeats itself too, but stops at the last vertebra.
    """
    ending = text[-_LAST_CHARACTERS:]
    if _STUTTER.search(max(ending.split(), key=len, default="")):
        return True
    if _NO_SUCH_LEVEL.search(ending):
        text = _LEVEL.sub("level", text)
    if _ends_in_cycle(text) or _stops_while_repeating(text) or _harps(text):
        return True
    words = _NUMBER.sub("", text).split() or text.split()
    return _repeats(words) or any(_repeats(words[-length:]) for length in _LOOP_TAILS)


@cache
def _languages() -> tuple[frozenset[str], frozenset[str]]:
    data = wordlist("languages")
    return frozenset(phrases(data["english"])), frozenset(phrases(data["other_languages"]))


def is_foreign(text: str, vocabulary: Set[str]) -> bool:
    """It takes evidence of another language: a terse note has no English function words either."""
    not_latin = 0 if text.isascii() else len(_NOT_LATIN.findall(text))
    if not_latin and not_latin > 0.2 * len(_LETTER.findall(text)):
        return True
    english, foreign = _languages()
    # The opening words mostly settle it.
    if any(len(english.intersection(text.split(None, cut))) >= _SURELY_ENGLISH for cut in (60, -1)):
        return False
    words = _WORD.findall(text)
    known = sum(word in english or (len(word) > 3 and word in vocabulary) for word in words)
    if len(foreign.intersection(words)) > 1:
        return sum(word in foreign for word in words) > known + 1
    return len(words) >= _SURELY_PROSE and english.isdisjoint(words) and known < len(words) / 10
