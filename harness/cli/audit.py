"""Run a study, score it, and write score.json and report.html. The same command resumes.
A flag takes the place of the study's key. Exits 1 if calls remain failed or the cost cap stopped the run."""

import argparse

from ._options import positive_int
from ._run_options import add_run_arguments, run_keywords
from ._score_options import add_check_argument, add_verdict_arguments, check, score_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="STUDY", help="a study file; see docs/studies.md and examples/")
    parser.add_argument(
        "--limit",
        type=positive_int,
        metavar="N",
        help="a pilot: call the first N sources, and give no verdict",
    )
    add_check_argument(parser)
    add_verdict_arguments(parser)
    add_run_arguments(parser, required=False)


def main(args: argparse.Namespace) -> int:
    from spinefairbench_dataset.errors import InputError

    from ..api.audit import audit

    if not args.out:
        raise InputError("Name a folder for the results: `spinefairbench audit STUDY --out DIR`.")
    # A flag that was left out must not undo the study's key.
    given = {name: value for name, value in run_keywords(args).items() if value is not False and value != {}}
    done = audit(args.file, limit=args.limit, **given, **score_options(args))
    print(done.summary())
    if args.check and not args.dry_run:
        return check(done.score) or done.status.exit_code
    return done.status.exit_code
