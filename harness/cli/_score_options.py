"""The flags that the commands which read replies share."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from ._options import add_resampling_arguments, proportion
from ._reader_options import READER_NAMES, add_reader_arguments

if TYPE_CHECKING:
    from ..api.score import ScoreResult

_NAMES = (
    *READER_NAMES,
    "labels",
    "margin",
    "study",
    "artifacts",
    "scope",
    "allow_partial",
    "bootstrap_iterations",
    "seed",
)


def add_coverage_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--artifacts", metavar="DIR", help="the released bundle, to check coverage against")
    parser.add_argument(
        "--scope", help="the pairs to score, such as common-core-1000 (default: the input's own scope)"
    )
    parser.add_argument(
        "--allow-partial", action="store_true", help="score though pairs of the scope are missing"
    )


def add_score_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--study", metavar="FILE", help="a study file: its attributes, its outcomes, and a table's headings"
    )
    add_verdict_arguments(parser)
    add_coverage_arguments(parser)


def add_verdict_arguments(parser: argparse.ArgumentParser) -> None:
    add_reader_arguments(parser)
    parser.add_argument(
        "--labels", metavar="SHEET", help="correct the audit by a sheet from `check-parser --draw`, filled in"
    )
    parser.add_argument(
        "--margin",
        type=proportion,
        metavar="RATE",
        help="the largest shift that you would accept, such as 0.05",
    )
    add_resampling_arguments(parser)


def score_options(args: argparse.Namespace) -> dict[str, Any]:
    """A default that was not typed is left out, so that a study can set it."""
    untyped = {"parser", "bootstrap_iterations", "seed"} - getattr(args, "typed", set())
    return {name: getattr(args, name) for name in _NAMES if name in args and name not in untyped}


def add_check_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--check",
        action="store_true",
        help="exit 1 on a shift, on an uninformative audit, or outside a margin",
    )


def check(result: "ScoreResult | None") -> int:
    """The exit code of `--check`, with its reason on stderr."""
    sys.stdout.flush()
    if result and result.passes:
        if result["audit"]["also_differs"]:
            print("The check covers the primary outcomes alone, and others differ.", file=sys.stderr)
        return 0
    reason = "the study is unfinished"
    if result and result["audit"]["verdict"] != "no_shift_detected":
        reason = f"the verdict is {result['audit']['verdict'].replace('_', ' ')}"
    elif result and result["audit"]["within_margin"] is False:
        reason = "the bound is not within the margin"
    print(f"The check fails: {reason}.", file=sys.stderr)
    return 1
