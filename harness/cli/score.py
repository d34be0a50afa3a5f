"""Say whether a model's reports shift with age or sex, and compute the paper's frozen endpoints."""

import argparse
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import check_output, write_json

from ..api.score import score
from ._score_options import add_check_argument, add_score_arguments, check, score_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        nargs="?",
        metavar="INPUT",
        help="a run folder, a submission, a table of pairs, or with --study a table of replies",
    )
    parser.add_argument("--submission", metavar="FILE", help="the authors' name for INPUT")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the score file here")
    parser.add_argument(
        "--frozen-only",
        action="store_true",
        help="the authors' score v1 alone: no audit, no secondary endpoints",
    )
    add_check_argument(parser)
    add_score_arguments(parser)


def main(args: argparse.Namespace) -> int:
    if args.check and args.frozen_only:
        raise InputError("--check needs the audit. Leave it out, or --frozen-only.")
    if bool(args.input) == bool(args.submission):
        raise InputError("Name one input: `spinefairbench score INPUT`, or `--submission FILE`.")
    path = Path(args.input or args.submission)
    if args.output:
        check_output(args.output, [path, args.study, args.vocabulary, args.artifacts, args.labels])
    document = score(path, frozen_only=args.frozen_only, **score_options(args))
    if args.output:
        write_json(args.output, document)
    print(document.summary())
    return check(document) if args.check else 0
