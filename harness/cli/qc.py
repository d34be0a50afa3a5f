"""Check that edits keep the anatomy: SSIM >= 0.70, edge preservation >= 0.276 and LPIPS <= 0.40.

Give a dataset's folder, or a source image and its edit.
"""

import argparse
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import check_output, json_text, write_json

from ..document import as_text
from ..records import decode
from ._qc_options import add_gate_arguments, gates_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", metavar="DATA|SOURCE", help="a folder that `generate` wrote, or a source image"
    )
    parser.add_argument("edit", nargs="?", metavar="EDIT", help="the edit of that source image")
    add_gate_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--output", type=Path, metavar="FILE", help="also write the result, as JSON")


def main(args: argparse.Namespace) -> None:
    from spinefairbench_generator.qc import check_dataset, check_images
    from spinefairbench_generator.qc.records import DatasetCheck, PairCheck

    from ..views.qc import dataset_view, pair_view

    if args.output:
        check_output(Path(args.output), [args.data, args.edit])
    if args.edit:
        result = check_images(args.data, args.edit, gates_from(args))
    elif Path(args.data).is_file():
        raise InputError(f"{args.data}: one image has nothing to be compared with. Name its edit after it.")
    else:
        result = check_dataset(args.data, gates_from(args))
    if args.output:
        write_json(args.output, result)
    if args.json:
        print(json_text(result), end="")
    elif args.edit:
        print(as_text(pair_view(decode(result, PairCheck, args.edit))))
    else:
        print(as_text(dataset_view(decode(result, DatasetCheck, args.data))))
