"""Train an atlas for each projection, on the CPU. Each is one stage."""

import logging
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import write_json

from ..atlas import teacher
from ..atlas.changes import Atlas, save_atlases, traits
from ..atlas.contents import ATLAS_FILE, AtlasContents, projection
from ..atlas.fitting import Cohort, Learner, Matching
from ..editing.morphing import AtlasEditor
from ..prompts import Person
from ..weights import TRAINING_RECORD
from .checkpoints import latest_checkpoint, save_checkpoint
from .job import TrainingJob
from .randomness import seeded
from .samples import save_samples
from .split import Example, describe_counts
from .stages import Progress

logger = logging.getLogger(__name__)

# Of each sex. With fewer, the changes are mostly those of a few patients.
MIN_FILMS = 10
# A step takes a second, and a checkpoint next to nothing.
_MOST_UNSAVED_STEPS = 50


@dataclass(frozen=True)
class _Group:
    name: str
    train: list[Example]
    validation: list[Example]


def train_atlas(job: TrainingJob) -> list[dict[str, Any]]:
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise InputError("An atlas trains in one process, on the CPU. Run `spinefairbench train` itself.")
    groups, recipe = _groups(job), job.recipe
    network = teacher.Teacher(recipe.teacher) if recipe.atlas_steps else None
    write_json(job.out / TRAINING_RECORD, job.record)
    logger.info("%s", describe_counts(job.split.counts()))
    atlases, history = [], []
    for number, group in enumerate(groups, 1):
        logger.info("Stage %d: an atlas of %d %s films.", number, len(group.train), group.name)
        atlas, progress = _fit(job, number, group, network)
        atlases.append(atlas)
        history.append(
            {"steps": progress.step, "best_step": progress.step, "validations": progress.validations}
        )
        editor = AtlasEditor({group.name: atlas}, job.sample_recipe, recipe.resolution)
        save_samples(editor, group.validation or group.train, job, number * max(1, recipe.atlas_steps))
    contents = AtlasContents(
        [group.name for group in groups], recipe.resolution, recipe.teacher if network else None
    )
    save_atlases(job.out / ATLAS_FILE, contents, atlases)
    write_json(job.out / TRAINING_RECORD, {**job.record, "stages": history, "finished": True})
    return history


def _by_projection(examples: Sequence[Example]) -> defaultdict[str, list[Example]]:
    grouped = defaultdict(list)
    for example in examples:
        grouped[projection(example.source.view)].append(example)
    return grouped


def _groups(job: TrainingJob) -> list[_Group]:
    train, validation = _by_projection(job.split.train), _by_projection(job.split.validation)
    groups = []
    for name, examples in sorted(train.items()):
        women = sum(example.sex == "female" for example in examples)
        if min(women, len(examples) - women) >= MIN_FILMS and len({example.age for example in examples}) > 1:
            groups.append(_Group(name, examples, validation[name]))
        else:
            logger.warning(
                "No atlas for the view %s: its %d films are too few, or too alike.", name, len(examples)
            )
    if not groups:
        raise InputError(
            f"An atlas needs {MIN_FILMS} women and {MIN_FILMS} men of several ages in one view, and hundreds "
            "to do well. Add films, or their metadata."
        )
    return groups


def _cohort(examples: Sequence[Example], templates: Sequence[Tensor] | None = None) -> Cohort:
    side = (teacher.SIDE, teacher.SIDE)
    films = np.stack(
        [np.asarray(e.image().resize(side)) for e in tqdm(examples, "Reading", disable=None, delay=1)]
    )
    people = [Person(example.age, example.sex) for example in examples]
    return Cohort.of(torch.from_numpy(films)[:, None].float(), traits(people), templates)


def _design(cohort: Cohort, examples: Sequence[Example]) -> Tensor:
    """The traits, and a mean for each view: the bedside AP film has older patients than the upright PA."""
    views = [example.source.view for example in examples]
    shown = [[view == each for each in dict.fromkeys(views)] for view in views]
    return torch.cat([cohort.traits - cohort.traits.mean(0), torch.tensor(shown)], 1)


def _fit(
    job: TrainingJob, number: int, group: _Group, network: teacher.Teacher | None
) -> tuple[Atlas, Progress]:
    cohort = _cohort(group.train)
    design = _design(cohort, group.train)
    learner, progress = Learner(cohort, design), Progress()
    if network:
        matching = Matching(teacher.Lesson(network, cohort.films, design))
        progress.step = _refine(job, number, learner, matching, cohort)
        if group.validation:
            unseen = _cohort(group.validation, cohort.registration.templates)
            progress.validations.append((progress.step, matching.shortfall(learner, unseen)))
    return learner.atlas(), progress


def _refine(job: TrainingJob, number: int, learner: Learner, matching: Matching, cohort: Cohort) -> int:
    recipe, folder, steps = job.recipe, job.out / f"stage-{number}", job.recipe.atlas_steps
    model, start = nn.ModuleList([learner, matching]), 0
    optimizer = torch.optim.Adam(learner.parameters(), betas=(0.8, 0.98), eps=1e-6)
    if state := latest_checkpoint(folder):
        model.load_state_dict(state["weights"])
        optimizer.load_state_dict(state["optimizer"])
        start = state["step"]
    for step in tqdm(range(start + 1, steps + 1), f"Stage {number}", total=steps, initial=start):
        # The long fall to zero averages out the small batches' noise.
        schedule = min(1, step / max(1, recipe.warmup_steps), 1.5 * (1 - (step - 1) / steps))
        optimizer.param_groups[0]["lr"] = recipe.learning_rate * schedule
        optimizer.zero_grad()
        matching(learner, cohort, recipe.batch_size, seeded(recipe.seed, number, step)).backward()
        optimizer.step()
        if step % min(job.options.checkpointing_steps, _MOST_UNSAVED_STEPS) == 0 or step == steps:
            save_checkpoint(
                folder,
                step,
                {"step": step, "weights": model.state_dict(), "optimizer": optimizer.state_dict()},
            )
    return steps
