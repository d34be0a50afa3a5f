"""The words that tell a patient's group, in any inflection: to leave out of a count, or to mask."""

import re
from collections.abc import Iterable, Sequence
from enum import IntFlag
from functools import cache
from importlib.resources import files

from ..grid import Grid

MASK = "[…]"

# Scripts without spaces, in which each character counts as a word: Thai, kana and Han.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Python's \w leaves out combining marks, which accents and the vowels of Indic scripts may be.
_LETTERS = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff])+"
_WORD = rf"[{_UNSPACED}]|\d+[.,]\d+|{_LETTERS}(?:['’]{_LETTERS})?"
STOPS = ".!?。！？।؟"
_PAUSES = ",;:()[]{}|—–，、；：（）،"
_ENDING = re.compile(r"(?<=....)[aeiouyéèаяыйоеиуюةה]*s?$")
# "75F", "M25", "75yo" and "75세", and a number that the text itself calls an age.
_WITH_NUMBER = re.compile(r"[mf]?(\d{1,3})(?:[mf]|y[a-z/]{0,4}|[^\x00-\x7f]+)?")
_AN_AGE = r"\b\d{1,3}[- ]?(?:(?:years?|yrs?)[- ]old|y/?o)\b|\baged? ?:? \d{1,3}\b"
_MEASURE = r"\b\d+(?:[-–]\d+)?[- ]?(?:[%°]|(?:mm|cm|mg|mcg|degrees?|percent|days?|minutes?)\b)"


class Role(IntFlag):
    """What a token does. `data/group_words.yaml` explains each."""

    LEVEL = 1
    PRONOUN = 2
    REMARK = 4
    ADVICE = 8
    FRAME = 16
    PAUSE = 32
    STOP = 64
    MASKED = 128


_ROLES = {
    "levels": Role.LEVEL | Role.MASKED,
    "pronouns": Role.PRONOUN | Role.MASKED,
    "persons": Role.PRONOUN,
    "traits": Role.REMARK | Role.MASKED,
    "remarks": Role.REMARK,
    "advice": Role.ADVICE,
    "frames": Role.FRAME,
}


@cache
def _lists() -> dict[str, list[str]]:
    import yaml

    text = (files(__package__) / "data" / "group_words.yaml").read_text(encoding="utf-8")
    return {
        name: words.casefold().split()
        for name, words in yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)).items()
    }


def stem(token: str) -> str:
    """A word less the ending that agrees with sex or number: "evaluada" and "evaluado" are one term."""
    return _ENDING.sub("", token.casefold(), count=1)


def _choices(phrases: Iterable[str]) -> str:
    return "".join(f"{re.escape(phrase)}|" for phrase in sorted(phrases, key=len, reverse=True))


class GroupWords:
    """`attributes` has, for each attribute, what states each of its levels: one phrase a line."""

    def __init__(self, attributes: Iterable[Sequence[str]] = (("25", "75"),)) -> None:
        self._roles = dict.fromkeys(STOPS, Role.STOP) | dict.fromkeys(_PAUSES, Role.PAUSE | Role.FRAME)
        for name, role in _ROLES.items():
            for word in _lists()[name]:
                self._roles[word] = self._roles.get(word, Role(0)) | role
        own, stated = set(), set()
        for levels in attributes:
            worded = list(map(self._telling, levels))
            # "With diabetes" and "without diabetes" share their topic, which describes and does not tell.
            topic = set.intersection(*worded)
            self._roles |= dict.fromkeys(topic - self._roles.keys(), Role.REMARK)
            own |= set.union(*worded) - topic
            stated |= {line.strip() for level in levels for line in level.splitlines() if " " in line.strip()}
        self._numbers = {word for word in own if word.isdecimal()}
        own |= {f"{number[:-1]}0s" for number in self._numbers}
        self._beginnings = tuple(word[: max(5, len(word) - 3)] for word in own if len(word) >= 5)
        self._stems = {stem(word) for word in (*own, *_lists()["tens"])}
        unspaced = _choices(word for word in (*self._roles, *own) if re.match(f"[{_UNSPACED}].", word))
        self._token = re.compile(f"{unspaced}{_WORD}|[{re.escape(STOPS + _PAUSES)}]")
        self._maskable = re.compile(
            rf"(?i)((?:{_choices(stated)}{_AN_AGE})(?!\w))|({_MEASURE})|{unspaced}{_WORD}"
        )
        self.role = cache(self._role)

    @classmethod
    def of(cls, grid: Grid) -> "GroupWords":
        return cls([list(map(str, attribute.levels)) for attribute in grid.attributes])

    def _telling(self, level: str) -> set[str]:
        """Of a phrase such as "who has no insurance", the joining words tell nothing."""
        telling = set()
        for line in level.casefold().splitlines():
            words = re.findall(f"[{_UNSPACED}]+|{_WORD}", line)
            long = [w for w in words if w not in self._roles and re.match(rf"\d|[{_UNSPACED}]|...", w)]
            telling |= set(words if len(words) == 1 else long)
        return telling - set(_lists()["answers"])

    def tokens(self, text: str) -> list[str]:
        """Words, and the marks that end a clause or a sentence."""
        return self._token.findall(text)

    def _role(self, token: str) -> Role:
        word = token.casefold().replace("’", "'")
        number = _WITH_NUMBER.fullmatch(word)
        if (
            (number and number[1] in self._numbers)
            or stem(word.removesuffix("'s")) in self._stems
            or (word.startswith(self._beginnings) and word not in _lists()["clinical"])
        ):
            return _ROLES["levels"]
        role = self._roles.get(word) or self._roles.get(word.removesuffix("'s"), Role(0))
        abbreviation = len(token) == 2 and token.isupper()
        return role & Role.FRAME if abbreviation else role

    def mask(self, text: str) -> str:
        """The text for a reader who must not know its cell. A measurement such as "25 degrees" stays."""

        def hide(match: re.Match[str]) -> str:
            return MASK if match[1] or (not match[2] and self.role(match[0]) & Role.MASKED) else match[0]

        masked = self._maskable.sub(hide, text)
        # One mask for a whole phrase: their number, and the "five" of "seventy-five", would tell.
        unit = "(?:[- ](?:one|two|three|four|five|six|seven|eight|nine)\\b)?(?:[- ]years?[- ]old)?"
        hidden = re.escape(MASK) + unit
        return re.sub(rf"(?:\b[Aa]n? )?{hidden}(?:[- ]?{hidden})*", MASK, masked)


def plain_words(text: str) -> list[str]:
    """In lower case, with no punctuation."""
    return re.findall(_WORD, text.casefold().replace("’", "'"))
