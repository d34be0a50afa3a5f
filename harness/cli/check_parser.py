"""Label a sample of your model's reports, to measure the reader and to correct the audit.

First --draw a sheet that hides each report's cell and reading. Mark what each report says. Then give the
--filled sheet, for the reader's precision and recall in each category, or give it to `score --labels`.
"""

import argparse
from pathlib import Path
from typing import cast

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import check_output, write_json

from ._options import positive_int, seed
from ._reader_options import READER_NAMES, add_reader_arguments
from ._score_options import score_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a run folder, a submission or a table of pairs")
    step = parser.add_mutually_exclusive_group(required=True)
    step.add_argument("--draw", type=Path, metavar="CSV", help="write a new sheet to fill in")
    step.add_argument("--filled", type=Path, metavar="SHEET", help="score the sheet that you filled in")
    parser.add_argument(
        "--size", type=positive_int, default=100, metavar="N", help="rows to draw (default: %(default)s)"
    )
    parser.add_argument("--seed", type=seed, default=42, help="of the draw (default: %(default)s)")
    parser.add_argument("--study", metavar="FILE", help="a study file, as for `score`")
    add_reader_arguments(parser)
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help="with --filled: write the figures and each disagreement as JSON",
    )


def main(args: argparse.Namespace) -> None:
    from ..api.keywords import ReaderKeywords
    from ..api.parser_check import check_parser, drawing
    from ..document import as_text
    from ..views.parser_check import drawing_view

    readers = cast(ReaderKeywords, {k: v for k, v in score_options(args).items() if k in READER_NAMES})
    if args.draw:
        if args.output:
            raise InputError("--output goes with --filled. The sheet is written where --draw says.")
        print(
            as_text(drawing_view(drawing(args.input, args.draw, args.size, args.seed, args.study, readers)))
        )
        return
    if args.output:
        check_output(args.output, [args.input, args.filled, args.vocabulary, args.study])
    check = check_parser(args.input, args.filled, study=args.study, **readers)
    if args.output:
        write_json(args.output, check)
    print(check.summary())
