"""Models of Stable Diffusion's classes with random weights, and LoRA files as the authors saved theirs."""

import copy

import torch
from diffusers import AutoencoderKL, DDIMScheduler, StableDiffusionImg2ImgPipeline, UNet2DConditionModel
from peft import LoraConfig, get_peft_model
from safetensors.torch import save_file
from transformers import CLIPTextConfig, CLIPTextModel

from spinefairbench_generator.train.scratch import small_pipeline


def _assemble(vae, unet, **text):
    small = small_pipeline(32)
    tokenizer = small.tokenizer
    tokenizer.model_max_length = text["max_position_embeddings"]
    ids = {name: getattr(tokenizer, name) for name in ("bos_token_id", "eos_token_id", "pad_token_id")}
    scheduler = DDIMScheduler.from_config(small.scheduler.config, prediction_type="epsilon")
    encoder = CLIPTextModel(CLIPTextConfig(**text, **ids))
    return StableDiffusionImg2ImgPipeline(
        vae, encoder, tokenizer, unet, scheduler, None, None, requires_safety_checker=False
    )


def _autoencoder(widths, **config):
    return AutoencoderKL(
        down_block_types=["DownEncoderBlock2D"] * len(widths),
        up_block_types=["UpDecoderBlock2D"] * len(widths),
        block_out_channels=widths,
        **config,
    )


def tiny_pipeline():
    """For images of 32 pixels. Like Stable Diffusion 1.5, it predicts noise."""
    torch.manual_seed(0)
    unet = UNet2DConditionModel(
        sample_size=8,
        down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
        mid_block_type=None,
        block_out_channels=(16, 16),
        layers_per_block=1,
        norm_num_groups=4,
        cross_attention_dim=16,
        attention_head_dim=2,
    )
    return _assemble(
        _autoencoder((8, 8, 8), norm_num_groups=2, mid_block_add_attention=False, scaling_factor=0.5),
        unet,
        vocab_size=600,
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=24,
    )


def stable_diffusion_architecture(resolution=512):
    """Every layer of Stable Diffusion 1.5, at its real size."""
    torch.manual_seed(0)
    return _assemble(
        _autoencoder((128, 256, 512, 512), layers_per_block=2, sample_size=resolution),
        UNet2DConditionModel(sample_size=resolution // 8, cross_attention_dim=768),
        vocab_size=49408,
        hidden_size=768,
        intermediate_size=3072,
        num_hidden_layers=12,
        num_attention_heads=12,
        max_position_embeddings=77,
    )


def authors_lora(unet, rank=64, alpha=128, spread=0.02):
    """Wrap `unet` with PEFT as the authors did. Returns their file's tensors and its header."""
    config = LoraConfig(r=rank, lora_alpha=alpha, target_modules=["to_q", "to_k", "to_v", "to_out.0"])
    tensors = {name: w for name, w in get_peft_model(unet, config).state_dict().items() if ".lora_" in name}
    generator = torch.Generator().manual_seed(1)
    for tensor in tensors.values():
        tensor.normal_(0, spread, generator=generator)
    header = {"format": "spinefairbench_lora_safetensors", "lora_rank": str(rank), "lora_alpha": str(alpha)}
    return tensors, header


def with_authors_lora(pipeline, path, **config):
    """A copy of the pipeline that carries a random adapter, unmerged. The adapter is saved at `path`."""
    adapted = copy.deepcopy(pipeline)
    tensors, header = authors_lora(adapted.unet, **config)
    save_file(tensors, path, header)
    return adapted


def stock_edit(pipeline, image, prompt, recipe, resolution, mask=None):
    """One edit by diffusers' own img2img, with the paper's blend as a callback. `mask` is on the latent."""
    image = image.convert("RGB").resize((resolution, resolution))
    scheduler, start = pipeline.scheduler, {}

    def remember(clean, noise, timesteps):
        start.update(clean=clean, noise=noise)
        return DDIMScheduler.add_noise(scheduler, clean, noise, timesteps)

    def blend(_, __, timestep, tensors):
        source = start["clean"]
        if (later := scheduler.timesteps[scheduler.timesteps < timestep][:1]).numel():
            source = DDIMScheduler.add_noise(scheduler, source, start["noise"], later)
        hold = recipe.mask_blend * mask.to(source)
        return {"latents": (1 - hold) * tensors["latents"] + hold * source}

    scheduler.add_noise = remember
    pipeline.set_progress_bar_config(disable=True)
    try:
        return pipeline(
            prompt,
            image,
            strength=recipe.strength,
            num_inference_steps=recipe.steps,
            guidance_scale=recipe.guidance,
            generator=torch.Generator().manual_seed(recipe.seed),
            callback_on_step_end=None if mask is None else blend,
        ).images[0]
    finally:
        del scheduler.add_noise
