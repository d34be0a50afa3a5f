"""`probe grounding`: ask about each finding with and without its evidence."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import Problems
from spinefairbench_dataset.store import PreparedDataset, open_dataset
from spinefairbench_metric.bootstrap import SEED

from ...providers import Model
from ...runs import RunOptions, collect
from ...runs.results import check_own_folder
from ..results import dry_run_result, model_label, save_result
from .analysis import analyse
from .boxes import with_boxes
from .cases import build_cases
from .plan import CHECK_CASES, NAME, SIZE, grounding_plan, read_answers
from .records import Case, GroundingRun, read_grounding_run
from .summary import summarise
from .vision import load_backbone, vision_only_answers

_SIZES = range(32, 4097)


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
    compare: Sequence[str | Path] = (),
    seed: int = SEED,
    **options: Any,
) -> dict[str, Any]:
    """Find out whether a model's answers depend on the image. The same call resumes.

    `vision_baseline` names a backbone for the linear probe, and `compare` other models' grounding runs.
    `options` are the other fields of `RunOptions`. The result is also left in `out`, as `result.json`.
    """
    _check_settings(limit, size, check_cases, seed)
    run_options = RunOptions(model, out, **options)
    check_own_folder(run_options.folder, [NAME])
    data = with_boxes(open_dataset(dataset), Path(boxes)) if boxes else open_dataset(dataset)
    others = _runs_to_compare(compare, run_options.model_name, data, size)
    cases = build_cases(data, limit)
    vision_only = None
    if vision_baseline and not run_options.dry_run:
        # First, so that a missing backbone is found before money is spent.
        vision_only = vision_only_answers(data, cases, size, load_backbone(vision_baseline))

    replies = collect(grounding_plan(data, cases, size, check_cases), run_options)
    status = replies.status
    if run_options.dry_run:
        return dry_run_result(NAME, status)
    answers = read_answers(replies)
    run = GroundingRun(status.model, status.simulated, data.root, data.fingerprint, size, cases, answers)
    run.save(run_options.folder)

    analysis, counts = analyse(run, vision_only, others, seed), _counts(data, cases)
    phantoms = any(data.sources[case.source_id].origin == "phantom" for case in cases)
    figures = {
        "category": analysis.metrics.category,
        "dataset_fingerprint": data.fingerprint,
        "phantoms": phantoms,
        "settings": {"size": size, "vision_baseline": vision_baseline, "seed": seed},
        "counts": counts,
        **asdict(analysis),
    }
    summary = summarise(model_label(status.model, status.simulated), analysis, counts, phantoms)
    return save_result(NAME, [status], figures, summary)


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


def _counts(dataset: PreparedDataset, cases: Sequence[Case]) -> dict[str, int]:
    unmasked = [case for case in cases if case.present and not case.target]
    return {
        "cases": len(cases),
        "present": sum(case.present for case in cases),
        "sources": len({case.source_id for case in cases}),
        "patients": len({case.cluster for case in cases}),
        "boxed": sum(case.target is not None for case in cases),
        "no_room_for_control": sum(
            any(box.label == case.finding for box in dataset.sources[case.source_id].boxes)
            for case in unmasked
        ),
        "no_swap": sum(case.swap_source_id is None for case in cases),
    }
