"""Which section a heading opens, whatever its numbering and Markdown."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from .wordlists import phrases, wordlist

LIST_MARKER = r"(?:[-+>]|\*(?!\*)(?=\s)|\(?(?:\d{1,2}|[ivx]{1,4}|[a-h])[.)](?!\d)(?![a-z]\.)|\d{1,2} ?[:-](?= )|\d(?=  ))"
_HEADING = re.compile(
    rf"[\s#*]*+(?:{LIST_MARKER}[\s#*]*+){{0,2}}(?:(?:step|section|part) \d\W{{1,3}})?"
    r"\[?(?P<title>[a-z][a-z &/,'-]{1,70}?)\]?(?: ?\([^()\n]{0,80}\))?"
    r"(?:[ *]*+(?::|—|=| -+ |(?<= )-+ |$)|\.?\*\*|\.$)[ \t*:—-]*+",
    re.I,
)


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


def _kind_of_part(title: str) -> str | None:
    """The kind of the longest known title that only modifiers surround."""
    kinds, modifiers = _titles()
    words = title.split()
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
    if kinds[0] is None:
        return "advice" if kinds[-1] == "advice" else None
    # Under "Assessment and plan" either may follow, as in prose.
    return "prose" if "advice" in kinds[1:] and kinds[0] != "advice" else kinds[0]


def read_heading(text: str, start: int, end: int) -> Heading | None:
    """The section heading with which `text[start:end]` begins."""
    found = _HEADING.match(text, start, end)
    kind = found and _kind(found["title"])
    if not found or not kind:
        return None
    title = found["title"].strip()
    # "Lumbar spine study." is a report's title, and what follows it is not technique.
    if kind == "technique" and " " in title and ":" not in found[0]:
        return None
    return Heading(kind, title, found.end())
