"""The public API as plain data: each package's names with their parameters, and each command's flags."""

import argparse
import dataclasses
import importlib
import inspect
from unittest import mock

import pytest

PACKAGES = [f"spinefairbench_{name}" for name in ("dataset", "metric", "generator", "harness", "croissant")]
# For each of argparse's `nargs`, those that take all that it takes.
WIDER = {
    0: [0, "?"],
    None: [None, "?", "+", "*"],
    "?": ["?", "*"],
    "+": ["+", "*"],
    "*": ["*"],
    "A...": ["A..."],
}


def parameters(function):
    """By name: its position unless it is a keyword only, and its default unless it is required."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return {}
    described = {}
    for position, parameter in enumerate(found):
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            described["**" if parameter.kind == parameter.VAR_KEYWORD else "*"] = {}
            continue
        entry = described[parameter.name] = {}
        if parameter.kind != parameter.KEYWORD_ONLY:
            entry["position"] = position
        if parameter.default is not parameter.empty:
            entry["default"] = _plain(parameter.default)
    return described


def members(kind):
    """A class's public attributes and methods."""
    names = {*dir(kind), *(name for base in kind.__mro__ for name in inspect.get_annotations(base))}
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    return sorted(name for name in names - set(dir(Exception)) if not name.startswith("_"))


def describe(package, name):
    value = getattr(importlib.import_module(package), name)
    return {"parameters": parameters(value), "members": members(value) if inspect.isclass(value) else []}


def command_parser(cli, words):
    """The parser that answers `spinefairbench WORDS --help`."""
    with mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as printed:
        if cli(*words, "--help").code != 0:
            pytest.fail(f"`spinefairbench {' '.join(words)}` is gone")
    return printed.call_args.args[0]


def arguments(parser):
    """Flags by each of their spellings, and positional arguments by number."""
    described = {}
    positionals = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        entry = {"required": action.required, "nargs": action.nargs, "default": _plain(action.default)}
        entry["choices"] = sorted(action.choices) if action.choices else None
        for name in action.option_strings or [str(positionals.index(action))]:
            described[name] = entry
    return described


def _plain(value):
    return value if value is None or isinstance(value, bool | int | float | str) else "..."
