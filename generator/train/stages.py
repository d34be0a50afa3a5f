"""The two stages: how long each runs, at what learning rate, and when it stops early."""

import math
from dataclasses import dataclass, field

from .recipe import TrainingRecipe


@dataclass
class Progress:
    """How far one stage has come."""

    step: int = 0
    # Each validation, as (step, loss).
    validations: list[tuple[int, float]] = field(default_factory=list)

    @property
    def best_step(self) -> int:
        return min(self.validations, key=lambda validation: validation[1])[0]


@dataclass(frozen=True)
class Stage:
    """All lengths are in optimiser steps."""

    number: int
    steps: int
    min_steps: int
    patience: int
    validate_every: int

    @property
    def cycle(self) -> bool:
        return self.number == 2

    def validates_at(self, step: int) -> bool:
        return step % self.validate_every == 0 or step == self.steps

    def is_over(self, progress: Progress) -> bool:
        if progress.step >= self.steps:
            return True
        if not progress.validations:
            return False
        validated = progress.validations[-1][0]
        return validated >= self.min_steps and validated - progress.best_step >= self.patience

    def learning_rate(self, recipe: TrainingRecipe, step: int) -> float:
        """The U-Net's. Stage 1 follows a cosine whose period doubles at each restart; stage 2 is flat."""
        if self.cycle:
            return recipe.learning_rate
        warmup = min(1, (step + 1) / max(1, recipe.warmup_steps))
        period = recipe.restart_steps or self.steps
        while step >= period:
            step, period = step - period, 2 * period
        return recipe.learning_rate * warmup * (1 + math.cos(math.pi * step / period)) / 2


def plan_stages(recipe: TrainingRecipe, images: int) -> list[Stage]:
    epoch = images // recipe.batch_size
    first = Stage(1, recipe.epochs * epoch, recipe.min_epochs * epoch, recipe.patience_epochs * epoch, epoch)
    second = Stage(
        2,
        recipe.cycle_steps,
        recipe.cycle_min_steps,
        recipe.cycle_patience_steps,
        recipe.cycle_validate_steps,
    )
    return [first, second] if recipe.cycle_steps else [first]
