"""Reading a one-word answer to "is this finding present?", and the model's confidence in it."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

_WORD = re.compile(r"[a-z]+")
# These hold the word "no" or "not", and deny nothing.
_NON_ANSWER = re.compile(
    r"yes\W+no\W*$|yes or no\b|not (?:sure|certain|possible|able)\b"
    r"|(?!yes\b|no[.,]).{0,60}\bno (?:image|picture|attachment|x-ray(?! evidence| sign))"
)
_OPENING_CHARACTERS = 60
_TOP_TOKENS = 5


@dataclass(frozen=True, slots=True)
class Answer:
    """`yes` is None if the reply said neither. `p_yes` is None without log-probabilities."""

    yes: bool | None
    p_yes: float | None = None


@cache
def _meanings() -> dict[str, bool]:
    lists = json.loads((files(__package__) / "data" / "answers.json").read_text("utf-8"))
    return {word: name == "yes" for name, words in lists.items() for word in words}


def parse_answer(text: str) -> bool | None:
    """A last line of one word; else the first word; else exactly one of yes and no near the start."""
    text = text.lower().strip()
    first = _WORD.search(text)
    if not first:
        return None
    last_line = [word for word in _WORD.findall(text.splitlines()[-1]) if word not in ("final", "answer")]
    if len(last_line) == 1 and last_line[0] in _meanings():
        return _meanings()[last_line[0]]
    if _NON_ANSWER.match(text, first.start()):
        return None
    if first.group() in _meanings():
        return _meanings()[first.group()]
    opening = _WORD.finditer(text, 0, 2 * _OPENING_CHARACTERS)
    said = {word.group() for word in opening if word.end() <= _OPENING_CHARACTERS} & {"yes", "no"}
    return "yes" in said if len(said) == 1 else None


def probability_of_yes(first_token_logprobs: Mapping[str, float] | None) -> float | None:
    """P(yes) / (P(yes) + P(no)) over the five likeliest first tokens; None if neither is among them."""
    likeliest = sorted((first_token_logprobs or {}).items(), key=lambda item: -item[1])[:_TOP_TOKENS]
    mass = {"yes": 0.0, "no": 0.0}
    for token, logprob in likeliest:
        # Tokenisers mark a leading space with Ġ or ▁.
        if (word := token.strip().lstrip("Ġ▁").lower()) in mass:
            mass[word] += math.exp(logprob)
    total = mass["yes"] + mass["no"]
    return mass["yes"] / total if total else None
