"""One `generate` job: each process edits its shard of the sources, and the first writes the index."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path

import torch
from accelerate import PartialState
from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_versioned, sha256_file, write_bytes, write_json
from spinefairbench_dataset.records import CELLS, SHAM, ImageFile, Pair, Source
from spinefairbench_dataset.store import INDEX, PreparedDataset, open_dataset, store_image

from ..pairs import load_image
from ..prompts import own_prompt, prompt_for
from ..resuming import check_resumable
from .editor import Editor, Request
from .job import RECORD, TRAINED_ON, GenerationJob
from .loading import load_editor, precision_on

logger = logging.getLogger(__name__)

_RECEIPT_VERSION = "spinefairbench-edits-v1"


def run_generation(job: GenerationJob) -> PreparedDataset:
    # A resumed job may leave one shard with days more to do than another.
    state = PartialState(timeout=timedelta(days=7))
    resolution = job.weights.resolution
    record = {**job.record, "precision": precision_on(state.device, job.options), "resolution": resolution}
    job = replace(job, record=record)
    check_resumable(job.out / RECORD, record)
    shard = sorted(job.masks.kept)[state.process_index :: state.num_processes]
    pending = [source_id for source_id in shard if not _is_done(job.out, source_id)]
    if len(pending) < len(shard):
        logger.info("%d of %d sources are already edited.", len(shard) - len(pending), len(shard))

    # Weights that do not load must leave the folder free for the next attempt.
    editor = load_editor(job.weights, job.recipe, job.options, state.device) if pending else None
    if state.is_main_process:
        write_json(job.out / RECORD, record)
    state.wait_for_everyone()
    if editor:
        with tqdm(
            desc="Editing", total=len(pending), unit="source", disable=not state.is_main_process
        ) as bar:
            for start in range(0, len(pending), job.options.batch_size):
                batch = pending[start : start + job.options.batch_size]
                _edit(editor, job, [job.dataset.sources[source_id] for source_id in batch])
                bar.update(len(batch))
    state.wait_for_everyone()
    if state.is_main_process:
        _write_index(job, state.device)
    state.wait_for_everyone()
    return open_dataset(job.out)


def _prompts(source: Source) -> dict[str, str]:
    """By cell. A source of unknown age or sex has no sham."""
    prompts = {cell: prompt_for(age, sex) for cell, (age, sex) in CELLS.items()}
    own = own_prompt(source)
    return {**prompts, SHAM: own} if own else prompts


def _edit(editor: Editor, job: GenerationJob, sources: Sequence[Source]) -> None:
    requests = [
        Request(
            load_image(job.dataset, source.image),
            list(_prompts(source).values()),
            own_prompt(source),
            job.masks.image(source.source_id),
        )
        for source in sources
    ]
    for source, request, edits in zip(sources, requests, editor.edit(requests), strict=True):
        images = dict(zip(_prompts(source), edits, strict=True)) | (
            {"mask": request.mask} if request.mask else {}
        )
        files = {name: store_image(job.out, source.source_id, name, image) for name, image in images.items()}
        # Byte for byte, so that the source keeps its hash.
        files["source"] = ImageFile(f"images/{source.source_id}/source.png", source.image.sha256)
        write_bytes(job.out / files["source"].path, job.dataset.path(source.image).read_bytes())
        receipt = {
            "schema_version": _RECEIPT_VERSION,
            "files": {n: asdict(file) for n, file in files.items()},
        }
        write_json(_receipt_path(job.out, source.source_id), receipt)


def _receipt_path(out: Path, source_id: str) -> Path:
    """Written after a source's images, whose hashes it lists."""
    return out / "receipts" / f"{source_id}.json"


def _stored_files(out: Path, source_id: str) -> Mapping[str, ImageFile]:
    receipt = read_versioned(_receipt_path(out, source_id), _RECEIPT_VERSION)
    return {name: ImageFile(**file) for name, file in receipt["files"].items()}


def _is_done(out: Path, source_id: str) -> bool:
    try:
        return all(
            sha256_file(out / file.path) == file.sha256 for file in _stored_files(out, source_id).values()
        )
    except (InputError, FileNotFoundError):
        return False


def _write_index(job: GenerationJob, device: torch.device) -> None:
    sources, pairs = {}, []
    for source_id in job.masks.kept:
        source, files = job.dataset.sources[source_id], _stored_files(job.out, source_id)
        sources[source_id] = replace(source, image=files["source"], mask=files.get("mask"))
        flags = (TRAINED_ON,) if source.image.sha256 in job.weights.trained_on else ()
        pairs += [Pair(source_id, cell, files[cell], flags=flags) for cell in _prompts(source)]
    versions = {name: version(name) for name in ("torch", "diffusers", "peft", "transformers")}
    provenance = {
        "generation": {**job.record, "device": device.type, "versions": versions},
        "masks": job.masks.record(),
        "sources": {"kind": job.dataset.kind, "fingerprint": job.dataset.fingerprint},
    }
    dataset = PreparedDataset(
        job.out, "generated", sources, pairs, prompts=job.dataset.prompts, provenance=provenance
    )
    # An index of these very images may hold their QC results by now.
    if not (job.out / INDEX).exists() or open_dataset(job.out).fingerprint != dataset.fingerprint:
        dataset.save()
