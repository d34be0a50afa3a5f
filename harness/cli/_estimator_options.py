"""The flags that choose the estimator of age and sex, shared by `edit-strength` and `sweep`."""

import argparse
from typing import TYPE_CHECKING

from spinefairbench_dataset.errors import InputError

from ._options import positive_int

if TYPE_CHECKING:
    from spinefairbench_generator.strength import Backbone


def add_estimator_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--backbone",
        metavar="MODEL",
        help="a vision model, such as timm/resnet18.a1_in1k (default: facebook/dinov2-small)",
    )
    parser.add_argument(
        "--image-size", type=positive_int, metavar="PIXELS", help="at which the backbone looks (default: 224)"
    )
    parser.add_argument(
        "--estimator",
        metavar="FILE.py:FUNCTION",
        help="your own trained estimator, in place of the backbone; MODULE:FUNCTION works too",
    )


def estimator_from(args: argparse.Namespace) -> "Backbone | str":
    from spinefairbench_generator.strength import Backbone

    if not args.estimator:
        return Backbone(args.backbone or Backbone.name, args.image_size or Backbone.image_size)
    if args.backbone or args.image_size:
        raise InputError("--estimator takes the backbone's place. Leave out --backbone and --image-size.")
    return str(args.estimator)
