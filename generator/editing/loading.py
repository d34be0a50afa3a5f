"""Load weights into an editor that is ready to run fast."""

import torch

from ..diffusion import load_pipeline
from ..lora import merge_lora
from ..weights import Weights
from .editor import Editor
from .recipe import GenerationOptions, Recipe

_DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


def precision_on(device: torch.device, options: GenerationOptions) -> str:
    return options.precision or ("fp16" if device.type == "cuda" else "fp32")


def load_editor(weights: Weights, recipe: Recipe, options: GenerationOptions, device: torch.device) -> Editor:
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
    if options.compile:
        pipeline.unet.compile()
    return Editor(pipeline, recipe, weights.resolution)
