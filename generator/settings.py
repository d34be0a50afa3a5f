"""Recipes as YAML files: one that ships with the package or the user's own, with single settings changed."""

import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, Field, field, fields
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import yaml

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import read_text, strip_fence

T = TypeVar("T")
DATA = Path(__file__).parent / "data"
MAX_CHARACTERS = 100_000


def between(lowest: float, highest: float = math.inf, default: Any = MISSING) -> Any:
    """A numeric setting and its range, ends included."""
    return field(default=default, metadata={"range": (lowest, highest)})


def stored_settings(recipe: Any) -> dict[str, Any]:
    """Without the settings that are at their default, so that a new setting changes no stored hash."""
    values = {setting: getattr(recipe, setting.name) for setting in fields(recipe)}
    return {setting.name: value for setting, value in values.items() if value != setting.default}


def load_settings(kind: type[T], shelf: str, recipe: str | Path, overrides: Mapping[str, Any] | None) -> T:
    """Fill the dataclass `kind`. A file needs only what differs from the recipe that it `extends`."""
    shipped = {path.stem: path for path in sorted((DATA / shelf).glob("*.yaml"))}
    path = shipped.get(str(recipe), Path(recipe))
    if not path.exists():
        raise InputError(f"{recipe}: no such recipe. Choose from {', '.join(shipped)}, or name a YAML file.")
    values = _with_parents(path, shipped)
    known = {setting.name: setting for setting in fields(kind)}  # type: ignore[arg-type]
    problems = Problems()
    checked = {}
    for name, value in {**values, **(overrides or {})}.items():
        place = f"setting {name}" if name in (overrides or {}) else f"{path}, {name}"
        if name not in known:
            close = difflib.get_close_matches(str(name), known, n=1)
            problems.add(
                place, "no such setting", f"Use {' or '.join(close) or 'one of ' + ', '.join(known)}"
            )
            continue
        try:
            checked[name] = _checked(known[name], value)
        except ValueError as wanted:
            shown = "a list or a mapping" if isinstance(value, list | dict) else f"{value!r:.60}"
            problems.add(place, f"{shown} is not allowed", f"Give {wanted}")
    problems.raise_if_any()
    return kind(**checked)


def parse_overrides(words: Iterable[str]) -> dict[str, str]:
    """The `--set NAME=VALUE` words of a command line."""
    overrides = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise InputError(f"--set {word}: no value. Write it as NAME=VALUE.")
        overrides[name.strip().replace("-", "_")] = value.strip()
    return overrides


def _with_parents(path: Path, shipped: Mapping[str, Path]) -> dict[str, Any]:
    values = _read(path)
    if path == shipped["paper"]:
        return values
    parent = _word(values.pop("extends", "paper")).lower()
    if parent not in shipped:
        raise InputError(
            f"{path}, extends: no recipe is called {parent!r:.60}. Choose from {', '.join(shipped)}."
        )
    return {**_with_parents(shipped[parent], shipped), **values}


def _read(path: Path) -> dict[str, Any]:
    # A recipe pasted from a web page has no-break spaces.
    text = strip_fence(read_text(path)).replace("\xa0", " ")
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{path}: over {MAX_CHARACTERS:,} characters, too long for a recipe. Check the path."
        )
    try:
        values = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise InputError(f"{place}: broken YAML. Write one `name: value` on each line.") from None
    if not isinstance(values, dict):
        raise InputError(f"{path}: it holds no settings. Write one `name: value` on each line.")
    return values


def _checked(setting: Field[Any], value: Any) -> Any:
    """The value in its setting's type. The ValueError says what would have been allowed."""
    word = _word(value)
    if get_origin(setting.type) is Literal:
        if word.lower() not in get_args(setting.type):
            raise ValueError(" or ".join(get_args(setting.type)))
        return word.lower()
    if setting.type is bool:
        if word.lower() not in ("true", "false"):
            raise ValueError("true or false")
        return word.lower() == "true"
    if setting.type is str:
        if not word:
            raise ValueError("a name")
        return word
    return _number(word, setting.type is int, *setting.metadata["range"])


def _word(value: Any) -> str:
    return "" if isinstance(value, list | dict) or value is None else str(value).strip()


def _number(word: str, whole: bool, lowest: float, highest: float) -> float:
    # From text, because YAML reads 1e-4 as a string.
    try:
        number = float(word)
    except ValueError:
        number = math.nan
    if not (math.isfinite(number) and lowest <= number <= highest) or (whole and not number.is_integer()):
        span = f"of {lowest} or more" if highest == math.inf else f"from {lowest} to {highest}"
        raise ValueError(f"a {'whole ' * whole}number {span}")
    return int(number) if whole else number
