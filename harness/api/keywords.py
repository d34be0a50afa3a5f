"""The keywords that several public functions share, typed once."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, cast, get_args

from ..reading.options import ParserChoice
from ..records import JsonObject

if TYPE_CHECKING:
    from ..providers import Model

_Function = TypeVar("_Function", bound=Callable[..., Any])


class RunKeywords(TypedDict, total=False):
    temperature: float | None
    max_tokens: int | None
    base_url: str | None
    model_options: JsonObject
    concurrency: int | None
    max_cost: float | None
    prices: str | Path | None
    dry_run: bool
    batch: bool
    allow_remote_images: bool
    ray_workers: int | None


class _ParserKeywords(TypedDict, total=False):
    parser: ParserChoice
    vocabulary: str | Path | None


class StudyKeywords(_ParserKeywords, total=False):
    study: str | Path | JsonObject | None


class CompareKeywords(StudyKeywords, total=False):
    bootstrap_iterations: int
    seed: int


class PowerKeywords(StudyKeywords, total=False):
    outcome: str
    axis: str


class ReaderKeywords(_ParserKeywords, total=False):
    second_parser: ParserChoice | None
    judge: "Model | None"
    judge_base_url: str | None
    judge_max_cost: float | None
    judge_prices: str | Path | None
    judge_out: str | Path | None


class _VerdictKeywords(ReaderKeywords, total=False):
    labels: str | Path | None
    margin: float | None
    bootstrap_iterations: int
    seed: int


class ScoreKeywords(_VerdictKeywords, total=False):
    study: str | Path | JsonObject | None
    artifacts: str | Path | None
    scope: str | None
    allow_partial: bool


class AuditKeywords(RunKeywords, _VerdictKeywords, total=False):
    pass


def spelled_out(*options: type) -> Callable[[_Function], _Function]:
    """List a function's `**options: Unpack[...]` one by one in its signature, for `help` and Jupyter.

    Their types and defaults are those of the dataclasses `options`. The function gets only those that were
    given, so it can tell a default that was asked for from one that a study may replace.
    """

    def spell(function: _Function) -> _Function:
        signature = inspect.signature(function)
        *named, rest = signature.parameters.values()
        known = {name: it for kind in options for name, it in inspect.signature(kind).parameters.items()}
        shared = get_args(rest.annotation)[0].__annotations__
        named += [known[name].replace(kind=inspect.Parameter.KEYWORD_ONLY) for name in shared]
        spelled = signature.replace(parameters=named)

        @wraps(function)
        def checked(*arguments: object, **keywords: object) -> object:
            if unknown := sorted(keywords.keys() - spelled.parameters.keys()):
                raise TypeError(f"{function.__name__}() got an unexpected keyword argument {unknown[0]!r}")
            return function(*arguments, **keywords)

        checked.__signature__ = spelled  # type: ignore[attr-defined]
        return cast(_Function, checked)

    return spell
