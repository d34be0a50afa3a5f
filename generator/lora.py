"""LoRA adapters on the U-Net's attention: attach them, export them, and load them with no key left over."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from diffusers import UNet2DConditionModel
from peft import LoraConfig, get_peft_model_state_dict, set_peft_model_state_dict
from safetensors import SafetensorError, safe_open

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import atomic_path

from .diffusion import Pipeline

TARGETS = ["to_q", "to_k", "to_v", "to_out.0"]
# The authors' file has PEFT's names; ours has diffusers'.
_KEY = re.compile(r"(?:base_model\.model|unet)\.(.+\.lora_[AB])(?:\.default)?\.weight")


def attach_lora(unet: UNet2DConditionModel, rank: int, alpha: float) -> None:
    unet.add_adapter(
        LoraConfig(r=rank, lora_alpha=alpha, target_modules=TARGETS, init_lora_weights="gaussian")
    )


def export_lora(unet: UNet2DConditionModel, path: Path) -> None:
    """Without the metadata, diffusers would take alpha to equal the rank and halve the adapter."""
    config = unet.peft_config["default"]
    with atomic_path(path) as temporary:
        Pipeline.save_lora_weights(
            temporary.parent,
            weight_name=temporary.name,
            unet_lora_layers=get_peft_model_state_dict(unet),
            unet_lora_adapter_metadata={
                "r": config.r,
                "lora_alpha": config.lora_alpha,
                "target_modules": TARGETS,
            },
        )


def merge_lora(unet: UNet2DConditionModel, path: Path) -> None:
    """Add a LoRA file into the U-Net's own weights, so that it costs nothing at each step."""
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
            tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise InputError(f"{path}: not a safetensors file ({error}). Download or export it again.") from None
    attach_lora(unet, *_rank_and_alpha(header, path))
    set_peft_model_state_dict(unet, _matched(tensors, get_peft_model_state_dict(unet), path))
    unet.fuse_lora()
    unet.unload_lora()
    unet.requires_grad_(False)


def _rank_and_alpha(header: Mapping[str, str], path: Path) -> tuple[int, float]:
    try:
        if "lora_adapter_metadata" not in header:
            config: dict[str, Any] = {"unet.r": header["lora_rank"], "unet.lora_alpha": header["lora_alpha"]}
        else:
            config = json.loads(header["lora_adapter_metadata"])
        rank, alpha = int(config["unet.r"]), float(config["unet.lora_alpha"])
    except (KeyError, TypeError, ValueError):
        rank, alpha = 0, 0
    if not (0 < rank <= 4096 and 0 < alpha < torch.inf):
        raise InputError(
            f"{path}: its header gives no usable LoRA rank and alpha, so its scale is unknown. "
            "Save it with `unet_lora_adapter_metadata`."
        )
    if any(
        config.get(f"unet.{name}") for name in ("use_rslora", "use_dora", "alpha_pattern", "rank_pattern")
    ):
        raise InputError(
            f"{path}: not a plain LoRA of one rank and alpha. Merge it into the base model first."
        )
    return rank, alpha


def _matched(
    tensors: Mapping[str, torch.Tensor], expected: Mapping[str, torch.Tensor], path: Path
) -> dict[str, torch.Tensor]:
    problems = Problems()
    cure = "Check that the LoRA was trained on this base model's attention layers"
    matched = {}
    for key, tensor in tensors.items():
        found = _KEY.fullmatch(key)
        name = f"{found[1]}.weight" if found else None
        if name is None or name not in expected or name in matched:
            problems.add(f"{path}, {key!r}", "matches no adapter of the U-Net", cure)
            continue
        if tensor.shape != expected[name].shape:
            problems.add(f"{path}, {key}", f"is {list(tensor.shape)}, not {list(expected[name].shape)}", cure)
        elif not tensor.isfinite().all():
            problems.add(f"{path}, {key}", "holds values that are not finite", "Use an earlier checkpoint")
        matched[name] = tensor
    if missing := sorted(expected.keys() - matched.keys()):
        problems.add(path, f"lacks {len(missing)} of {len(expected)} tensors, such as {missing[0]}", cure)
    problems.raise_if_any()
    return matched
