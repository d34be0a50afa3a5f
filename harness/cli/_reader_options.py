"""The flags that choose a second reader."""

import argparse

from ._options import add_parser_arguments, non_negative

READER_NAMES = (
    "parser",
    "vocabulary",
    "second_parser",
    "judge",
    "judge_base_url",
    "judge_max_cost",
    "judge_prices",
    "judge_out",
)


def add_reader_arguments(parser: argparse.ArgumentParser) -> None:
    add_parser_arguments(parser)
    group = parser.add_argument_group("a second reader")
    group.add_argument(
        "--second-parser", metavar="READER", help="read the replies with this too, and compare the two"
    )
    group.add_argument(
        "--judge",
        metavar="PROVIDER/NAME",
        help="a language model, as second reader and for a study's judge outcomes; it is sent the reports. "
        "With --parser judge, it decides the verdict",
    )
    group.add_argument("--judge-base-url", metavar="URL", help="an OpenAI-compatible server for the judge")
    group.add_argument("--judge-max-cost", type=non_negative, metavar="USD", help="a cap on all its calls")
    group.add_argument("--judge-prices", metavar="FILE", help="its prices, as for `run --prices`")
    group.add_argument(
        "--judge-out",
        metavar="DIR",
        help="where its calls are kept, to resume (default: in the run's folder, or beside the input)",
    )
