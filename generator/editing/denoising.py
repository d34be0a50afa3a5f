"""A diffusion model's edit: DDIM from a noised or inverted source, with the masked latent held still."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from diffusers.utils.torch_utils import randn_tensor
from PIL import Image
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d

from spinefairbench_dataset.errors import InputError

from ..diffusion import NoiseSchedule, Pipeline, embed_prompts, native_resolution, to_pixels
from ..prompts import TEMPLATE, UNCONDITIONAL, describe
from .recipe import Recipe
from .requests import Draft, Request


class DiffusionEditor:
    """Encodes each source once and denoises all its edits in one batch."""

    def __init__(
        self, pipeline: Pipeline, recipe: Recipe, resolution: int | None = None, template: str = TEMPLATE
    ) -> None:
        self.pipeline, self.recipe, self._template = pipeline, recipe, template
        self.resolution = resolution or native_resolution(pipeline)
        self._device = pipeline.unet.device
        self._schedule = NoiseSchedule(pipeline.scheduler)
        self._embeddings: dict[str, Tensor] = {}
        pipeline.scheduler.set_timesteps(recipe.steps)
        timesteps = pipeline.scheduler.timesteps[-recipe.steps_run :]
        # From the noisiest step down to the clean latent.
        self._stops = torch.cat([timesteps, torch.tensor([-1])]).to(self._device)

    @torch.no_grad()
    def draft(self, requests: Sequence[Request]) -> list[list[Draft]]:
        counts = [len(request.targets) for request in requests]
        # Which request each edit belongs to.
        owners = torch.repeat_interleave(torch.tensor(counts)).to(self._device)
        own = self._embed([describe(request.own, self._template) for request in requests])
        targets = self._embed(
            [describe(target, self._template) for request in requests for target in request.targets]
        )
        away = own if self.recipe.guide_from == "source" else self._embed([UNCONDITIONAL] * len(requests))

        clean, noise = self._encode(requests)
        if self.recipe.start == "inversion":
            path = self._invert(clean, own)
        else:
            path = [*(self._schedule.mix(clean, noise, stop) for stop in self._stops[:-1]), clean]
        hold = self.recipe.mask_blend * self._latent_masks(requests, clean)[owners]

        latents = path[0][owners]
        for step, (now, then) in enumerate(pairwise(self._stops)):
            # Before the first step a source's edits are one latent, so they share the prediction to leave.
            shared = step == 0
            prediction = self._guided(latents, targets, path[0] if shared else None, away, owners, now)
            latents = self._schedule.mix(*self._schedule.separate(latents, prediction, now), then)
            latents = torch.lerp(latents, path[step + 1][owners], hold)

        edits = self._decode(latents)
        if self.recipe.keep_detail:
            edits = edits - self._decode(clean)[owners]
        return [
            [Draft(levels, self.recipe.keep_detail) for levels in group.numpy()]
            for group in edits.cpu().split(counts)
        ]

    def compile(self) -> None:
        for model in (self.pipeline.unet, self.pipeline.vae.encoder, self.pipeline.vae.decoder):
            model.compile()

    def _embed(self, prompts: Sequence[str]) -> Tensor:
        for prompt in prompts:
            if prompt not in self._embeddings:
                self._embeddings[prompt] = embed_prompts(self.pipeline, [prompt])
        return torch.cat([self._embeddings[prompt] for prompt in prompts])

    def _encode(self, requests: Sequence[Request]) -> tuple[Tensor, Tensor]:
        """The sources' latents and their noise."""
        vae = self.pipeline.vae
        pixels = to_pixels([request.image for request in requests], self.resolution)
        posterior = vae.encode(pixels.to(self._device, vae.dtype)).latent_dist
        # Every source gets the same two draws, in stock img2img's order: batch and shard cannot matter.
        generator = torch.Generator().manual_seed(self.recipe.seed)
        shape = (1, *posterior.mean.shape[1:])
        jitter, noise = (randn_tensor(shape, generator, self._device, vae.dtype) for _ in range(2))
        latents = (
            posterior.mean if self.recipe.start == "inversion" else posterior.mean + posterior.std * jitter
        )
        return latents.float() * vae.config.scaling_factor, noise.float()

    def _predict(self, latents: Tensor, embeddings: Tensor, timestep: Tensor) -> Tensor:
        unet = self.pipeline.unet
        return unet(latents.to(unet.dtype), timestep, embeddings.to(unet.dtype)).sample.float()

    def _guided(
        self,
        latents: Tensor,
        targets: Tensor,
        shared: Tensor | None,
        away: Tensor,
        owners: Tensor,
        now: Tensor,
    ) -> Tensor:
        if self.recipe.guidance == 1:
            return self._predict(latents, targets, now)
        others, prompts = (latents, away[owners]) if shared is None else (shared, away)
        both = self._predict(torch.cat([latents, others]), torch.cat([targets, prompts]), now)
        towards, base = both.split([len(latents), len(others)])
        base = base if shared is None else base[owners]
        return base + self.recipe.guidance * (towards - base)

    def _invert(self, clean: Tensor, own: Tensor) -> list[Tensor]:
        """The source's latent at each stop, such that denoising under its own prompt retraces them."""
        path = [clean]
        for now, then in pairwise(self._stops.flip(0)):
            prediction = self._predict(path[-1], own, now.clamp(min=0))
            path.append(self._schedule.mix(*self._schedule.separate(path[-1], prediction, now), then))
        return path[::-1]

    def _latent_masks(self, requests: Sequence[Request], latents: Tensor) -> Tensor:
        """The share of each latent cell that lies under the mask."""
        masks = [request.mask or Image.new("L", (1, 1)) for request in requests]
        inside = (to_pixels(masks, self.resolution)[:, :1] > 0).float()
        return adaptive_avg_pool2d(inside, (latents.shape[2], latents.shape[3])).to(self._device)

    def _decode(self, latents: Tensor) -> Tensor:
        """Grey levels from 0 to 255."""
        vae = self.pipeline.vae
        pixels = vae.decode((latents / vae.config.scaling_factor).to(vae.dtype)).sample.float()
        if not pixels.isfinite().all():
            raise InputError("The model overflowed. Lower the guidance, or choose precision bf16 or fp32.")
        return (pixels.clamp(-1, 1).mean(1) + 1) * 127.5
