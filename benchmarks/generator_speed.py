"""The generator's speed, in three parts. Run: python -m benchmarks.generator_speed [PART ...]

editor   Four edits of a source, against a stock diffusers loop on the same weights and images.
command  The whole `generate` command with its defaults, in seconds a source.
overlap  The same command, with a stand-in editor that only waits: the share of the time that it is busy.

The model is Stable Diffusion 1.5's architecture with random weights and a rank-64 LoRA. A GPU is used if
there is one, in half precision at 512 pixels.
"""

import argparse
import contextlib
import io
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import loky
import numpy as np
import torch
from PIL import Image
from safetensors.torch import save_file

from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_dataset.store import store_image
from spinefairbench_generator.editing import GenerationOptions, Recipe, run
from spinefairbench_generator.editing.finishing import edit
from spinefairbench_generator.editing.loading import load_editor
from spinefairbench_generator.editing.requests import Draft, Request
from spinefairbench_generator.pairs import load_image
from spinefairbench_generator.prompts import PEOPLE, prompt_for
from spinefairbench_generator.weights import Weights
from spinefairbench_harness import cli
from tests.support.diffusion import authors_lora, stable_diffusion_architecture, stock_edit, tiny_pipeline

GPU = torch.cuda.is_available()
PARTS = ("editor", "command", "overlap")
SPEED_UP, H100_SECONDS, BUSY = 1.3, 0.25, 0.9


def films(folder, count, size):
    """Copies of a phantom, with grain at full size so that a PNG costs what a real film's does."""
    dataset = prepare_phantoms(1, folder / f"films-{count}-{size}", size=256)
    (source,) = dataset.sources.values()
    levels = np.asarray(load_image(dataset, source.image).resize((size, size)))
    grainy = (levels + np.random.default_rng(0).normal(0, 2, levels.shape)).clip(0, 255).astype(np.uint8)
    image = store_image(dataset.root, source.source_id, "grainy", Image.fromarray(grainy))
    sources = {f"s{n}": replace(source, source_id=f"s{n}", image=image) for n in range(count)}
    dataset = replace(dataset, sources=sources, pairs=[], scopes={}, default_scope=None)
    dataset.save()
    return dataset


def stock_model(folder, resolution):
    stock = stable_diffusion_architecture(resolution)
    stock.save_pretrained(folder / "model")
    tensors, header = authors_lora(stock.unet)
    save_file(tensors, folder / "lora.safetensors", header)
    return stock, Weights(folder / "model", folder / "lora.safetensors")


def timed(work, rounds):
    """The fastest of some rounds, and the images. They reach the CPU, so a GPU has finished."""
    seconds = []
    for _ in range(rounds):
        start = time.perf_counter()
        images = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), np.stack([np.asarray(image.convert("RGB"), float).mean(axis=2) for image in images])


def time_editor(folder, stock, weights, args):
    device, dtype = (torch.device("cuda"), torch.float16) if GPU else (torch.device("cpu"), torch.float32)
    recipe, dataset = Recipe.load("paper"), films(folder, 1, args.resolution)
    image = load_image(dataset, dataset.sources["s0"].image)
    for model in (stock.text_encoder, stock.unet, stock.vae):
        torch.nn.Module.to(model, device, dtype)
    editor = load_editor(weights, recipe, GenerationOptions(), device)
    if args.compile:
        editor.compile()
    prompts = [prompt_for(person.age, person.sex) for person in PEOPLE.values()]
    slow, expected = timed(
        lambda: [stock_edit(stock, image, prompt, recipe, args.resolution) for prompt in prompts], args.rounds
    )
    fast, images = timed(lambda: edit(editor, Request(image, list(PEOPLE.values())), recipe), args.rounds)
    print(
        f"Four edits at {args.resolution} pixels: stock {slow:.2f} s, ours {fast:.2f} s, "
        f"{slow / fast:.2f}x (target {SPEED_UP}x). "
        f"They differ by at most {np.abs(images - expected).max():.0f} of 255."
    )


