"""Build a blinded reader study as offline pages, then analyse the answers that the readers return."""

import argparse
from pathlib import Path

from ._options import positive_int, seed


def _readers(text: str) -> int | list[str]:
    return int(text) if text.isdecimal() else [name.strip() for name in text.split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", metavar="STEP", required=True)

    about = "draw a sample, and write the key and each reader's packet"
    build = steps.add_parser("build", help=about, description=about, allow_abbrev=False)
    build.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="a dataset, for pairs; else runs of `probe grounding`",
    )
    build.add_argument("--out", type=Path, required=True, metavar="STUDY", help="a new folder for the study")
    build.add_argument(
        "--packet",
        choices=["pairs", "boxes", "masks", "errors"],
        default="pairs",
        help="what is read: sources beside their edits (default), the boxes around findings, "
        "images under masks, or a model's confident errors",
    )
    build.add_argument(
        "--readers",
        type=_readers,
        metavar="N|NAMES",
        help="how many, or names with commas (3 for pairs, else 2)",
    )
    build.add_argument(
        "--cases",
        type=positive_int,
        metavar="N",
        help="sample size (up to 450 pairs, 120 boxes, 80 masks, 50 errors)",
    )
    build.add_argument(
        "--hidden-repeats",
        type=seed,
        metavar="N",
        help="cases shown twice in each packet (up to 10 for pairs, else 0)",
    )
    build.add_argument("--scope", help="draw pairs from this scope (default: the dataset's own)")
    build.add_argument(
        "--seed", type=seed, default=42, help="decides the sample, order and sides (default: 42)"
    )

    about = "check the returned answers and compute the results"
    analyse = steps.add_parser(
        "analyse", aliases=["analyze"], help=about, description=about, allow_abbrev=False
    )
    analyse.add_argument("study", type=Path, metavar="STUDY", help="the folder that `readers build` wrote")
    analyse.add_argument(
        "answers",
        nargs="*",
        type=Path,
        metavar="ANSWERS",
        help="exported files or folders (default: STUDY/answers)",
    )
    analyse.add_argument(
        "--output", type=Path, metavar="FILE", help="write the result as JSON (it is also STUDY/result.json)"
    )
    analyse.add_argument(
        "--allow-partial", action="store_true", help="go on although a file is unfinished or missing"
    )
    analyse.add_argument("--dataset", type=Path, metavar="DATA", help="where the dataset is, if it has moved")
    analyse.add_argument(
        "--scope-name",
        default="reader-validated",
        metavar="NAME",
        help="the dataset's new scope of passing pairs (default: %(default)s)",
    )


def main(args: argparse.Namespace) -> None:
    (_build if args.step == "build" else _analyse)(args)


def _build(args: argparse.Namespace) -> None:
    from ..api.reader_study import build_study

    settings = {
        name: getattr(args, name)
        for name in ("packet", "readers", "cases", "hidden_repeats", "scope", "seed")
    }
    print(build_study(args.inputs, args.out, **settings).summary())


def _analyse(args: argparse.Namespace) -> None:
    from spinefairbench_dataset.files import check_output, write_json

    from ..api.reader_study import analyse_study
    from ..reader_study.answers import ANSWERS
    from ..reader_study.key import KEY

    if args.output:
        places = args.answers or [args.study / ANSWERS]
        returned = [file for place in places for file in (place.iterdir() if place.is_dir() else [place])]
        check_output(args.output, [args.study / KEY, args.dataset, *returned])
    result = analyse_study(
        args.study,
        args.answers,
        allow_partial=args.allow_partial,
        dataset=args.dataset,
        scope_name=args.scope_name,
    )
    if args.output:
        write_json(args.output, result)
    print(result.summary())
