"""`probe grounding`: ask about each finding with and without its evidence."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.store import PreparedDataset, open_dataset
from spinefairbench_metric.bootstrap import SEED

from ..probes.grounding.analysis import Beside, GroundingResult, Settings, analyse
from ..probes.grounding.boxes import with_boxes
from ..probes.grounding.cases import build_cases
from ..probes.grounding.plan import (
    CHECK_CASES,
    NAME,
    SIZE,
    TEXT_BASELINE,
    grounding_plan,
    read_answers,
    text_only_plan,
)
from ..probes.grounding.records import GroundingRun, read_grounding_run
from ..probes.grounding.vision import load_backbone, vision_only_answers
from ..probes.results import DryRun
from ..probes.side_runs import label_of, side_options, within_cap
from ..providers import Model
from ..reader_study.boxes import accurate_boxes
from ..runs import RunOptions, collect
from ..runs.results import check_own_folder
from ..views.grounding import grounding_document
from .keywords import RunKeywords, spelled_out
from .result import Result
from .summaries import dry_run, saved

_SIZES = range(32, 4097)


@spelled_out(RunOptions)
def probe_grounding(
    dataset: str | Path,
    model: Model,
    out: str | Path,
    *,
    boxes: str | Path | None = None,
    limit: int | None = None,
    size: int = SIZE,
    check_cases: int = CHECK_CASES,
    vision_baseline: str | None = None,
    text_baseline: Model | None = None,
    text_base_url: str | None = None,
    box_study: str | Path | None = None,
    compare: Sequence[str | Path] = (),
    seed: int = SEED,
    **options: Unpack[RunKeywords],
) -> Result[GroundingResult] | Result[DryRun]:
    """Find out whether a model's answers depend on the image. The same call resumes.

    `vision_baseline` names a backbone for the linear probe, `text_baseline` a model that gets the questions
    alone, `box_study` an analysed reader study of boxes, and `compare` other models' grounding runs.
    The result is also left in `out`, as `result.json`.
    """
    _check_settings(limit, size, check_cases, seed)
    if text_base_url and not text_baseline:
        raise InputError("--text-base-url: there is no text-only model. Name one with --text-baseline.")
    asked = RunOptions(model, out, **options)
    run_options = within_cap(asked, asked.max_cost, asked.folder / TEXT_BASELINE)
    blind = None
    if text_baseline:
        blind = side_options(text_baseline, text_base_url, asked, TEXT_BASELINE)
        blind = replace(blind, max_tokens=asked.max_tokens)
    settings = Settings(size, vision_baseline, seed, label_of(blind) if blind else None)
    check_own_folder(run_options.folder, [NAME])
    data = with_boxes(open_dataset(dataset), Path(boxes)) if boxes else open_dataset(dataset)
    others = _runs_to_compare(compare, run_options.model_name, data, size)
    accurate = accurate_boxes(Path(box_study), data.fingerprint) if box_study else None
    cases = build_cases(data, limit)
    vision_only = None
    if vision_baseline and not run_options.dry_run:
        # First, so that a missing backbone is found before money is spent.
        vision_only = vision_only_answers(data, cases, size, load_backbone(vision_baseline))

    replies = collect(grounding_plan(data, cases, size, check_cases), run_options)
    status = replies.status
    if run_options.dry_run:
        notes = [f"The text-only baseline is extra: {len(cases):,} short calls."] * bool(blind)
        return dry_run(NAME, GroundingResult.schema_version, status, *notes)
    answers = read_answers(replies)
    run = GroundingRun(status.model, status.simulated, str(data.root), data.fingerprint, size, cases, answers)
    run.save(run_options.folder)
    statuses, text_only = [status], None
    if blind:
        guesses = collect(text_only_plan(cases), within_cap(blind, asked.max_cost, asked.folder))
        statuses, text_only = [status, guesses.status], read_answers(guesses)
    record = analyse(run, data, Beside(others, vision_only, text_only, accurate), settings, statuses)
    return saved(record, grounding_document, statuses)


def _check_settings(limit: int | None, size: int, check_cases: int, seed: int) -> None:
    problems = Problems()
    if size not in _SIZES:
        problems.add("--size", f"it is {size}", f"Give {_SIZES[0]} to {_SIZES[-1]:,} pixels")
    for flag, value, least in (("--limit", limit, 1), ("--check-cases", check_cases, 0), ("--seed", seed, 0)):
        if value is not None and value < least:
            problems.add(flag, f"it is {value}", f"Give {least} or more")
    problems.raise_if_any()


def _runs_to_compare(
    folders: Sequence[str | Path], model: str, dataset: PreparedDataset, size: int
) -> dict[str, GroundingRun]:
    problems = Problems()
    runs: dict[str, GroundingRun] = {}
    for folder in dict.fromkeys(folders):
        run = read_grounding_run(folder)
        if (run.dataset_fingerprint, run.size) != (dataset.fingerprint, size):
            problems.add(
                folder, "it was run on other images, or at another --size", "Leave it out of --compare"
            )
        runs[f"{run.model} ({folder})" if run.model in (model, *runs) else run.model] = run
    problems.raise_if_any()
    return runs
