"""Rescore a folder of submissions, trusting no submitted number, and build a static site."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("submissions", metavar="DIR", help="a folder of submission files")
    parser.add_argument(
        "--out", required=True, metavar="SITE", help="the site's folder; it can be a Hub Space"
    )
    parser.add_argument(
        "--artifacts", metavar="DIR", help="the released bundle; without it nothing is ranked"
    )


def main(args: argparse.Namespace) -> None:
    from ..api.leaderboard import leaderboard

    print(leaderboard(args.submissions, args.out, artifacts=args.artifacts).summary())
    print(f"Open {Path(args.out, 'index.html')}.")
