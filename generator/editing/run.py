"""One `generate` job: each process edits its shard of the sources, and the first writes the index."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from datetime import timedelta
from importlib.metadata import version

import loky
import torch
from accelerate import PartialState
from tqdm import tqdm

from spinefairbench_dataset.files import write_json
from spinefairbench_dataset.records import Pair
from spinefairbench_dataset.store import INDEX, PreparedDataset, open_dataset

from ..resuming import check_resumable
from ..round_trips import PROVENANCE_KEY
from .finishing import finish
from .job import RECORD, TRAINED_ON, GenerationJob
from .loading import device_for, load_editor, precision_on
from .overlap import overlap
from .pacing import Pacer
from .receipts import is_done, stored_files, stored_round_trip
from .requests import Draft, Request
from .tasks import Task, edit_task, return_task, round_trip_sources, targets_of

logger = logging.getLogger(__name__)

# Each thread holds a source's edits at full size, and more than these would outrun any GPU.
_MOST_THREADS = 16


def run_generation(job: GenerationJob) -> PreparedDataset:
    # A resumed job may leave one shard with days more to do than another.
    state = PartialState(timeout=timedelta(days=7))
    device = device_for(job.weights, state.device)
    record = {
        **job.record,
        "precision": precision_on(device, job.options),
        "resolution": job.weights.resolution,
    }
    job = replace(job, record=record)
    check_resumable(job.out / RECORD, record)
    shard = sorted(job.masks.kept)[state.process_index :: state.num_processes]
    pending = [source_id for source_id in shard if not is_done(job.out, source_id)]
    if len(pending) < len(shard):
        logger.info("%d of %d sources are already edited.", len(shard) - len(pending), len(shard))
    sample = set() if (job.out / INDEX).exists() else set(round_trip_sources(job))
    returns = [name for name in shard if name in sample and not stored_round_trip(job.out, name)]

    # Weights that do not load must leave the folder free for the next attempt.
    editor = load_editor(job.weights, job.recipe, job.options, device) if pending or returns else None
    if state.is_main_process:
        write_json(job.out / RECORD, record)
    state.wait_for_everyone()
    if editor:
        pacer = Pacer(editor, job.options, len(pending), gpu=device.type == "cuda")
        _work(job, pacer, state, "Editing", edit_task, pending)
        _work(job, pacer, state, "Editing back", return_task, returns)
    state.wait_for_everyone()
    if state.is_main_process:
        _write_index(job, device)
    state.wait_for_everyone()
    return open_dataset(job.out)


def _work(
    job: GenerationJob,
    pacer: Pacer,
    state: PartialState,
    title: str,
    make_task: Callable[[GenerationJob, str], Task],
    source_ids: Sequence[str],
) -> None:
    def read(source_id: str) -> tuple[Task, Request]:
        task = make_task(job, source_id)
        return task, task.request.shrunk(pacer.editor.resolution)

    def write(drafted: tuple[Task, list[Draft]]) -> None:
        task, drafts = drafted
        task.store(finish(drafts, task.request, job.recipe))
        with bar.get_lock():
            bar.update()

    threads = min(_MOST_THREADS, max(1, loky.cpu_count() // state.num_processes))
    quiet = not (source_ids and state.is_main_process)
    with tqdm(desc=title, total=len(source_ids), unit="source", disable=quiet) as bar:
        overlap(
            source_ids, read, pacer.drafts, write, threads=threads, backlog=threads + 2 * pacer.batch_size
        )


def _write_index(job: GenerationJob, device: torch.device) -> None:
    sources, pairs = {}, []
    for source_id in job.masks.kept:
        source, files = job.dataset.sources[source_id], stored_files(job.out, source_id)
        sources[source_id] = replace(source, image=files["source"], mask=files.get("mask"))
        flags = (TRAINED_ON,) if source.image.sha256 in job.weights.trained_on else ()
        pairs += [Pair(source_id, cell, files[cell], flags=flags) for cell in targets_of(source)]
    versions = {name: version(name) for name in ("torch", "diffusers", "peft", "transformers")}
    trips = {name: stored_round_trip(job.out, name) for name in round_trip_sources(job)}
    provenance = {
        "generation": {**job.record, "device": device.type, "versions": versions},
        "masks": job.masks.record(),
        "sources": {"kind": job.dataset.kind, "fingerprint": job.dataset.fingerprint},
        PROVENANCE_KEY: {name: asdict(trip) for name, trip in trips.items() if trip},
    }
    dataset = PreparedDataset(
        job.out, "generated", sources, pairs, prompts=job.dataset.prompts, provenance=provenance
    )
    # An index of these very images may hold their QC results by now.
    if not (job.out / INDEX).exists() or open_dataset(job.out).fingerprint != dataset.fingerprint:
        dataset.save()
