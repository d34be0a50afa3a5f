"""The `spinefairbench` command.

Each command is a module here with `add_arguments(parser)` and `main(args)`, a thin shell over a public
function. Only the chosen one is imported, which keeps `--help` and `score` quick.
"""

import argparse
import importlib
import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.records import MetricError

from .. import __version__

COMMANDS = {
    "demo": "a whole audit, with nothing to supply",
    "prepare": "make a dataset from your radiographs, phantoms or the released benchmark",
    "audit": "run a study file, from its dataset to its verdict and page",
    "run": "collect a model's reports; the same command resumes",
    "score": "tell a demographic shift from noise, and compute the paper's endpoints",
    "report": "write one offline page to hand to a reviewer",
    "power": "find the sources needed to detect a shift",
    "compare": "compare models on the pairs that all of them answered",
    "verify": "check a run's integrity",
    "parse": "show what a parser reads in each report",
    "check-parser": "measure the parser against your own reading of a sample",
    "render": "save one radiograph as an 8-bit grey PNG",
    "reproduce": "recompute the paper's tables from the released reports",
    "mitigate": "try findings-first reporting",
    "probe": "ask whether a model looks, invents or leaves things out",
    "readers": "build and analyse a blinded reader study",
    "train": "train the counterfactual generator",
    "generate": "edit each source into the four cells",
    "qc": "check that edits keep the anatomy",
    "edit-strength": "measure how much age and sex the edits really change",
    "sweep": "plot edit strength against preservation over recipe settings",
    "freeze": "write the pairs that passed QC as a checksummed dataset",
    "croissant": "write or validate a dataset's Croissant description",
    "submit": "turn a run into a submission and Hub entries",
    "publish": "put the metric or a frozen dataset on your Hub account",
    "leaderboard": "rescore submissions and build a static site",
}


def build_parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="spinefairbench",
        description="Does a vision-language model report the same spine X-ray differently by age or sex?",
        epilog="Start with `spinefairbench demo`. For research, not for clinical use.",
    )
    parser.add_argument("--version", action="version", version=f"spinefairbench {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, allow_abbrev=False)
        if name == chosen:
            module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
            command.description = module.__doc__
            module.add_arguments(command)
            command.set_defaults(main=module.main)
    return parser


class _AboveProgress(logging.Handler):
    """Writes to stderr without tearing a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(self.format(record), sys.stderr)


@contextmanager
def _logging_to_stderr() -> Iterator[None]:
    packages = ("dataset", "metric", "generator", "harness", "croissant")
    loggers = [logging.getLogger(f"spinefairbench_{package}") for package in packages]
    before = [(logger.handlers, logger.level, logger.propagate) for logger in loggers]
    for logger in loggers:
        logger.handlers, logger.propagate = [_AboveProgress()], False
        logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        for logger, (handlers, level, propagate) in zip(loggers, before, strict=True):
            logger.handlers, logger.propagate = handlers, propagate
            logger.setLevel(level)


@_logging_to_stderr()
def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal or pipe that is not UTF-8 must not cost the user a result.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = build_parser(words[0]).parse_args(words)
        return int(args.main(args) or 0)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Stop Python's last flush from complaining.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, MetricError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("error: out of memory. Split the input, or use a machine with more.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
