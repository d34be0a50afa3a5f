"""Measure how much of the intended change in age and sex a dataset's edits deliver.

An estimator is fitted and checked on the real sources, then shown the edits. Exposure, contrast and
sharpness are compared between the cells too. The result is stored with the dataset, and `score` prints it
beside the verdict.
"""

import argparse
from pathlib import Path

from spinefairbench_dataset.files import check_output, write_json

from ..document import as_text
from ..records import decode
from ._estimator_options import add_estimator_arguments, estimator_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a folder that `prepare`, `generate` or `freeze` wrote")
    parser.add_argument("--output", type=Path, metavar="FILE", help="also write the result here, as JSON")
    parser.add_argument(
        "--reference", metavar="DATA", help="fit and check the estimator on this dataset's sources instead"
    )
    add_estimator_arguments(parser)


def main(args: argparse.Namespace) -> None:
    from spinefairbench_generator.strength import edit_strength
    from spinefairbench_generator.strength.records import EditStrength

    from ..views.edit_strength import edit_strength_view

    if args.output:
        check_output(args.output, [args.data, args.reference])
    result = edit_strength(args.data, estimator=estimator_from(args), reference=args.reference)
    if args.output:
        write_json(args.output, result)
    print(as_text(edit_strength_view(decode(result, EditStrength, args.data))))
