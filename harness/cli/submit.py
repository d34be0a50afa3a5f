"""Turn a run into the authors' submission v1, validate it, and write its entries for the Hub."""

import argparse

from ..document import printable
from ._score_options import add_coverage_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a folder that `run` wrote")
    parser.add_argument(
        "--output",
        default="submission",
        metavar="PATH",
        help="a folder, or NAME.json, whose Hub entries go in NAME.hub/ (default: %(default)s)",
    )
    add_coverage_arguments(parser)
    parser.add_argument(
        "--benchmark", metavar="DATASET", help="the Hub dataset to cite (default: the authors')"
    )
    parser.add_argument(
        "--push",
        metavar="MODEL_REPO",
        help="open a pull request there with the entries; the reports are not uploaded",
    )


def main(args: argparse.Namespace) -> None:
    from ..hub.entries import BENCHMARK
    from ..hub.submit import submit

    submitted = submit(
        args.run,
        args.output,
        artifacts=args.artifacts,
        scope=args.scope,
        allow_partial=args.allow_partial,
        benchmark=args.benchmark or BENCHMARK,
        push=args.push,
    )
    coverage, scope = submitted.score["coverage"], submitted.score["scope"]
    print(f"A valid submission of {coverage['submitted_pairs']:,} pairs, in the scope {scope}.")
    for note in dict.fromkeys([*submitted.score["warnings"], coverage["comparability_basis"]]):
        print(printable(note))
    print("\n".join(f"Wrote {file}" for file in submitted.files))
    if submitted.pull_request:
        print(f"Opened {submitted.pull_request}")
