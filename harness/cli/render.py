"""Save one radiograph (DICOM, PNG or JPEG) as an 8-bit grey PNG, as a viewer would show it."""

import argparse
from pathlib import Path

from spinefairbench_dataset.errors import InputError

from ._options import positive_int


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "image", type=Path, metavar="IMAGE", help="the radiograph, with any extension or none"
    )
    parser.add_argument("--output", type=Path, required=True, metavar="PNG", help="the file to write")
    parser.add_argument(
        "--size", type=positive_int, metavar="PIXELS", help="its longer side (default: the image's own)"
    )


def main(args: argparse.Namespace) -> None:
    from spinefairbench_dataset.files import atomic_path
    from spinefairbench_dataset.render import render

    from ..document import printable

    image = render(args.image, args.size)
    if args.output.exists() and args.output.samefile(args.image):
        raise InputError(f"{args.output}: this is the radiograph itself. Choose another --output.")
    piped = args.output.exists() and not args.output.is_file()
    with atomic_path(args.output) as temporary, temporary.open("wb") as file:
        image.save(file, "PNG")
    if not piped:
        print(f"Wrote {printable(str(args.output))}: {image.width} × {image.height} pixels, 8-bit grey.")
