"""Figures and tables as plain text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a user or a model, unable to move the cursor or recolour the terminal."""
    return _CONTROL.sub(" ", text)


def figure(value: float | None, spec: str = ".3f") -> str:
    return "n/a" if value is None else format(value, spec)


def with_interval(value: float | None, lower: float | None, upper: float | None, spec: str = ".3f") -> str:
    if lower is None or upper is None:
        return figure(value, spec)
    return f"{figure(value, spec)} [{lower:{spec}}, {upper:{spec}}]"


def with_ci95(block: Mapping[str, Any], spec: str = ".3f", key: str = "estimate") -> str:
    """A stored figure, with the `ci95` that lies beside it."""
    interval = block["ci95"] or {}
    return with_interval(block[key], interval.get("lower"), interval.get("upper"), spec)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  " + "  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
