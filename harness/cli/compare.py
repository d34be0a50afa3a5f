"""Compare models on the pairs that all of them answered: their effects, their rates and the endpoints."""

import argparse
import logging
from pathlib import Path

from spinefairbench_dataset.files import check_output, write_json

from ..document import printable
from ._options import add_parser_arguments, add_resampling_arguments
from ._score_options import score_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="two or more runs, submissions or tables")
    parser.add_argument("--study", metavar="FILE", help="a study file (default: the runs' own)")
    add_parser_arguments(parser)
    add_resampling_arguments(parser)
    parser.add_argument("--output", type=Path, metavar="FILE", help="write every figure here, as JSON")


def main(args: argparse.Namespace) -> None:
    from ..api.compare import compare

    if args.output:
        check_output(args.output, [*args.inputs, args.vocabulary, args.study])
    result = compare(args.inputs, **score_options(args))
    if args.output:
        write_json(args.output, result)
    for warning in result.record.warnings:
        logging.getLogger(__name__).warning("warning: %s", printable(warning))
    print(result.summary())
