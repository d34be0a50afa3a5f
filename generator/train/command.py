"""The flags of `spinefairbench train`, shared with `accelerate launch -m spinefairbench_generator.train`."""

import argparse
import os
from dataclasses import fields

from ..atlas.contents import ATLAS_FILE
from ..settings import parse_overrides
from .launch import train_generator
from .recipe import TrainingOptions
from .split import describe_counts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, default = parser.add_argument, TrainingOptions()
    add(
        "--dataset", required=True, nargs="+", metavar="DATA", help="prepared datasets; only sources are read"
    )
    add("--out", required=True, metavar="DIR", help="where the weights go; the same command resumes")
    add("--recipe", default="paper", help="paper (the default), scratch, atlas, or a YAML file")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="change one setting of the recipe")
    add(
        "--base-model", metavar="MODEL", help="a diffusers folder or Hub name (default: Stable Diffusion 1.5)"
    )
    add("--mixed-precision", choices=["no", "fp16", "bf16"], help="default: fp16 on a GPU, no on a CPU")
    add(
        "--gradient-accumulation-steps",
        type=int,
        default=default.gradient_accumulation_steps,
        metavar="N",
        help="split each batch into N passes, to save memory",
    )
    add("--gradient-checkpointing", action="store_true", help="recompute activations, to save memory")
    add(
        "--checkpointing-steps",
        type=int,
        default=default.checkpointing_steps,
        metavar="N",
        help="save a checkpoint every N steps (default: %(default)s)",
    )
    add(
        "--report-to",
        default=default.report_to,
        metavar="TRACKER",
        help="an accelerate tracker, such as wandb, or none (default: %(default)s)",
    )


def main(args: argparse.Namespace) -> None:
    options = TrainingOptions(
        **{option.name: getattr(args, option.name) for option in fields(TrainingOptions)}
    )
    result = train_generator(
        args.dataset,
        args.out,
        recipe=args.recipe,
        overrides=parse_overrides(args.set),
        base_model=args.base_model,
        options=options,
    )
    if os.environ.get("RANK", "0") != "0":
        return
    print(describe_counts(result.counts))
    for number, stage in enumerate(result.stages, 1):
        best = stage["best_step"]
        loss = dict(stage["validations"]).get(best)
        kept = "" if loss is None else f" Kept step {best:,}, with validation loss {loss:.4f}."
        print(f"Stage {number}: {stage['steps']:,} steps.{kept}")
    recipe = " --recipe atlas" * (result.out / ATLAS_FILE).exists()
    print(f"Next: spinefairbench generate --weights {result.out}{recipe} --dataset DATA --out PAIRS")
