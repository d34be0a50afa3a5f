"""What training and editing both ask of a Stable Diffusion model."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch
from diffusers import DDIMScheduler, StableDiffusionImg2ImgPipeline
from PIL import Image
from torch import Tensor

from spinefairbench_dataset.errors import InputError

Pipeline: TypeAlias = StableDiffusionImg2ImgPipeline


def load_pipeline(folder: Path) -> Pipeline:
    """A frozen model in full precision, with DDIM and without the safety checker, as in the paper."""
    try:
        pipeline = Pipeline.from_pretrained(
            folder, safety_checker=None, feature_extractor=None, requires_safety_checker=False
        )
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{folder}: it does not load as Stable Diffusion ({error}). Fetch it again."
        ) from error
    pipeline.scheduler = DDIMScheduler.from_config(pipeline.scheduler.config, clip_sample=False)
    for model in (pipeline.vae, pipeline.text_encoder, pipeline.unet):
        model.float().requires_grad_(False)
    return pipeline


def native_resolution(pipeline: Pipeline) -> int:
    return int(pipeline.unet.config.sample_size * pipeline.vae_scale_factor)


def to_pixels(images: Sequence[Image.Image], resolution: int) -> Tensor:
    """Grey images stretched to a square, as three channels in [-1, 1]."""
    grey = np.stack([np.asarray(image.convert("L").resize((resolution, resolution))) for image in images])
    return (torch.from_numpy(grey) / 127.5 - 1)[:, None].expand(-1, 3, -1, -1)


@torch.no_grad()
def embed_prompts(pipeline: Pipeline, prompts: Sequence[str]) -> Tensor:
    embeddings, _ = pipeline.encode_prompt(list(prompts), pipeline.text_encoder.device, 1, False)
    return embeddings


class NoiseSchedule:
    """A noisy latent is `signal * clean + spread * noise`. A negative timestep is DDIM's last stop."""

    def __init__(self, scheduler: DDIMScheduler) -> None:
        self.length: int = scheduler.config.num_train_timesteps
        self._velocity = scheduler.config.prediction_type == "v_prediction"
        if scheduler.config.prediction_type not in ("epsilon", "v_prediction"):
            raise InputError("The base model predicts neither noise nor velocity. Use Stable Diffusion 1.5.")
        self._alphas = torch.cat([scheduler.alphas_cumprod, scheduler.final_alpha_cumprod.reshape(1)])

    def _shares(self, timesteps: Tensor, like: Tensor) -> tuple[Tensor, Tensor]:
        if self._alphas.device != like.device:
            self._alphas = self._alphas.to(like.device)
        alphas = self._alphas[timesteps.clamp(min=-1).reshape(-1)].reshape(-1, 1, 1, 1)
        return alphas.sqrt(), (1 - alphas).sqrt()

    def mix(self, clean: Tensor, noise: Tensor, timesteps: Tensor) -> Tensor:
        signal, spread = self._shares(timesteps, clean)
        return signal * clean + spread * noise

    def target(self, clean: Tensor, noise: Tensor, timesteps: Tensor) -> Tensor:
        """What a perfect U-Net would predict."""
        signal, spread = self._shares(timesteps, clean)
        return signal * noise - spread * clean if self._velocity else noise

    def separate(self, noisy: Tensor, prediction: Tensor, timesteps: Tensor) -> tuple[Tensor, Tensor]:
        """The clean latent and the noise that a prediction implies."""
        signal, spread = self._shares(timesteps, noisy)
        if self._velocity:
            return signal * noisy - spread * prediction, spread * noisy + signal * prediction
        return (noisy - spread * prediction) / signal, prediction
