"""The optimisation loop."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import Tensor
from tqdm import tqdm

from spinefairbench_dataset.errors import InputError

from .batches import LatentSet
from .checkpoints import latest_checkpoint, save_checkpoint
from .losses import Objective
from .randomness import seeded
from .recipe import TrainingOptions
from .stages import Progress, Stage

logger = logging.getLogger(__name__)
# Separate streams of random numbers.
_ORDER, _TRAINING, _VALIDATION = range(3)


class Trainer:
    """Takes an objective through its stages, from the latest checkpoint in `out` if there is one."""

    def __init__(
        self,
        accelerator: Accelerator,
        objective: Objective,
        data: Mapping[str, LatentSet],
        out: Path,
        options: TrainingOptions,
    ) -> None:
        self.accelerator, self.objective, self.recipe = accelerator, objective, objective.recipe
        self.data, self.out, self.options = data, out, options
        self.progress: dict[int, Progress] = {}
        self._best: dict[str, Tensor] = {}
        self._tuned = [weight for weight in objective.unet.parameters() if weight.requires_grad]
        # Two groups act as two optimisers, and share one loss scale under fp16.
        groups = [{"params": self._tuned}]
        if objective.discriminator is not None:
            groups.append({"params": list(objective.discriminator.parameters())})
        objective.to(accelerator.device)
        fused = accelerator.device.type in ("cpu", "cuda")
        optimizer = torch.optim.AdamW(groups, lr=self.recipe.learning_rate, fused=fused)
        self._model, self._optimizer = accelerator.prepare(objective, optimizer)
        self._resume()

    @property
    def step(self) -> int:
        """Over all stages."""
        return sum(progress.step for progress in self.progress.values())

    def run(self, stage: Stage, on_validation: Callable[[int], None]) -> None:
        """Train to the stage's end, and leave the weights of its best validation in the model."""
        if stage.number not in self.progress:
            self._optimizer.state.clear()
        progress = self.progress.setdefault(stage.number, Progress())
        main = self.accelerator.is_main_process
        with tqdm(
            desc=f"Stage {stage.number}", total=stage.steps, initial=progress.step, disable=not main
        ) as bar:
            while not stage.is_over(progress):
                figures = self._update(stage, progress.step)
                progress.step += 1
                if stage.validates_at(progress.step):
                    figures["validation"] = self._validate(stage, progress)
                    bar.set_postfix(validation=f"{figures['validation']:.4f}", refresh=False)
                    if main:
                        on_validation(self.step)
                self.accelerator.log({f"stage{stage.number}/{k}": v for k, v in figures.items()}, self.step)
                if main and (self.step % self.options.checkpointing_steps == 0 or stage.is_over(progress)):
                    self._save()
                bar.update()
        self.objective.load_state_dict(self._best, strict=False)

    def _update(self, stage: Stage, step: int) -> dict[str, float]:
        recipe, accelerator, data = self.recipe, self.accelerator, self.data["train"]
        epoch, place = divmod(step, len(data) // recipe.batch_size)
        order = torch.randperm(len(data), generator=seeded(recipe.seed, _ORDER, stage.number, epoch))
        rows = order[place * recipe.batch_size : (place + 1) * recipe.batch_size].tolist()
        batch = data.batch(rows, seeded(recipe.seed, _TRAINING, stage.number, step), recipe.prompt_dropout)

        self._model.train()
        passes = self.options.gradient_accumulation_steps
        figures: dict[str, float] = defaultdict(float)
        for index in range(passes):
            share = accelerator.process_index * passes + index
            with accelerator.no_sync(self._model) if index < passes - 1 else nullcontext():
                part = batch.share(share, accelerator.num_processes * passes, accelerator.device)
                terms = self._model(part, stage.cycle)
                accelerator.backward(self.objective.total(terms) / passes)
            for name, term in terms.items():
                figures[name] += term.item() / passes
        figures["learning_rate"] = self._optimizer.param_groups[0]["lr"] = stage.learning_rate(recipe, step)
        accelerator.clip_grad_norm_(self._tuned, recipe.max_grad_norm)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return figures

    def _validate(self, stage: Stage, progress: Progress) -> float:
        loss = self._validation_loss(stage)
        if not math.isfinite(loss):
            raise InputError(
                f"Training diverged by step {self.step}. Start again in a new folder, with a lower "
                "learning_rate or --mixed-precision bf16."
            )
        progress.validations.append((progress.step, loss))
        if progress.best_step == progress.step:
            self._best = self._weights()
        return loss

    @torch.no_grad()
    def _validation_loss(self, stage: Stage) -> float:
        """L1, and the cycle loss in stage 2, under the same noise each time.

        The adversarial term is left out: its discriminator changes from one validation to the next.
        """
        recipe, accelerator, data = self.recipe, self.accelerator, self.data["validation"]
        self._model.eval()
        shares = accelerator.num_processes * self.options.gradient_accumulation_steps
        total = torch.zeros((), device=accelerator.device)
        for start in range(0, len(data), recipe.batch_size):
            rows = range(start, min(start + recipe.batch_size, len(data)))
            batch = data.batch(rows, seeded(recipe.seed, _VALIDATION, start))
            for share in range(accelerator.process_index, min(shares, len(batch)), accelerator.num_processes):
                part = batch.share(share, shares, accelerator.device)
                terms = self.objective(part, stage.cycle)
                total += len(part) * (terms["l1"] + recipe.cycle_weight * terms.get("cycle", 0))
        return float(accelerator.reduce(total, "sum")) / len(data)

    def _weights(self) -> dict[str, Tensor]:
        weights = self.objective.named_parameters()
        return {name: weight.detach().cpu().clone() for name, weight in weights if weight.requires_grad}

    def _save(self) -> None:
        scaler = self.accelerator.scaler
        state = {
            "progress": {number: asdict(progress) for number, progress in self.progress.items()},
            "weights": self._weights(),
            "best": self._best,
            "optimizer": self._optimizer.state_dict(),
            "scaler": scaler and scaler.state_dict(),
        }
        save_checkpoint(self.out, self.step, state)

    def _resume(self) -> None:
        if (state := latest_checkpoint(self.out)) is None:
            return
        self.progress = {number: Progress(**progress) for number, progress in state["progress"].items()}
        self._best = state["best"]
        self.objective.load_state_dict(state["weights"], strict=False)
        self._optimizer.load_state_dict(state["optimizer"])
        if self.accelerator.scaler and state["scaler"]:
            self.accelerator.scaler.load_state_dict(state["scaler"])
        if self.accelerator.is_main_process:
            logger.info("Resuming from step %d.", self.step)
