"""Write one offline page: the verdict, its figures and tables, a case browser and a methods paragraph."""

import argparse

from ._score_options import add_score_arguments, score_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="what `score` takes or writes, and results of `probe` or `mitigate`",
    )
    parser.add_argument(
        "--output", default="report.html", metavar="FILE", help="an .html file (default: %(default)s)"
    )
    parser.add_argument(
        "--export", metavar="DIR", help="also write figures (SVG, PDF) and tables (CSV, LaTeX)"
    )
    parser.add_argument(
        "--images",
        choices=("unrestricted", "all", "none"),
        default="unrestricted",
        help="which radiographs to show; by default not VinDr's or BUU's, whose terms forbid passing them on",
    )
    add_score_arguments(parser)


def main(args: argparse.Namespace) -> None:
    from ..api.report import report

    page = report(args.inputs, args.output, export=args.export, images=args.images, **score_options(args))
    print(f"Wrote {page}. Open it in a browser; it needs no network.")
