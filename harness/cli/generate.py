"""Edit each source into the four cells, and into its own age and sex (the sham).

For several GPUs: accelerate launch -m spinefairbench_harness generate ...
"""

import argparse
import os

from spinefairbench_dataset.records import SHAM
from spinefairbench_generator.editing import GenerationOptions, generate
from spinefairbench_generator.editing.job import TRAINED_ON
from spinefairbench_generator.settings import parse_overrides

from ._options import positive_int


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--dataset", required=True, metavar="DATA", help="the prepared dataset whose sources to edit")
    add("--out", required=True, metavar="PAIRS", help="the new dataset's folder; the same command resumes")
    add(
        "--weights",
        required=True,
        help="a folder that `train` wrote, a LoRA file, a diffusers folder, or `released` (the paper's)",
    )
    add(
        "--base-model",
        metavar="MODEL",
        help="the LoRA's base (default: as trained, else Stable Diffusion 1.5)",
    )
    add("--recipe", default="paper", help="paper (the default), strong, atlas, or a YAML file")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="change one setting of the recipe")
    add("--masks", metavar="DIR", help="TSXR or PNG masks, or `none` (default: the dataset's own)")
    add("--limit", type=positive_int, metavar="N", help="edit only the first N sources")
    add(
        "--batch-size",
        type=positive_int,
        metavar="N",
        help="sources in one batch (default: as many as fit a GPU, up to 4)",
    )
    add("--precision", choices=["fp32", "fp16", "bf16"], help="default: fp16 on a GPU, fp32 on a CPU")
    add(
        "--compile",
        action=argparse.BooleanOptionalAction,
        help="compile the model, which takes minutes (default: on a GPU, if the job will repay it)",
    )


def main(args: argparse.Namespace) -> None:
    dataset = generate(
        args.dataset,
        args.out,
        weights=args.weights,
        base_model=args.base_model,
        recipe=args.recipe,
        overrides=parse_overrides(args.set),
        masks=args.masks,
        limit=args.limit,
        options=GenerationOptions(args.batch_size, args.precision, args.compile),
    )
    if os.environ.get("RANK", "0") != "0":
        return
    from ..preparation.prepare import finish_dataset

    finish_dataset(dataset)
    sources, shams = len(dataset.sources), sum(pair.cell == SHAM for pair in dataset.pairs)
    print(f"{sources:,} sources, {len(dataset.pairs) - shams:,} edits and {shams:,} shams are in {args.out}.")
    if shams < sources:
        print(f"{sources - shams:,} sources have no sham, because their age or sex is unknown.")
    if seen := {pair.source_id for pair in dataset.pairs if TRAINED_ON in pair.flags}:
        print(
            f"The generator trained on {len(seen):,} of these sources: their pairs are flagged {TRAINED_ON}."
        )
    print(f"Next: spinefairbench qc {args.out}, then edit-strength, to see whether the edits worked.")
