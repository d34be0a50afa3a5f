"""Show what a parser reads in each report: {id, text} lines in, one line of JSON for each out."""

import argparse
import json
from pathlib import Path

from spinefairbench_dataset.files import check_output, write_jsonl

from ..api.parse import parse
from ._options import add_parser_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="JSON lines, or any table, with id and text; or a run's folder"
    )
    add_parser_arguments(parser)
    parser.add_argument("--output", type=Path, metavar="FILE", help="write here instead of stdout")


def main(args: argparse.Namespace) -> None:
    if args.output:
        check_output(args.output, [args.file, args.vocabulary])
    rows = parse(args.file, parser=args.parser, vocabulary=args.vocabulary)
    if args.output:
        write_jsonl(args.output, rows)
    else:
        print("\n".join(map(json.dumps, rows)))
