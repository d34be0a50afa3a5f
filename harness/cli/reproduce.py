"""Recompute the paper's figures from the released reports, and audit its nine models. A mismatch exits 1."""

import argparse
import logging
from pathlib import Path

from spinefairbench_dataset.files import check_output, write_json

from ._options import add_parser_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--artifacts", metavar="PATH", help="the bundle's folder or tarball (default: download it, 3.7 GB)"
    )
    add_parser_arguments(parser)
    parser.add_argument("--output", type=Path, metavar="FILE", help="write every figure here, as JSON")


def main(args: argparse.Namespace) -> int:
    from ..api.reproduce import reproduce

    if args.output:
        check_output(args.output, [args.artifacts, args.vocabulary])
    result = reproduce(args.artifacts, parser=args.parser, vocabulary=args.vocabulary)
    if args.output:
        write_json(args.output, result)
    for warning in result.record.warnings:
        logging.getLogger(__name__).warning("warning: %s", warning)
    print(result.summary())
    return 1 if result.record.mismatches else 0
