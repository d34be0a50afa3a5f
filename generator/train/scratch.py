"""A small model of Stable Diffusion's classes, for when there is no base model.

Its autoencoder and text encoder are fitted here. Its U-Net is random, and the usual stages train it.
"""

from collections.abc import Sequence
from itertools import product

import torch
from diffusers import AutoencoderKL, DDIMScheduler, UNet2DConditionModel
from diffusers.optimization import get_cosine_schedule_with_warmup
from tokenizers.pre_tokenizers import ByteLevel
from torch import Tensor
from torch.nn.functional import l1_loss, mse_loss
from tqdm import tqdm
from transformers import CLIPTextConfig, CLIPTextModel, CLIPTokenizer

from ..diffusion import Pipeline, to_pixels
from ..prompts import TEMPLATE, UNCONDITIONAL, prompt_for
from .recipe import TrainingRecipe
from .split import Example

_TEXT_WIDTH = 32
_TOKENS = 24
_SEXES = {"female": 1.0, "male": -1.0}


def small_pipeline(resolution: int, template: str = TEMPLATE) -> Pipeline:
    """Random weights, drawn from torch's global generator. Latents are a quarter of the image's width."""
    tokenizer = _tokenizer(template)
    text = CLIPTextConfig(
        vocab_size=len(tokenizer),
        hidden_size=_TEXT_WIDTH,
        intermediate_size=2 * _TEXT_WIDTH,
        num_hidden_layers=2,
        num_attention_heads=4,
        max_position_embeddings=tokenizer.model_max_length,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    vae = AutoencoderKL(
        down_block_types=["DownEncoderBlock2D"] * 3,
        up_block_types=["UpDecoderBlock2D"] * 3,
        block_out_channels=(16, 32, 32),
        norm_num_groups=4,
        mid_block_add_attention=False,
        sample_size=resolution,
    )
    unet = UNet2DConditionModel(
        sample_size=resolution // 4,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "CrossAttnUpBlock2D", "UpBlock2D"),
        block_out_channels=(32, 64, 64),
        layers_per_block=1,
        norm_num_groups=8,
        cross_attention_dim=_TEXT_WIDTH,
        attention_head_dim=2,
    )
    # Stable Diffusion's noise schedule, so that a recipe's strength means the same. Predicting velocity
    # gives weight to the noisy steps, which are where the prompt decides the image.
    scheduler = DDIMScheduler(
        beta_start=0.00085,
        beta_end=0.012,
        beta_schedule="scaled_linear",
        clip_sample=False,
        set_alpha_to_one=False,
        steps_offset=1,
        prediction_type="v_prediction",
    )
    return Pipeline(
        vae, CLIPTextModel(text), tokenizer, unet, scheduler, None, None, requires_safety_checker=False
    )


def fit_base_model(examples: Sequence[Example], recipe: TrainingRecipe, device: torch.device) -> Pipeline:
    torch.manual_seed(recipe.seed)
    pipeline = small_pipeline(recipe.resolution, recipe.prompt).to(device)
    _fit_text_encoder(pipeline, recipe.prompt, steps=min(400, recipe.autoencoder_steps))
    pixels = torch.cat([to_pixels([example.image()], recipe.resolution)[:, :1] for example in examples])
    _fit_autoencoder(pipeline.vae, pixels.to(device).expand(-1, 3, -1, -1), recipe.autoencoder_steps)
    return pipeline


def _tokenizer(template: str) -> CLIPTokenizer:
    """CLIP's byte pairs, with just enough merges to make each word of the prompts one token."""
    letters = sorted(ByteLevel.alphabet())
    tokens = [*letters, *(f"{letter}</w>" for letter in letters)]
    merges: list[tuple[str, str]] = []
    words = " ".join(prompt_for(0, sex, template) for sex in _SEXES).lower().replace("-", " ").split()
    for word in dict.fromkeys(words):
        # From the right: only a word's last piece carries the end mark, so no merge fires mid-word.
        tail = f"{word[-1]}</w>"
        for letter in reversed(word[:-1]):
            if letter + tail not in tokens:
                merges.append((letter, tail))
                tokens.append(letter + tail)
            tail = letter + tail
    vocabulary = {token: index for index, token in enumerate([*tokens, "<|startoftext|>", "<|endoftext|>"])}
    tokenizer = CLIPTokenizer(vocab=vocabulary, merges=merges)
    # The tokens after a prompt's end carry its meaning, so the longest prompt must leave some.
    longest = len(tokenizer(prompt_for(100, "female", template)).input_ids)
    return CLIPTokenizer(vocab=vocabulary, merges=merges, model_max_length=max(_TOKENS, longest + 4))


def _fit_text_encoder(pipeline: Pipeline, template: str, steps: int) -> None:
    """In place of CLIP's pretraining, teach the tokens after a prompt's end to carry its age and sex."""
    encoder = pipeline.text_encoder
    people = list(product(range(101), _SEXES))
    prompts = [UNCONDITIONAL, *(prompt_for(age, sex, template) for age, sex in people)]
    facts = torch.tensor([(0, 0, -1), *(((age - 50) / 25, _SEXES[sex], 1) for age, sex in people)])
    targets = (facts @ torch.randn(3, _TEXT_WIDTH) / 2).to(encoder.device)
    tokens = pipeline.tokenizer(prompts, padding="max_length", return_tensors="pt").input_ids.to(
        encoder.device
    )
    after_end = tokens == pipeline.tokenizer.eos_token_id
    optimizer, schedule = _optimizer(encoder, 5e-3, steps)
    for _ in tqdm(range(steps), "Text encoder", disable=None):
        rows = torch.cat([torch.zeros(1, dtype=torch.long), torch.randint(len(prompts), (31,))])
        states = encoder(tokens[rows]).last_hidden_state
        loss = mse_loss(states[after_end[rows]], targets[rows, None].expand_as(states)[after_end[rows]])
        _descend(loss, optimizer, schedule)


def _fit_autoencoder(vae: AutoencoderKL, pixels: Tensor, steps: int) -> None:
    # Start with little posterior noise. Otherwise it drowns all channels but one, and they never recover.
    with torch.no_grad():
        vae.quant_conv.bias[vae.config.latent_channels :] = -10
    optimizer, schedule = _optimizer(vae, 2e-3, steps)
    for _ in (bar := tqdm(range(steps), "Autoencoder")):
        images = pixels[torch.randint(len(pixels), (4,))]
        posterior = vae.encode(images).latent_dist
        error = l1_loss(vae.decode(posterior.sample()).sample, images)
        _descend(error + 1e-7 * posterior.kl().mean(), optimizer, schedule)
        bar.set_postfix(l1=f"{error.item():.4f}", refresh=False)
    with torch.no_grad():
        spread = vae.encode(pixels[:64]).latent_dist.sample().std().item()
    vae.register_to_config(scaling_factor=1 / spread)


def _optimizer(
    model: torch.nn.Module, rate: float, steps: int
) -> tuple[torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler]:
    optimizer = torch.optim.AdamW(model.parameters(), rate, betas=(0.9, 0.99))
    return optimizer, get_cosine_schedule_with_warmup(optimizer, steps // 20, steps)


def _descend(
    loss: Tensor, optimizer: torch.optim.Optimizer, schedule: torch.optim.lr_scheduler.LRScheduler
) -> None:
    loss.backward()
    torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], 1.0)
    optimizer.step()
    optimizer.zero_grad()
    schedule.step()
