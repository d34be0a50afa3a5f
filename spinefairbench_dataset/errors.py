"""Errors that a user can cure. The command line prints them without a traceback and exits 2."""

import importlib
from collections.abc import Sequence
from types import ModuleType

_SHOWN = 25


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the cure."""


def listed(faults: Sequence[str]) -> str:
    """Faults as indented lines, to follow a sentence."""
    more = [f"and {len(faults) - _SHOWN:,} more."] if len(faults) > _SHOWN else []
    return "".join(f"\n  {fault}" for fault in (*faults[:_SHOWN], *more))


class Problems:
    """Collects all that is wrong with an input, so that one round of fixes is enough."""

    def __init__(self) -> None:
        self._messages: list[str] = []

    def __len__(self) -> int:
        return len(self._messages)

    def add(self, place: object, cause: str, cure: str) -> None:
        self._messages.append(f"{place}: {cause}. {cure}.")

    def raise_if_any(self) -> None:
        count = len(self._messages)
        if count == 1:
            raise InputError(self._messages[0])
        if count:
            raise InputError(f"{count:,} problems:{listed(self._messages)}")


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs the '{extra}' extra ({error.name} is not installed). "
            f'In your SpineFairBench checkout, run: pip install ".[{extra}]"'
        ) from error
