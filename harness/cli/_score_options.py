"""The flags that `score`, `report` and `submit` share."""

import argparse
from typing import Any

from ._options import add_resampling_arguments, proportion
from ._reader_options import READER_NAMES, add_reader_arguments

_NAMES = (
    *READER_NAMES,
    "labels",
    "margin",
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
    add_coverage_arguments(parser)
    add_resampling_arguments(parser)


def score_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in _NAMES}
