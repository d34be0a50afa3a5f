"""Plot edit strength against preservation over a grid of recipe settings, to tune a recipe on your data.

The paper's recipe is always among the points. The same command resumes.
"""

import argparse
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError

from ..document.terminal import figure, table
from ._estimator_options import add_estimator_arguments, estimator_from
from ._options import positive_int
from ._qc_options import add_gate_arguments, gates_from
from .edit_strength import estimator_summary, percent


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
    add("--recipe", default="strong", help="the recipe to vary: strong (the default), paper, or a YAML file")
    add(
        "--vary",
        action="append",
        default=[],
        metavar="NAME=A,B,...",
        help="the values to try for one setting; repeat it to try every combination",
    )
    add("--masks", metavar="DIR", help="TSXR or PNG masks, or `none` (default: the dataset's own)")
    add("--limit", type=positive_int, default=32, metavar="N", help="sources to edit (default: %(default)s)")
    add("--batch-size", type=positive_int, default=1, metavar="N", help="sources in one batch (default: 1)")
    add_gate_arguments(parser)
    add_estimator_arguments(parser)


def main(args: argparse.Namespace) -> None:
    from spinefairbench_generator.editing import GenerationOptions
    from spinefairbench_generator.sweeping.grid import MIN_PRESERVED, PLOT, sweep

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
        options=GenerationOptions(batch_size=args.batch_size),
    )
    print(estimator_summary(result), _points_table(result), sep="\n\n")
    if result["best"] is None:
        print(f"No recipe preserves {MIN_PRESERVED:.0%} of its pairs. Try a lower strength or guidance.")
    else:
        best = result["points"][result["best"]]
        print(
            f"Nearest the intended change, with {MIN_PRESERVED:.0%} of pairs preserved: {best['label']}.\n"
            f"Use it with `generate --recipe {args.out / best['recipe_file']}`, and measure the new pairs."
        )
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


def _points_table(result: dict[str, Any]) -> str:
    passing = "Pass QC" if result["qc"]["lpips_backbone_sha256"] else "Pass QC (no LPIPS)"
    header = ["", "Recipe", "Age share [95% CI]", "Sex share [95% CI]", passing, "Phantoms' findings kept"]
    rows = [
        [
            number,
            point["label"],
            percent(point["age"]),
            percent(point["sex"]),
            figure(point["within_gates"], ".0%"),
            figure(point["findings_kept"], ".0%"),
        ]
        for number, point in enumerate(result["points"], 1)
    ]
    shown = len(header) if result["phantoms"] else -1
    return table(header[:shown], [row[:shown] for row in rows])
