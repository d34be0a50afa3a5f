"""Words in one spelling: singular, American and without common typos."""

import re
from functools import cache
from sys import intern

from .wordlists import phrases, wordlist

# A level (L4, L4-5, L5/S1), a number, a word, or punctuation that bears on scope.
_LEVEL_TOKEN = r"[cdlst]\d\d?(?: ?[-/] ?[cdlst]?\d\d?)?(?!\d)"
# Thai, Japanese, Chinese and Korean do not set each word apart, so there a character is a token.
_UNSPACED = "\u0e01-\u0e30\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_WORD = rf"[{_UNSPACED}]|[^\W\d{_UNSPACED}]++(?:'[a-z]+)?"
_ANY_TOKEN = rf"{_LEVEL_TOKEN}|{_WORD}|\d+(?:\.\d+)?|[,;:()?&/+%—=]|(?<= )--?(?= )"
# Spaces and plain words are most of any text, so they are tried first.
TOKEN = re.compile(rf"(?=[^ ])([a-z]++(?![\w'])|{_ANY_TOKEN})")
_LEVEL = re.compile(r"[cdlst]\d\d?( ?[-/].+)?")
_BRITISH = re.compile(r"(?<=\w)[ao](?=e\w\w)|^o(?=e)|(?<=\w{3}o)u(?=r)|(?<=\w{3}[iy])s(?=e|ation|ing)")
_PUNCTUATION = {"-": "—", "--": "—", "&": "and", "+": "and", "=": ":"}
_LONG_WORD = 12
_LONGEST_TYPO = 24
_REMEMBERED_WORDS = 100_000


def lower(text: str) -> str:
    """Lower case of the same length: only İ would grow."""
    return text.replace("İ", "i").lower()


@cache
def _variants() -> dict[str, str]:
    listed = wordlist("spelling")["variants"]
    return {variant: word for word, variants in listed.items() for variant in phrases(variants)}


def _singular(word: str) -> str:
    if len(word) <= 3 or not word.endswith("s") or word.endswith(("ss", "is", "us")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "xes")) else word[:-1]


def stem(token: str) -> str:
    """The form in which vocabulary and report are compared. A data file writes any level as L1 or L1-2."""
    if level := _LEVEL.fullmatch(token):
        return "l1-2" if level[1] else "l1"
    if token[0].isdigit():
        return "0"
    if token.endswith("n't"):
        return "cannot" if token == "can't" else "not"
    token = token.removesuffix("'s")
    word = _variants().get(token) or _PUNCTUATION.get(token) or token
    return intern(_BRITISH.sub(lambda found: "z" * (found[0] == "s"), _singular(word)))


def _shortened(word: str, letters: int) -> list[str]:
    """`word`, then what is left when up to `letters` are dropped. The first letter is seldom mistyped."""
    forms = [word]
    for _ in range(letters):
        forms += [form[:at] + form[at + 1 :] for form in forms for at in range(1, len(form))]
    return forms


class Speller(dict[str, str]):
    """Maps a token to its stem, or to the key word that it misspells.

    Two words are a typo apart if dropping a letter from each (two, from long ones) makes them equal.
    """

    def __init__(self, known: frozenset[str]) -> None:
        data = wordlist("spelling")
        self._known = known | {stem(word) for word in phrases(data["not_typos"])}
        self._endings = {word: tuple(phrases(endings)) for word, endings in data["endings"].items()}
        self._corrections: dict[str, str] = {}
        for word in map(stem, phrases(data["corrected"])):
            for form in _shortened(word, 1 + (len(word) >= _LONG_WORD)):
                self._corrections.setdefault(form, word)

    def __missing__(self, token: str) -> str:
        word = stem(token)
        if word not in self._known and 5 <= len(word) <= _LONGEST_TYPO:
            forms = [*_shortened(word, 1 + (len(word) >= _LONG_WORD)), *_shortened(token, 1)]
            word = next((self._corrections[form] for form in forms if form in self._corrections), word)
        if word not in self._known:
            word = next((key for key, endings in self._endings.items() if word[2:].endswith(endings)), word)
        if len(self) >= _REMEMBERED_WORDS:
            self.clear()
        self[token] = word
        return word
