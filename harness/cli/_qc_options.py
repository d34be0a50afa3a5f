"""The flags that say how pairs are measured, shared by `qc` and `sweep`."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spinefairbench_generator.qc import Gates


def add_gate_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--formulas",
        choices=("public", "windowed"),
        default="public",
        help="the authors' public formulas (default), or windowed SSIM with Canny edges",
    )
    lpips = parser.add_mutually_exclusive_group()
    lpips.add_argument(
        "--lpips-weights", metavar="FILE", help="torchvision's AlexNet state dict (default: download it)"
    )
    lpips.add_argument(
        "--no-lpips", action="store_true", help="skip LPIPS: a pair can then fail, but not pass"
    )


def gates_from(args: argparse.Namespace) -> "Gates":
    from spinefairbench_generator.qc import Gates

    return Gates(args.formulas, lpips=not args.no_lpips, lpips_weights=args.lpips_weights)
