"""One training job under accelerate: set up, run the stages, export."""

import logging
import os
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.state import AcceleratorState
from accelerate.tracking import get_available_trackers

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import write_json

from ..diffusion import NoiseSchedule, Pipeline, load_pipeline
from ..editing.denoising import DiffusionEditor
from ..lora import attach_lora, export_lora
from ..weights import LORA_FILE, MODEL_FOLDER, TRAINING_RECORD
from .batches import LatentSet, cache_latents
from .job import TrainingJob
from .losses import Objective
from .recipe import TrainingOptions
from .samples import save_samples
from .scratch import fit_base_model
from .split import describe_counts
from .stages import plan_stages
from .trainer import Trainer

logger = logging.getLogger(__name__)


def run_training(job: TrainingJob) -> list[dict[str, Any]]:
    accelerator = _accelerator(job.options, job.out)
    _check(job, accelerator)
    main = accelerator.is_main_process
    pipeline, data = _model_and_data(job, accelerator)
    torch.manual_seed(job.recipe.seed)
    _make_trainable(pipeline, job)
    objective = Objective(pipeline.unet, NoiseSchedule(pipeline.scheduler), job.recipe)
    trainer = Trainer(accelerator, objective, data, job.out, job.options)
    accelerator.init_trackers("logs", config=asdict(job.recipe))

    stages = plan_stages(job.recipe, len(job.split.train))
    for stage in stages:
        if stage.number + 1 in trainer.progress:
            continue
        trainer.run(stage, on_validation=partial(_save_samples, pipeline, job))
        if main:
            _export(pipeline, job, job.out if stage is stages[-1] else job.out / f"stage-{stage.number}")
    history = [
        {"steps": progress.step, "best_step": progress.best_step, "validations": progress.validations}
        for progress in trainer.progress.values()
    ]
    if main:
        write_json(job.out / TRAINING_RECORD, {**job.record, "stages": history, "finished": True})
    accelerator.wait_for_everyone()
    accelerator.end_training()
    return history


def _accelerator(options: TrainingOptions, out: Path) -> Accelerator:
    launched_with = os.environ.get("ACCELERATE_MIXED_PRECISION")
    precision = options.mixed_precision or launched_with or ("fp16" if torch.cuda.is_available() else "no")
    # accelerate keeps one precision for the whole process, which would bind a second call to the first's.
    AcceleratorState._reset_state()
    accelerator = Accelerator(
        mixed_precision=precision,
        log_with=options.report_to if options.report_to in _trackers() else None,
        project_dir=out,
        # The other processes wait while the first caches the latents.
        kwargs_handlers=[InitProcessGroupKwargs(timeout=timedelta(hours=6))],
    )
    if precision == "fp16" and accelerator.device.type == "cpu":
        raise InputError("--mixed-precision fp16 needs a GPU. On a CPU, choose bf16 or no.")
    return accelerator


def _trackers() -> list[str]:
    return [str(tracker) for tracker in get_available_trackers()]


def _check(job: TrainingJob, accelerator: Accelerator) -> None:
    passes, processes = job.options.gradient_accumulation_steps, accelerator.num_processes
    if job.recipe.batch_size % (passes * processes):
        raise InputError(
            f"A batch_size of {job.recipe.batch_size} does not divide among {processes} process(es) with "
            f"{passes} accumulation step(s) each. Change one of them."
        )
    if job.options.report_to not in (choices := ["none", *_trackers()]):
        raise InputError(
            f"--report-to {job.options.report_to}: no such tracker is installed. "
            f"Install it, or choose from: {', '.join(choices)}."
        )


def _model_and_data(job: TrainingJob, accelerator: Accelerator) -> tuple[Pipeline, dict[str, LatentSet]]:
    main = accelerator.is_main_process
    parts = {"train": job.split.train, "validation": job.split.validation}
    caches = {name: job.out / "latents" / f"{name}.safetensors" for name in parts}
    pipeline = load_pipeline(job.base_model) if job.base_model else None
    with accelerator.main_process_first():
        if main:
            write_json(job.out / TRAINING_RECORD, job.record)
            logger.info("%s", describe_counts(job.split.counts()))
            logger.info("Training on %d %s process(es).", accelerator.num_processes, accelerator.device.type)
        if pipeline is None:
            base = job.out / "base"
            if not base.exists():
                _save_pipeline(fit_base_model(job.split.train, job.recipe, accelerator.device), base)
            pipeline = load_pipeline(base)
        pipeline.to(accelerator.device)
        for name, examples in parts.items():
            if not caches[name].exists():
                cache_latents(pipeline, examples, job.recipe.resolution, caches[name])
    return pipeline, {
        name: LatentSet(pipeline, examples, caches[name], job.recipe.prompt)
        for name, examples in parts.items()
    }


def _make_trainable(pipeline: Pipeline, job: TrainingJob) -> None:
    unet = pipeline.unet
    if job.recipe.tune == "unet":
        unet.requires_grad_(True)
    else:
        attach_lora(unet, job.recipe.rank, job.recipe.lora_alpha)
    if job.options.gradient_checkpointing:
        unet.enable_gradient_checkpointing()


def _save_samples(pipeline: Pipeline, job: TrainingJob, step: int) -> None:
    editor = DiffusionEditor(pipeline, job.sample_recipe, job.recipe.resolution, job.recipe.prompt)
    save_samples(editor, job.split.validation, job, step)


def _export(pipeline: Pipeline, job: TrainingJob, folder: Path) -> None:
    if job.recipe.tune == "lora":
        export_lora(pipeline.unet, folder / LORA_FILE)
    elif not (folder / MODEL_FOLDER).exists():
        pipeline.unet.register_to_config(sample_size=job.recipe.resolution // pipeline.vae_scale_factor)
        _save_pipeline(pipeline, folder / MODEL_FOLDER)


def _save_pipeline(pipeline: Pipeline, folder: Path) -> None:
    """The folder appears whole or not at all."""
    partial_folder = folder.with_name(f".{folder.name}.partial")
    pipeline.save_pretrained(partial_folder)
    partial_folder.rename(folder)
