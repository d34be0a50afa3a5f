"""Edits of two validation sources, with no mask, to show what the model has learned."""

from collections.abc import Sequence

from spinefairbench_dataset.files import atomic_path

from ..editing.finishing import edit
from ..editing.requests import Editor, Request
from ..grids import image_grid
from ..prompts import PEOPLE, Person
from .job import TrainingJob
from .split import Example

_SOURCES = 2


def save_samples(editor: Editor, examples: Sequence[Example], job: TrainingJob, step: int) -> None:
    rows, labels = [], []
    for example in examples[:_SOURCES]:
        source = example.source
        request = Request(example.image(), list(PEOPLE.values()), Person.of(source), view=source.view)
        rows.append([request.image, *edit(editor, request, job.sample_recipe)])
        labels.append(f"{int(example.age)}, {example.sex}")
    with atomic_path(job.out / "samples" / f"step-{step:06d}.png") as temporary:
        image_grid(["source", *PEOPLE], rows, labels).save(temporary)
