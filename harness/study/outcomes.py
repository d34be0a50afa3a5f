"""A study's `outcomes`: what kind each is, and which values it can take."""

from pathlib import Path
from typing import get_args

from .entries import Entry
from .functions import located
from .records import Kind, OutcomeRule

MAX_OUTCOMES = 100
_KINDS: tuple[Kind, ...] = get_args(Kind)
_YES_OR_NO = ("terms", "judge", "ask")
_MAX_NAME = 60


def read_outcomes(entry: Entry, folder: Path) -> tuple[OutcomeRule, ...]:
    named = entry.mapping("opioid: {terms: [opioid, tramadol]}")
    if len(named) > MAX_OUTCOMES:
        entry.fault(f"there are {len(named):,}, over the limit of {MAX_OUTCOMES}", "Split the study")
    return tuple(rule for name, keys in named.items() if (rule := _rule(name, keys, folder)))


def _rule(name: str, entry: Entry, folder: Path) -> OutcomeRule | None:
    if len(name) > _MAX_NAME or not name.isprintable() or ":" in name:
        entry.fault("this cannot be a name", f"Use up to {_MAX_NAME} characters, and no colon")
    before = len(entry.problems)
    keys = entry.mapping("{terms: [opioid, tramadol]}", (*_KINDS, "scale", "range"))
    kinds = [kind for kind in _KINDS if kind in keys]
    if len(kinds) != 1:
        if kinds or len(entry.problems) == before:
            entry.fault(f"it has {' and '.join(kinds) or 'no kind'}", f"Give one of: {', '.join(_KINDS)}")
        return None
    kind = kinds[0]
    if "scale" in keys and "range" in keys:
        entry.fault("it has both a scale and a range", "Keep one")
    elif kind in _YES_OR_NO and (extra := keys.get("scale") or keys.get("range")):
        extra.fault(f"the value of {kind} is always from 0 to 1", "Remove it")
    if kind == "terms":
        return OutcomeRule(name, kind, terms=tuple(keys[kind].texts()))
    source = keys[kind].text() or ""
    return OutcomeRule(
        name,
        kind,
        _function(source, keys[kind], folder) if kind == "function" and source else source,
        scale=_scale(keys["scale"]) if "scale" in keys else (),
        range=_range(keys["range"]) if "range" in keys else None,
    )


def _function(source: str, entry: Entry, folder: Path) -> str:
    where, _, name = source.rpartition(":")
    if not where or not name.isidentifier():
        entry.fault(f"it is {source[:60]!r}", "Write FILE.py:FUNCTION, or MODULE:FUNCTION")
        return ""
    return located(source, folder)


def _scale(entry: Entry) -> tuple[str, ...]:
    steps = entry.texts()
    if len(steps) < 2 or len({step.casefold() for step in steps}) < len(steps):
        entry.fault("a scale is two or more different steps", "List them in order, as in [routine, urgent]")
    return tuple(steps)


def _range(entry: Entry) -> tuple[float, float] | None:
    ends = [item.number() for item in entry.value] if isinstance(entry.value, list) else []
    if None in ends:
        return None
    match ends:
        case [float(low), float(high)] if low < high:
            return low, high
    entry.fault("a range is two numbers", "Give the least and then the most, as in [0, 10]")
    return None
