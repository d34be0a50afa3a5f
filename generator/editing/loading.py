"""Load weights into an editor that is ready to run fast."""

import torch

from ..atlas.changes import load_atlases
from ..weights import Weights
from .morphing import AtlasEditor
from .recipe import GenerationOptions, Recipe
from .requests import Editor

_DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


def device_for(weights: Weights, available: torch.device) -> torch.device:
    """An atlas is too light to need a GPU."""
    return torch.device("cpu") if weights.atlas else available


def precision_on(device: torch.device, options: GenerationOptions) -> str:
    return options.precision or ("fp16" if device.type == "cuda" else "fp32")


def load_editor(weights: Weights, recipe: Recipe, options: GenerationOptions, device: torch.device) -> Editor:
    if weights.atlas:
        return AtlasEditor(load_atlases(weights.model, weights.atlas), recipe, weights.atlas.resolution)
    # Only now, as diffusers takes seconds to import.
    from ..diffusion import load_pipeline
    from ..lora import merge_lora
    from .denoising import DiffusionEditor

    pipeline = load_pipeline(weights.model)
    if weights.lora:
        # While still in full precision, so that the sum is rounded once.
        merge_lora(pipeline.unet, weights.lora)
    for model in (pipeline.text_encoder, pipeline.unet, pipeline.vae):
        # diffusers' own `to` warns of layers that must stay in fp32, even where there are none.
        torch.nn.Module.to(model, device, _DTYPES[precision_on(device, options)])
    # One matrix product for queries, keys and values, ahead of PyTorch's fused attention kernel.
    pipeline.unet.fuse_qkv_projections()
    pipeline.unet.to(memory_format=torch.channels_last)
    pipeline.vae.to(memory_format=torch.channels_last)
    return DiffusionEditor(pipeline, recipe, weights.resolution, weights.template)
