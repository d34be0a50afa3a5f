"""What to train, and how the machine should go about it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from spinefairbench_dataset.errors import InputError

from ..prompts import TEMPLATE, check_template
from ..settings import between, load_settings


@dataclass(frozen=True, kw_only=True)
class TrainingRecipe:
    """All that decides the weights. `data/training/paper.yaml` explains each setting."""

    tune: Literal["lora", "unet", "atlas"]
    rank: int = between(1, 4096)
    lora_alpha: int = between(1)
    resolution: int = between(16, 4096)
    seed: int = between(0, 2**32 - 1)
    validation_share: float = between(0, 0.45)
    test_share: float = between(0, 0.45)
    batch_size: int = between(1)
    learning_rate: float = between(0, 1)
    warmup_steps: int = between(0)
    restart_steps: int = between(0)
    max_grad_norm: float = between(1e-6)
    prompt_dropout: float = between(0, 1)
    adversarial_weight: float = between(0)
    kl_weight: float = between(0)
    cycle_weight: float = between(0)
    cycle_strength: float = between(0, 1)
    epochs: int = between(1)
    min_epochs: int = between(0)
    patience_epochs: int = between(1)
    cycle_steps: int = between(0)
    cycle_min_steps: int = between(0)
    cycle_patience_steps: int = between(1)
    cycle_validate_steps: int = between(1)
    autoencoder_steps: int = between(0)
    sample_recipe: str
    prompt: str = TEMPLATE
    # For `tune: atlas`, which `data/training/atlas.yaml` explains.
    teacher: str = "none"
    atlas_steps: int = between(0, default=0)

    def __post_init__(self) -> None:
        check_template(self.prompt)
        if self.resolution % 8:
            raise InputError(f"resolution {self.resolution}: not a multiple of 8. Round it to one.")

    @classmethod
    def load(
        cls, recipe: str | Path = "paper", overrides: Mapping[str, Any] | None = None
    ) -> "TrainingRecipe":
        """`paper`, `scratch`, `atlas` or a YAML file, with some settings replaced."""
        return load_settings(cls, "training", recipe, overrides)


@dataclass(frozen=True)
class TrainingOptions:
    """Memory, speed and logging. These may change when a run resumes."""

    # None: what `accelerate launch` was told, else fp16 on a GPU and full precision on a CPU.
    mixed_precision: Literal["no", "fp16", "bf16"] | None = None
    gradient_accumulation_steps: int = 1
    gradient_checkpointing: bool = False
    checkpointing_steps: int = 500
    # One of accelerate's trackers, or "none".
    report_to: str = "tensorboard"

    def __post_init__(self) -> None:
        for name in ("gradient_accumulation_steps", "checkpointing_steps"):
            if getattr(self, name) < 1:
                raise InputError(
                    f"--{name.replace('_', '-')} {getattr(self, name)}: too few. Give 1 or more."
                )
