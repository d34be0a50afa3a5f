"""Four edits of a source: our editor against a stock diffusers loop, on the same weights and images.

The model is Stable Diffusion 1.5's architecture with random weights and a rank-64 LoRA. A GPU is used if
there is one, in half precision at 512 pixels. Run: python -m benchmarks.generator_speed
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.torch import save_file

from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_dataset.records import CELLS
from spinefairbench_generator.editing import GenerationOptions, Recipe
from spinefairbench_generator.editing.editor import Request
from spinefairbench_generator.editing.loading import load_editor
from spinefairbench_generator.prompts import prompt_for
from spinefairbench_generator.weights import Weights
from tests.support.diffusion import authors_lora, stable_diffusion_architecture, stock_edit

TARGET = 1.3


def timed(work, rounds):
    """The fastest of some rounds, and the images. They reach the CPU, so a GPU has finished."""
    seconds = []
    for _ in range(rounds):
        start = time.perf_counter()
        images = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), np.stack([np.asarray(image.convert("RGB"), float).mean(axis=2) for image in images])


def main():
    gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resolution", type=int, default=512 if gpu else 128)
    parser.add_argument("--rounds", type=int, default=3 if gpu else 1)
    parser.add_argument(
        "--compile", action="store_true", help="compile our U-Net; the first round pays for it"
    )
    args = parser.parse_args()
    device, dtype = (torch.device("cuda"), torch.float16) if gpu else (torch.device("cpu"), torch.float32)
    recipe = Recipe.load("paper")
    prompts = [prompt_for(age, sex) for age, sex in CELLS.values()]

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        phantoms = prepare_phantoms(1, folder / "phantoms", size=args.resolution)
        image = Image.open(phantoms.path(next(iter(phantoms.sources.values())).image)).copy()
        stock = stable_diffusion_architecture(args.resolution)
        stock.save_pretrained(folder / "model")
        tensors, header = authors_lora(stock.unet)
        save_file(tensors, folder / "lora.safetensors", header)
        for model in (stock.text_encoder, stock.unet, stock.vae):
            torch.nn.Module.to(model, device, dtype)
        weights = Weights(folder / "model", folder / "lora.safetensors")
        editor = load_editor(weights, recipe, GenerationOptions(compile=args.compile), device)

        slow, expected = timed(
            lambda: [stock_edit(stock, image, prompt, recipe, args.resolution) for prompt in prompts],
            args.rounds,
        )
        fast, images = timed(lambda: editor.edit([Request(image, prompts)])[0], args.rounds)

    where = (
        f"{torch.cuda.get_device_name()}, fp16" if gpu else f"CPU, {torch.get_num_threads()} thread(s), fp32"
    )
    difference = np.abs(images - expected)
    print(f"Four edits at {args.resolution} pixels ({where}): stock {slow:.2f} s, ours {fast:.2f} s")
    print(f"Speed-up: {slow / fast:.2f}x (target {TARGET}x)")
    print(
        f"Difference from the stock images, of 255: mean {difference.mean():.2f}, most {difference.max():.2f}"
    )
    if args.resolution < 512:
        print("Small images gain most from batching. The paper's size is --resolution 512.")
    if not gpu:
        print("No GPU here: the GPU path was not measured.")


if __name__ == "__main__":
    main()
