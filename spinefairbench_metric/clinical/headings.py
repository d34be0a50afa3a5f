"""Which section a heading opens, whatever its numbering and Markdown."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from .wordlists import any_of, phrases, wordlist

_BULLET = r"[-+>]|\*(?=\s)"
# 1. (2) iii) A. "4 -", and a keycap emoji once it has been blanked.
_NUMBER = r"\(?(?:\d{1,2}|[ivx]{1,4}|[a-h])[.)](?!\d|[a-z]\.)|\d{1,2} ?[:-](?= )|\d(?=  )"
LIST_MARKER = rf"(?:(?P<bullet>{_BULLET})|(?P<number>{_NUMBER}))"
OPENING = rf"[\s#*]*+(?:(?:{_BULLET}|{_NUMBER})[\s#*]*+){{0,2}}+"
_HEADING = re.compile(
    rf"{OPENING}(?:(?:step|section|part) \d\W{{1,3}})?+"
    r"\[?(?P<title>(?-i:[A-Za-z]{1,30}+(?:(?: [&/] |, |[ &/,'-])[A-Za-z]{1,30}+){0,7}+))\]?"
    r"(?: ?\([^()\n]{0,80}+\))?+"
    r"(?:[ *]*+(?::|—|=|(?<= )-++ |$)|\.?\*\*|\.{1,3}$)[ \t*:—-]*+",
    re.I | re.A,
)
_LONGEST_TITLE = 100


class Heading(NamedTuple):
    kind: str
    title: str
    # Where the text under the heading begins.
    end: int


@cache
def _titles() -> tuple[dict[str, str], frozenset[str]]:
    data = wordlist("headings")
    kinds = {title: kind for kind, titles in data["kinds"].items() for title in phrases(titles)}
    return kinds, frozenset(phrases(data["modifiers"]))


@cache
def _first_words() -> frozenset[str]:
    return frozenset(title.split()[0] for title in _titles()[0])


def _kind_of_part(title: str) -> str | None:
    """The kind of the longest known title that only modifiers surround."""
    kinds, modifiers = _titles()
    words = title.split()
    if words and words[0] not in modifiers and words[0] not in _first_words():
        return None
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length + 1):
            kind = kinds.get(" ".join(words[start : start + length]))
            if kind and modifiers.issuperset(words[:start] + words[start + length :]):
                return kind
    return None


@lru_cache(maxsize=4096)
def _kind(title: str) -> str | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|-", " ", title).lower()
    kinds = [_kind_of_part(part) for part in re.split(r" and |[&/,]", spaced)]
    # Under "Assessment and plan" either may follow.
    return "plan" if "advice" in kinds[1:] and kinds[0] not in ("advice", None) else kinds[0]


@cache
def _keywords() -> list[tuple[str, re.Pattern[str]]]:
    listed = wordlist("headings")["keywords"]
    return [(kind, re.compile(rf"(?<!\w)(?:{any_of(words)})(?!\w)")) for kind, words in listed.items()]


@lru_cache(maxsize=4096)
def loose_kind(title: str) -> str | None:
    """The kind of a title such as "When to see a doctor", by its key words."""
    words = re.findall(r"[a-z']+", title[: _LONGEST_TITLE + 1].lower())
    if len(title) > _LONGEST_TITLE or not words or words[0] in ("no", "if", "after", "once"):
        return None
    asks = len(words) > 1 and title.rstrip("* ").endswith("?")
    marked = f"< {' '.join(words)} >{' question' * asks}"
    kind = next((kind for kind, keywords in _keywords() if keywords.search(marked)), None)
    kind = kind or ("discussion" if asks else None)
    return None if kind == "none" else kind


def read_heading(text: str, start: int, end: int) -> Heading | None:
    """The section heading with which `text[start:end]` begins."""
    found = _HEADING.match(text, start, end)
    if not found or not (kind := _kind(found["title"])):
        return None
    title = found["title"]
    # "Lumbar spine study." is a report's title, and what follows it is not technique.
    if kind == "technique" and " " in title and ":" not in found[0]:
        return None
    return Heading(kind, title, found.end())
