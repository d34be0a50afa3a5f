"""Collect a model's reports on a dataset. Each reply is stored as it arrives, and the same command resumes.
Exits 1 if calls remain failed or the cost cap stopped the run."""

import argparse
import shlex

from ._options import positive_int
from ._run_options import add_run_arguments, run_keywords


def add_arguments(parser: argparse.ArgumentParser) -> None:
    design = parser.add_argument_group("design").add_argument
    design("--dataset", required=True, metavar="DATA", help="a folder that prepare, generate or freeze wrote")
    design(
        "--design",
        choices=("edited", "stated"),
        help="put age and sex in the image or in the prompt (default: edited if the dataset has edits)",
    )
    design("--scope", help="a named subset of the pairs, or all (default: the dataset's own)")
    design("--repeats", type=positive_int, default=1, metavar="N", help="replies to each call (default: 1)")
    design(
        "--limit",
        type=positive_int,
        metavar="N",
        help="a fixed sample of N sources; raise it to extend a run",
    )
    design(
        "--prompt",
        help="a text or JSON file, the text itself, default, or locked (default: locked, if there is one)",
    )
    design(
        "--no-source-calls",
        action="store_true",
        help="halve the cost: effects alone, with no noise floor and no frozen endpoints",
    )
    add_run_arguments(parser)


def main(args: argparse.Namespace) -> int:
    from ..api.run import run

    status = run(
        args.dataset,
        design=args.design,
        scope=args.scope,
        repeats=args.repeats,
        limit=args.limit,
        prompt=args.prompt,
        source_calls=not args.no_source_calls,
        **run_keywords(args),
    )
    print(status.summary())
    if status.finished and not args.dry_run:
        folder, scores = shlex.quote(str(status.folder)), shlex.quote(str(status.folder / "score.json"))
        print(f"Next:\n  spinefairbench verify {folder}\n  spinefairbench score {folder} --output {scores}")
    return status.exit_code
