"""Write and validate a dataset's Croissant description, or validate a Croissant file."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "path",
        nargs="?",
        type=Path,
        metavar="DATA|FILE",
        help="a dataset, whose card, rows and croissant.json are written again; or a file to validate",
    )
    what.add_argument(
        "--released", action="store_true", help="print the released benchmark's own description"
    )


def main(args: argparse.Namespace) -> None:
    from spinefairbench_croissant import RELEASED_BENCHMARK, validate_croissant
    from spinefairbench_dataset.store import open_dataset

    from ..document import printable
    from ..preparation.prepare import finish_dataset

    if args.released:
        print(RELEASED_BENCHMARK.read_text(encoding="utf-8"), end="")
        return
    path = args.path
    if path.is_dir():
        finish_dataset(open_dataset(path))
        path = path / "croissant.json"
    counts = validate_croissant(path)
    print(f"{printable(str(path))} is valid Croissant, with the core and RAI fields.")
    for name, count in counts.items():
        read = "not read, since its files are remote" if count is None else f"{count:,} records read"
        print(f"  {printable(name)}: {read}")
