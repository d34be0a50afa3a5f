"""Plot edit strength against preservation over a grid of recipe settings, to tune a recipe on your data.

With a diffusion model, the paper's recipe is among the points. The same command resumes.
"""

import argparse
from pathlib import Path

from spinefairbench_dataset.errors import InputError

from ..document import as_text
from ..records import decode
from ._estimator_options import add_estimator_arguments, estimator_from
from ._options import positive_int
from ._qc_options import add_gate_arguments, gates_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--dataset", required=True, metavar="DATA", help="a prepared dataset, with ages and sexes")
    add(
        "--out",
        required=True,
        type=Path,
        metavar="DIR",
        help="a folder for the plot, the figures and the pairs",
    )
    add("--weights", required=True, help="the generator's, as for `generate`")
    add("--base-model", metavar="MODEL", help="the LoRA's base, as for `generate`")
    add(
        "--recipe",
        default="strong",
        help="the recipe to vary: strong (the default), paper, atlas, or a YAML file",
    )
    add(
        "--vary",
        action="append",
        default=[],
        metavar="NAME=A,B,...",
        help="the values to try for one setting; repeat it to try every combination",
    )
    add("--masks", metavar="DIR", help="TSXR or PNG masks, or `none` (default: the dataset's own)")
    add("--limit", type=positive_int, default=32, metavar="N", help="sources to edit (default: %(default)s)")
    add("--batch-size", type=positive_int, metavar="N", help="sources in one batch, as for `generate`")
    add_gate_arguments(parser)
    add_estimator_arguments(parser)


def main(args: argparse.Namespace) -> None:
    from spinefairbench_generator.editing import GenerationOptions
    from spinefairbench_generator.sweeping.grid import PLOT, sweep
    from spinefairbench_generator.sweeping.records import Sweep

    from ..views.sweep import sweep_view

    result = sweep(
        args.dataset,
        args.out,
        weights=args.weights,
        vary=_settings(args.vary),
        recipe=args.recipe,
        base_model=args.base_model,
        masks=args.masks,
        limit=args.limit,
        gates=gates_from(args),
        estimator=estimator_from(args),
        options=GenerationOptions(batch_size=args.batch_size, compile=None),
    )
    print(as_text(sweep_view(decode(result, Sweep, args.out), args.out)))
    print(f"The plot is {args.out / PLOT}.")


def _settings(words: list[str]) -> dict[str, list[str]]:
    settings: dict[str, list[str]] = {}
    for word in words:
        name, _, listed = word.partition("=")
        values = listed.replace(",", " ").split()
        if not values:
            raise InputError(f"--vary {word}: no values. Write it as NAME=A,B, such as strength=0.5,0.9.")
        settings.setdefault(name.strip().replace("-", "_"), []).extend(values)
    return settings
