"""Measure the parser on your own model's reports.

First --draw a sample as a sheet that hides each report's cell and parse. Mark what each report says. Then
give the --filled sheet, to get the parser's precision and recall per category.
"""

import argparse
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import check_output, write_json

from ._options import add_parser_arguments, positive_int, seed

_HOW_TO_FILL = """Drew {count} replies into {sheet}. In each row, put x under:
  read                once you have read it
  label:...           each finding that is reported, even as uncertain, but not if it is denied
  recommendation:...  each step that is advised, even on a condition, but not if it is advised against
  no_report           alone, if the reply only refuses, loops, echoes the prompt or is not in English
Then run the same command with --filled in place of --draw."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a run folder, a submission or a table of pairs")
    step = parser.add_mutually_exclusive_group(required=True)
    step.add_argument("--draw", type=Path, metavar="CSV", help="write a new sheet to fill in")
    step.add_argument("--filled", type=Path, metavar="SHEET", help="score the sheet that you filled in")
    parser.add_argument(
        "--size", type=positive_int, default=100, metavar="N", help="replies to draw (default: %(default)s)"
    )
    parser.add_argument("--seed", type=seed, default=42, help="of the draw (default: %(default)s)")
    add_parser_arguments(parser)
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help="with --filled: write the figures and each disagreement as JSON",
    )


def main(args: argparse.Namespace) -> None:
    from ..analysis.parser_check import check_parser, draw_sheet, summary

    reader = {"parser": args.parser, "vocabulary": args.vocabulary}
    if args.draw:
        if args.output:
            raise InputError("--output goes with --filled. The sheet is written where --draw says.")
        count = draw_sheet(args.input, args.draw, size=args.size, seed=args.seed, **reader)
        print(_HOW_TO_FILL.format(count=count, sheet=args.draw))
        return
    if args.output:
        check_output(args.output, [args.input, args.filled, args.vocabulary])
    check = check_parser(args.input, args.filled, **reader)
    if args.output:
        write_json(args.output, check)
    print(summary(check))
