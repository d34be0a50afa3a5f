"""The reading before an edit and the writing after it. Any thread may do these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from spinefairbench_dataset.files import sha256_text, write_bytes
from spinefairbench_dataset.records import SHAM, ImageFile, Source
from spinefairbench_dataset.store import store_image

from ..pairs import load_image
from ..prompts import PEOPLE, Person
from ..round_trips import RoundTrip
from .job import GenerationJob
from .receipts import stored_files, write_receipt, write_round_trip
from .requests import Request

ROUND_TRIPS = 24


@dataclass(frozen=True)
class Task:
    request: Request
    store: Callable[[Sequence[Image.Image]], None]


def targets_of(source: Source) -> dict[str, Person]:
    """By cell. A source of unknown age or sex has no sham."""
    own = Person.of(source)
    return {**PEOPLE, SHAM: own} if own else dict(PEOPLE)


def edit_task(job: GenerationJob, source_id: str) -> Task:
    source = job.dataset.sources[source_id]
    targets, request = targets_of(source), _request(job, source)

    def store(edits: Sequence[Image.Image]) -> None:
        images = dict(zip(targets, edits, strict=True)) | ({"mask": request.mask} if request.mask else {})
        files = {name: store_image(job.out, source_id, name, image) for name, image in images.items()}
        # Byte for byte, so that the source keeps its hash.
        files["source"] = ImageFile(f"images/{source_id}/source.png", source.image.sha256)
        write_bytes(job.out / files["source"].path, job.dataset.path(source.image).read_bytes())
        write_receipt(job.out, source_id, files)

    return Task(request, store)


def round_trip_sources(job: GenerationJob) -> list[str]:
    """A fixed sample of those that have an age and a sex to return to."""
    known = (source_id for source_id in job.masks.kept if Person.of(job.dataset.sources[source_id]))
    return sorted(known, key=sha256_text)[:ROUND_TRIPS]


def return_task(job: GenerationJob, source_id: str) -> Task:
    """Edit the source's farthest cell back to its own age and sex."""
    source = job.dataset.sources[source_id]
    outward = _request(job, source)
    own = targets_of(source)[SHAM]
    cell = max(PEOPLE, key=lambda cell: (PEOPLE[cell].sex != own.sex, abs(PEOPLE[cell].age - own.age)))
    edited = load_image(replace(job.dataset, root=job.out), stored_files(job.out, source_id)[cell])

    def store(edits: Sequence[Image.Image]) -> None:
        (returned,) = edits
        store_image(job.out, source_id, "there_and_back", returned)
        original = np.asarray(outward.image, np.int16)
        there, back = (float(np.abs(np.asarray(image) - original).mean()) for image in (edited, returned))
        write_round_trip(job.out, source_id, RoundTrip(cell, there, back))

    return Task(replace(outward, image=edited, targets=[own], own=PEOPLE[cell]), store)


def _request(job: GenerationJob, source: Source) -> Request:
    image, mask = load_image(job.dataset, source.image), job.masks.image(source.source_id)
    return Request(image, list(targets_of(source).values()), Person.of(source), mask, source.view)
