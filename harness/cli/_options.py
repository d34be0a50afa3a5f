"""Argument types that several commands share."""

import argparse
import math


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def non_negative(text: str) -> float:
    value = float(text)
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of 0 or more")
    return value


def proportion(text: str) -> float:
    value = float(text)
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not between 0 and 1 (5 points is 0.05)")
    return value


class _Typed(argparse.Action):
    """Notes in `typed` that a flag was given, which its value cannot show if that is the default."""

    def __call__(self, _: object, args: argparse.Namespace, value: object, flag: object = None) -> None:
        setattr(args, self.dest, value)
        args.typed = {*getattr(args, "typed", ()), self.dest}


def add_parser_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--parser",
        metavar="READER",
        action=_Typed,
        default="clinical",
        help="how reports are read: clinical (rules; the default), local (the rules, with a small model to "
        "weigh advice), frozen (the authors' keywords), or your own FILE.py:NAME",
    )
    parser.add_argument(
        "--vocabulary", metavar="FILE", help="your additions to the clinical parser's terms (JSON or YAML)"
    )


def add_resampling_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bootstrap-iterations",
        type=positive_int,
        action=_Typed,
        default=10_000,
        metavar="N",
        help="resamples for intervals and tests (default: %(default)s)",
    )
    parser.add_argument(
        "--seed", type=seed, action=_Typed, default=42, help="of the resampling (default: %(default)s)"
    )