def generate(dataset, *flags):
    """The command's seconds in all, and the moment at which it finished each source."""
    with tempfile.TemporaryDirectory() as out, contextlib.redirect_stdout(io.StringIO()):
        start = time.perf_counter()
        if cli.main([str(word) for word in ("generate", "--dataset", dataset.root, "--out", out, *flags)]):
            raise SystemExit("generate failed")
        finished = sorted(path.stat().st_mtime for path in Path(out).glob("receipts/*.json"))
        return time.perf_counter() - start, finished


def time_command(folder, weights, args):
    count = args.sources or (1500 if GPU else 3)
    for size in args.sizes:
        flags = ["--weights", weights.lora, "--base-model", weights.model, *["--compile"] * args.compile]
        seconds, finished = generate(films(folder, count, size), *flags)
        late = finished[count // 2 :]
        print(
            f"generate, {count:,} films of {size} pixels: {seconds / count:.2f} s a source in all, and "
            f"{(late[-1] - late[0]) / (len(late) - 1):.2f} s over the second half "
            f"(target on an H100: {H100_SECONDS})."
        )


class WaitingEditor:
    """Takes as long over an edit as a GPU might, and uses no core."""

    resolution = 512

    def __init__(self, seconds_a_source):
        self.seconds, self.spans = seconds_a_source / 5, []

    def draft(self, requests):
        start = time.perf_counter()
        drafts = [[Draft(np.asarray(r.image, np.float32), False)] * len(r.targets) for r in requests]
        time.sleep(self.seconds * sum(map(len, drafts)))
        if len(drafts[0]) > 1:
            self.spans.append((start, time.perf_counter(), time.process_time()))
        return drafts


def time_overlap(folder, args):
    tiny_pipeline().save_pretrained(folder / "unused")
    count = args.sources or 32
    for size in args.sizes:
        # The cores' work grows with the pixels. This is what 16 of them could keep up with at 0.25 s.
        seconds = args.wait or max(H100_SECONDS, H100_SECONDS * 16 / loky.cpu_count() * (size / 2048) ** 2)
        editor = WaitingEditor(seconds)
        with patch.object(run, "load_editor", return_value=editor):
            generate(films(folder, count, size), "--weights", folder / "unused", "--batch-size", 4)
        starts, ends, cpu = np.array(editor.spans).T
        print(
            f"An editor that waits {seconds:.2f} s a source, on films of {size} pixels: busy "
            f"{(ends - starts).sum() / (ends[-1] - starts[0]):.1%} of the time (target {BUSY:.0%}), while "
            f"reading and writing kept {(cpu[-1] - cpu[0]) / (ends[-1] - ends[0]):.1f} cores busy."
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="default: all three")
    add("--resolution", type=int, default=512 if GPU else 128, help="the model's")
    add("--sizes", type=int, nargs="+", default=[512, 2048], help="the films'")
    add("--sources", type=int, help="default: 1,500 on a GPU, 3 on a CPU, and 32 for the stand-in")
    add("--wait", type=float, metavar="SECONDS", help="the stand-in's, for each source")
    add("--rounds", type=int, default=3 if GPU else 1)
    add("--compile", action="store_true", help="the first round pays for it")
    args = parser.parse_args()
    parts = set(args.parts or PARTS)
    if parts - set(PARTS) or (args.sources or 3) < 3:
        parser.error(f"choose parts from {', '.join(PARTS)}, and 3 sources or more")
    print(f"On {torch.cuda.get_device_name()}." if GPU else "No GPU here: the GPU path is not measured.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if parts & {"editor", "command"}:
            stock, weights = stock_model(folder, args.resolution)
            if "editor" in parts:
                time_editor(folder, stock, weights, args)
            del stock
            if "command" in parts:
                time_command(folder, weights, args)
        if "overlap" in parts:
            time_overlap(folder, args)


if __name__ == "__main__":
    main()
