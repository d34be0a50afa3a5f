"""A whole audit on synthetic phantoms: a fair and a shifted simulated reader, then a real small model."""

import argparse
import shlex
import shutil
import sys
from pathlib import Path

_NEXT = """\
Next, audit a model on your own radiographs, with a study like examples/race.yaml:{activate}
  spinefairbench prepare --images DIR --out data
  spinefairbench audit study.yaml --out audit"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="demo", metavar="DIR", help="where to write (default: %(default)s)")
    parser.add_argument(
        "--controls-only", action="store_true", help="leave out the real model, its download and PyTorch"
    )


def main(args: argparse.Namespace) -> None:
    from ..api.demo import demo

    result = demo(args.out, controls_only=args.controls_only)
    # `make demo` runs in an environment that the user's shell has not entered.
    script = shlex.quote(str(Path(sys.prefix, "bin", "activate")))
    hint = _NEXT.format(activate="" if shutil.which("spinefairbench") else f"\n  source {script}")
    print("", result.summary(), hint, f"Open the report: {result.page.resolve().as_uri()}", sep="\n\n")
