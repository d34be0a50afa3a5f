"""Find the sources and calls needed to detect a shift, or the smallest shift that a budget can detect."""

import argparse
from pathlib import Path

from spinefairbench_dataset.files import check_output, write_json

from ._options import add_parser_arguments, non_negative, positive_int, proportion
from ._score_options import score_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    model = parser.add_argument_group("how the model behaves: a pilot, or stated rates")
    model.add_argument("pilot", nargs="?", metavar="PILOT", help="a run, submission or table of pairs")
    model.add_argument("--rate", type=proportion, help="how often the outcome is given, such as 0.25")
    model.add_argument(
        "--disagreement",
        type=proportion,
        metavar="RATE",
        help="how often two replies for one source differ on it (default: the most that --rate allows)",
    )

    question = parser.add_argument_group("the question: a shift, a size, or both for the power")
    question.add_argument("--shift", type=proportion, help="the shift to detect (5 points is 0.05)")
    question.add_argument("--sources", type=positive_int, metavar="N", help="the sources that you have")
    question.add_argument("--calls", type=positive_int, metavar="N", help="the calls that you can make")
    question.add_argument("--budget", type=non_negative, metavar="USD", help="what you can spend")

    parser.add_argument(
        "--study", metavar="FILE", help="plan for its attributes, outcomes, repeats, size and looks"
    )
    parser.add_argument("--outcome", help="a primary one (default: surgery, or else the first)")
    parser.add_argument("--axis", help="of the shift (default: age, or else the first attribute)")
    parser.add_argument("--level", help="to compare with the reference (default: the last)")
    parser.add_argument("--power", type=proportion, default=0.8, help="chance of detection (default: 0.8)")
    parser.add_argument("--no-source-calls", action="store_true", help="plan for the effects alone")
    parser.add_argument("--cost-per-call", type=non_negative, metavar="USD", help="default: the pilot's")
    add_parser_arguments(parser)
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the plan here, as JSON")


def main(args: argparse.Namespace) -> None:
    from ..api.power import power

    if args.output:
        check_output(args.output, [args.pilot, args.vocabulary, args.study])
    aim = {name: value for name in ("outcome", "axis") if (value := getattr(args, name)) is not None}
    plan = power(
        args.pilot,
        shift=args.shift,
        sources=args.sources,
        calls=args.calls,
        budget=args.budget,
        rate=args.rate,
        disagreement=args.disagreement,
        level=args.level,
        power=args.power,
        source_calls=not args.no_source_calls,
        cost_per_call=args.cost_per_call,
        **aim,
        **score_options(args),
    )
    if args.output:
        write_json(args.output, plan)
    print(plan.summary())
