"""Cached latents and prompt embeddings, and the batches drawn from them.

Every random draw is a function of the seed and the step alone. So a resumed run sees what an unbroken one
would, and so does a run on another number of processes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from spinefairbench_dataset.files import atomic_path

from ..diffusion import Pipeline, embed_prompts, to_pixels
from ..prompts import UNCONDITIONAL, prompt_for
from .split import Example

_OTHER_SEX = {"female": "male", "male": "female"}
_ENCODED_AT_ONCE = 8


@dataclass(frozen=True)
class Batch:
    latents: Tensor
    # Embedded prompts: to denoise under (at times the empty one), the image's own, and the other sex's.
    prompts: Tensor
    own_prompts: Tensor
    flipped_prompts: Tensor
    # Three noises an image: to denoise, and for the cycle's way out and back.
    noises: Tensor
    # How far along the noise schedule each image is, from 0 to 1.
    times: Tensor

    def __len__(self) -> int:
        return len(self.latents)

    def share(self, index: int, count: int, device: torch.device) -> "Batch":
        """One of `count` interleaved parts."""
        return Batch(**{name: tensor[index::count].to(device) for name, tensor in vars(self).items()})


@torch.no_grad()
def cache_latents(pipeline: Pipeline, examples: Sequence[Example], resolution: int, path: Path) -> None:
    """Store each image's posterior, not a sample of it, so that every epoch draws afresh."""
    vae = pipeline.vae
    means, stds = [], []
    for start in tqdm(range(0, len(examples), _ENCODED_AT_ONCE), "Caching latents", disable=None):
        images = [example.image() for example in examples[start : start + _ENCODED_AT_ONCE]]
        posterior = vae.encode(to_pixels(images, resolution).to(vae.device)).latent_dist
        means.append(posterior.mean.cpu() * vae.config.scaling_factor)
        stds.append(posterior.std.cpu() * vae.config.scaling_factor)
    with atomic_path(path) as temporary:
        save_file({"mean": torch.cat(means).contiguous(), "std": torch.cat(stds).contiguous()}, temporary)


class LatentSet:
    """One part of the split, ready for the U-Net."""

    def __init__(self, pipeline: Pipeline, examples: Sequence[Example], cache: Path, template: str) -> None:
        self._posterior = load_file(cache)
        self._own = [prompt_for(example.age, example.sex, template) for example in examples]
        self._flipped = [prompt_for(example.age, _OTHER_SEX[example.sex], template) for example in examples]
        prompts = {UNCONDITIONAL, *self._own, *self._flipped}
        self._embeddings = {prompt: embed_prompts(pipeline, [prompt]).cpu() for prompt in prompts}

    def __len__(self) -> int:
        return len(self._own)

    def batch(self, rows: Sequence[int], generator: torch.Generator, prompt_dropout: float = 0) -> Batch:
        mean, std = self._posterior["mean"][list(rows)], self._posterior["std"][list(rows)]
        own = [self._own[row] for row in rows]
        dropped = torch.rand(len(rows), generator=generator) < prompt_dropout
        # One time from each equal slice of the schedule, which steadies the loss of a small batch.
        times = (torch.arange(len(rows)) + torch.rand(len(rows), generator=generator)) / len(rows)
        return Batch(
            latents=mean + std * torch.randn(mean.shape, generator=generator),
            prompts=self._embed([UNCONDITIONAL if drop else p for p, drop in zip(own, dropped, strict=True)]),
            own_prompts=self._embed(own),
            flipped_prompts=self._embed([self._flipped[row] for row in rows]),
            noises=torch.randn((len(rows), 3, *mean.shape[1:]), generator=generator),
            times=times,
        )

    def _embed(self, prompts: Sequence[str]) -> Tensor:
        return torch.cat([self._embeddings[prompt] for prompt in prompts])
