"""The parser's data files, and the pattern notation that they share."""

import re
from functools import cache
from importlib import resources
from itertools import product
from math import prod
from typing import Any

MAX_PHRASES_PER_PATTERN = 10_000
_GROUP = re.compile(r"(\([^][()]*\)|\[[^][()]*\])")


@cache
def wordlist(name: str) -> dict[str, Any]:
    """`data/<name>.yaml`. Every value stays a string, since YAML would read the cue `no` as false."""
    import yaml

    text = (resources.files(__package__) / "data" / f"{name}.yaml").read_text(encoding="utf-8")
    return dict(yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))


def expand(pattern: str) -> list[str]:
    """Every phrase of a pattern, in which `(a|b)` is a choice and `[a|b]` an optional one."""
    choices = []
    for index, part in enumerate(_GROUP.split(pattern)):
        if index % 2:
            choices.append(part[1:-1].split("|") + [""] * part.startswith("["))
        elif re.search(r"[][()|]", part):
            raise ValueError("has a bracket that is nested or not closed, or a | outside brackets")
        else:
            choices.append([part])
    if prod(map(len, choices)) > MAX_PHRASES_PER_PATTERN:
        raise ValueError(f"stands for over {MAX_PHRASES_PER_PATTERN:,} phrases")
    return [" ".join("".join(parts).split()) for parts in product(*choices)]


def phrases(patterns: str) -> list[str]:
    """The phrases of a data file's entry: patterns between commas."""
    return [phrase for pattern in patterns.split(",") for phrase in expand(pattern) if phrase]


def any_of(patterns: str) -> str:
    """A regular expression for a data file's entry, longest phrase first."""
    return "|".join(map(re.escape, sorted(phrases(patterns), key=len, reverse=True)))
