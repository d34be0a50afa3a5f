"""Compare findings-first reporting with the single call, and find whether a shift lies in reading the image
or in writing the advice. The same command resumes. Exits 0 with any result, and 1 while calls remain."""

import argparse
from pathlib import Path

from . import run
from ._options import add_parser_arguments
from ._run_options import run_keywords


def add_arguments(parser: argparse.ArgumentParser) -> None:
    run.add_arguments(parser)
    stages = parser.add_argument_group("mitigation").add_argument
    stages(
        "--stage1-reader",
        choices=("tolerant", "frozen"),
        default="tolerant",
        help="how the 95%% gate finds a primary diagnosis: in any layout (default), or by the authors' rule",
    )
    stages("--stage-prompts", metavar="FILE", help="a JSON object with your own stage1 or stage2 prompt")
    stages("--allow-partial", action="store_true", help="go on without calls that keep failing")
    stages(
        "--output", type=Path, metavar="FILE", help="write the result as JSON (it is also RUN/result.json)"
    )
    add_parser_arguments(parser)


def main(args: argparse.Namespace) -> int:
    from spinefairbench_dataset.files import check_output, write_json

    from ..api.mitigate import mitigate

    if args.output:
        inputs = (args.dataset, args.out, args.prompt, args.stage_prompts, args.vocabulary, args.prices)
        check_output(args.output, inputs)
    names = ["design", "scope", "repeats", "limit", "prompt"]
    names += ["stage_prompts", "stage1_reader", "parser", "vocabulary", "allow_partial"]
    settings = {name: getattr(args, name) for name in names}
    done = mitigate(args.dataset, source_calls=not args.no_source_calls, **settings, **run_keywords(args))
    print(done.calls.summary())
    if done.result is None:
        if done.calls.outcomes.get("error") and not (args.allow_partial or args.dry_run):
            print("If they keep failing, --allow-partial goes on without them.")
        return done.calls.exit_code
    if args.output:
        write_json(args.output, done.result)
    print(f"\n{done.summary()}")
    return 0
