"""How an edit is made."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from spinefairbench_dataset.errors import InputError

from ..prompts import check_template
from ..settings import between, load_settings, stored_settings


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of an edit. Start from one that ships, as in `Recipe.load("strong")`."""

    # The schedule has `steps` steps, and the edit runs the last `strength` of them.
    steps: int = between(1, 500)
    strength: float = between(0, 1)
    guidance: float = between(0, 100)
    # After each step, the share of the masked latent that is taken from the source.
    mask_blend: float = between(0, 1)
    seed: int = between(0, 2**32 - 1)
    # Reach the first step by adding noise, or by running DDIM backwards under the source's own prompt.
    start: Literal["noise", "inversion"]
    # Guidance pushes away from the empty prompt, or from the source's own.
    guide_from: Literal["empty", "source"]
    # Add only the decoded change to the source, so that the autoencoder's blur stays out of the image.
    keep_detail: bool
    # Give each edit its source's mean grey level and contrast.
    hold_exposure: bool = False
    # The template, with {age} and {sex}. By default the one that the weights were trained under.
    prompt: str = ""
    # An atlas heeds only `mask_blend`, `hold_exposure` and the gains, which scale what it has learned.
    method: Literal["diffusion", "atlas"] = "diffusion"
    age_gain: float = between(0, 4, default=1)
    sex_gain: float = between(0, 4, default=1)

    def __post_init__(self) -> None:
        if self.prompt:
            check_template(self.prompt)
        if self.method == "diffusion" and (self.age_gain, self.sex_gain) != (1, 1):
            raise InputError("age_gain and sex_gain are an atlas's. For a diffusion model, set guidance.")
        if self.steps_run < 1:
            raise InputError(f"strength {self.strength} of {self.steps} steps runs no step. Raise either.")

    @property
    def steps_run(self) -> int:
        return int(self.steps * self.strength)

    @classmethod
    def load(
        cls, recipe: "str | Path | Recipe" = "paper", overrides: Mapping[str, Any] | None = None
    ) -> "Recipe":
        """`paper`, `strong`, `atlas`, a YAML file or another recipe, with some settings replaced."""
        if isinstance(recipe, Recipe):
            return load_settings(cls, "editing", "paper", {**stored_settings(recipe), **(overrides or {})})
        return load_settings(cls, "editing", recipe, overrides)


@dataclass(frozen=True)
class GenerationOptions:
    """Memory and speed. They change an image by rounding alone. With no options, all three are None."""

    # Sources in one batch, each with up to five edits. None: as many as fit a GPU, up to 4; 1 on a CPU.
    batch_size: int | None = 1
    # None: fp16 on a GPU, fp32 on a CPU.
    precision: Literal["fp32", "fp16", "bf16"] | None = None
    # None: on a GPU, if the job is long enough to repay it.
    compile: bool | None = False

    def __post_init__(self) -> None:
        if self.batch_size is not None and self.batch_size < 1:
            raise InputError(f"batch_size {self.batch_size}: too small. Give 1 or more.")
