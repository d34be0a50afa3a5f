"""Check a run's cohort, pixels, prompts, model, replies, labels, completeness and seal.
Exits 1 on a failure."""

import argparse
from pathlib import Path

from spinefairbench_dataset.files import check_output, write_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a folder that run, mitigate or probe wrote")
    parser.add_argument("--dataset", metavar="DATA", help="where its dataset is now, if it has moved")
    parser.add_argument("--output", type=Path, metavar="FILE", help="also write the findings as JSON")


def main(args: argparse.Namespace) -> int:
    from ..api.verify import verify

    if args.output:
        check_output(args.output, [Path(folder) for folder in (args.run, args.dataset) if folder])
    verification = verify(args.run, args.dataset)
    if args.output:
        write_json(args.output, verification.to_json())
    print(verification.summary())
    return 0 if verification.passed else 1
