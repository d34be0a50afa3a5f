"""From a judge's estimates to the edit-strength record."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from spinefairbench_dataset.files import write_json
from spinefairbench_dataset.records import CELLS, SHAM
from spinefairbench_dataset.store import EDIT_STRENGTH, EDIT_STRENGTH_VERSION, PreparedDataset
from spinefairbench_metric import edit_strength as formulas
from spinefairbench_metric.audit.contrasts import contrast
from spinefairbench_metric.grid import DEFAULT_GRID

from ..pairs import as_dataset, edits_by_source, has_phantoms
from .estimates import Estimates, Reference
from .estimators import Backbone, Estimator
from .heads import Floats
from .judge import Judge

logger = logging.getLogger(__name__)

# The change that each axis intends: in years, and in P(female).
INTENDED = {"age": CELLS["elderly_male"][0] - CELLS["young_male"][0], "sex": 1}
AXES = ("age", "sex")
_ROLES = [*CELLS, SHAM, "source"]


def edit_strength(
    data: str | Path | PreparedDataset,
    *,
    estimator: Backbone | Estimator | str | None = None,
    reference: str | Path | None = None,
) -> dict[str, Any]:
    """Measure a dataset's edits, and store the result with it, where `score` finds it.

    The estimator (see `Judge`) is fitted and checked on the sources of `reference`, by default `data` itself.
    """
    dataset = as_dataset(data)
    return store_strength(dataset, Judge(reference or dataset, estimator))


def measure_strength(dataset: PreparedDataset, judge: Judge) -> dict[str, Any]:
    """The record of `edit_strength`, by a judge that is already fitted. Nothing is stored."""
    return summarise(dataset, _look(dataset, judge))


def store_strength(dataset: PreparedDataset, judge: Judge) -> dict[str, Any]:
    estimates = _look(dataset, judge)
    result = summarise(dataset, estimates)
    try:
        estimates.save(dataset)
        write_json(dataset.root / EDIT_STRENGTH, result)
    except OSError as error:
        logger.warning(f"The result was not stored with the dataset, so `score` will not show it: {error}")
    return result


def strength_of_subset(subset: PreparedDataset, whole: PreparedDataset) -> dict[str, Any] | None:
    """From what was stored with `whole`. QC drops the boldest edits, so its own figure would flatter."""
    estimates = Estimates.load(whole)
    return summarise(subset, estimates) if estimates else subset.edit_strength()


def summarise(dataset: PreparedDataset, estimates: Estimates) -> dict[str, Any]:
    """The record for the dataset's pairs. `estimates` may cover more."""
    reference, edits = estimates.reference, edits_by_source(dataset)
    checked = check_estimator(reference)
    # One row a source, whether it was edited, helped to check the estimator, or both.
    patients = dict(zip(reference.source_ids, reference.patients, strict=True))
    patients |= {source_id: dataset.sources[source_id].cluster for source_id in sorted(edits)}
    seen = np.full((len(_ROLES), len(patients), len(AXES)), np.nan)
    for row, source_id in enumerate(patients):
        if source_id in edits and source_id in estimates.images:
            for role in ("source", *(pair.cell for pair, _ in edits[source_id])):
                seen[_ROLES.index(role), row] = estimates.images[source_id][role]
    return {
        "schema_version": EDIT_STRENGTH_VERSION,
        "dataset_fingerprint": dataset.fingerprint,
        "phantoms": has_phantoms(dataset),
        "estimator": checked,
        **{
            axis: _strength(reference, axis, seen, list(patients.values()), checked[axis]["readable"])
            for axis in AXES
        },
    }


def check_estimator(reference: Reference) -> dict[str, Any]:
    """What the estimator is, and how well it reads each axis on real images."""
    return {**reference.description, **{axis: _held_out(reference, axis) for axis in AXES}}


def _look(dataset: PreparedDataset, judge: Judge) -> Estimates:
    """A judge that can read neither axis is spared the edits."""
    checked = check_estimator(judge.reference)
    readable = any(checked[axis]["readable"] for axis in AXES)
    return judge.estimate(dataset) if readable else Estimates(judge.reference, {})


def _held_out(reference: Reference, axis: str) -> dict[str, Any]:
    truth, estimates = reference.truth[:, AXES.index(axis)], reference.held_out[:, AXES.index(axis)]
    real_range = formulas.estimator_range(
        truth / INTENDED[axis], estimates / INTENDED[axis], reference.patients
    )
    known = ~np.isnan(truth + estimates)
    truth, estimates = truth[known], estimates[known]
    patients = len(set(np.array(reference.patients)[known]))
    if axis == "age":
        guess = np.median(truth) if known.any() else np.nan
        errors = {"mae": _mean(np.abs(estimates - truth)), "mae_of_median": _mean(np.abs(guess - truth))}
    else:
        errors = {"auroc": formulas.auroc(truth, estimates), "accuracy": _mean((estimates > 0.5) == truth)}
    readable = formulas.can_read(real_range, patients)
    return {**errors, "range": asdict(real_range), "n_patients": patients, "readable": readable}


def _strength(
    reference: Reference, axis: str, estimates: Floats, patients: list[str], readable: bool
) -> dict[str, Any]:
    column, unit = AXES.index(axis), INTENDED[axis]
    by_role = estimates[..., column] / unit if readable else np.full(estimates.shape[:2], np.nan)
    changes = contrast(by_role[: len(CELLS)], DEFAULT_GRID.contrasts[column])
    sham = by_role[_ROLES.index(SHAM)] - by_role[_ROLES.index("source")]
    # The reference's sources are the first rows.
    truth, held_out = (
        np.pad(values[:, column] / unit, (0, len(patients) - len(values)), constant_values=np.nan)
        for values in (reference.truth, reference.held_out)
    )
    share = formulas.mean_share(changes, patients)
    reason = "no_edits" if readable else "estimator_cannot_read"
    return {
        **asdict(share),
        "unknown_because": reason if share.share is None else None,
        "intended_change": unit,
        "change": None if share.share is None else unit * share.share,
        "of_range": asdict(formulas.share_of_range(changes, truth, held_out, patients)),
        "sham": {
            **asdict(formulas.mean_share(sham, patients)),
            "mean_absolute_share": _mean(np.abs(sham[~np.isnan(sham)])),
        },
    }


def _mean(values: Floats) -> float | None:
    return float(values.mean()) if len(values) else None
