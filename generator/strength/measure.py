"""From a judge's estimates to the edit-strength record."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import write_json
from spinefairbench_dataset.records import CELLS, SHAM
from spinefairbench_dataset.store import EDIT_STRENGTH, EDIT_STRENGTH_VERSION, PreparedDataset
from spinefairbench_metric import edit_strength as formulas
from spinefairbench_metric.edit_strength import AXES, along

from ..pairs import as_dataset, edits_by_source, has_phantoms
from ..round_trips import restored_shares
from .artefacts import QUALITIES, find_artefacts, measure_qualities
from .estimates import Estimates, Reference
from .estimators import Backbone, Estimator
from .heads import Floats
from .judge import Judge
from .records import AgeCheck, AxisStrength, SexCheck, Sham

logger = logging.getLogger(__name__)

# The change that each axis intends: in years, and in P(female).
INTENDED = {"age": CELLS["elderly_male"][0] - CELLS["young_male"][0], "sex": 1}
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
    check_independent(estimator, dataset.provenance.get("generation", {}).get("teacher"))
    return store_strength(dataset, Judge(reference or dataset, estimator))


def check_independent(estimator: Backbone | Estimator | str | None, teacher: str | None) -> None:
    backbone = estimator or Backbone()
    if isinstance(backbone, Backbone) and backbone.name == teacher:
        raise InputError(
            f"{teacher}: it taught this generator, so it would flatter the edits. Name another --backbone."
        )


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
    clusters = list(patients.values())
    seen = _by_role(dataset, patients, estimates.images, len(AXES))
    # In units of the intended change, and unknown where the estimator is not to be trusted.
    seen /= [INTENDED[axis] if checked[axis]["readable"] else np.nan for axis in AXES]
    looks = _by_role(dataset, patients, estimates.qualities, len(QUALITIES))
    restored = restored_shares(dataset)
    artefacts = find_artefacts(
        looks[: len(CELLS)],
        looks[_ROLES.index("source")],
        clusters,
        {edited: _of_range(reference, seen, edited, read, clusters) for edited, read in (AXES, AXES[::-1])},
        formulas.mean_share(np.array([restored.get(source_id, np.nan) for source_id in patients]), clusters),
    )
    return {
        "schema_version": EDIT_STRENGTH_VERSION,
        "dataset_fingerprint": dataset.fingerprint,
        "phantoms": has_phantoms(dataset),
        "estimator": checked,
        **{
            axis: asdict(_strength(reference, axis, seen, clusters, checked[axis]["readable"]))
            for axis in AXES
        },
        "artefacts": asdict(artefacts),
    }


def check_estimator(reference: Reference) -> dict[str, Any]:
    """What the estimator is, and how well it reads each axis on real images."""
    return {**reference.description, **{axis: asdict(_held_out(reference, axis)) for axis in AXES}}


def _look(dataset: PreparedDataset, judge: Judge) -> Estimates:
    """A judge that can read neither axis is spared the edits."""
    checked = check_estimator(judge.reference)
    readable = any(checked[axis]["readable"] for axis in AXES)
    estimates = judge.estimate(dataset) if readable else Estimates(judge.reference, {})
    return replace(estimates, qualities=measure_qualities(dataset))


def _by_role(
    dataset: PreparedDataset,
    source_ids: Collection[str],
    table: Mapping[str, Mapping[str, Floats]],
    width: int,
) -> Floats:
    """Roles × sources × `width`, with NaN for a pair that the dataset lacks."""
    edits = edits_by_source(dataset)
    values = np.full((len(_ROLES), len(source_ids), width), np.nan)
    for row, source_id in enumerate(source_ids):
        if source_id in edits and source_id in table:
            for role in ("source", *(pair.cell for pair, _ in edits[source_id])):
                values[_ROLES.index(role), row] = table[source_id].get(role, np.nan)
    return values


def _held_out(reference: Reference, axis: str) -> AgeCheck | SexCheck:
    truth, estimates = reference.truth[:, AXES.index(axis)], reference.held_out[:, AXES.index(axis)]
    real_range = formulas.estimator_range(
        truth / INTENDED[axis], estimates / INTENDED[axis], reference.patients
    )
    known = ~np.isnan(truth + estimates)
    truth, estimates = truth[known], estimates[known]
    patients = len(set(np.array(reference.patients)[known]))
    check = real_range, patients, formulas.can_read(real_range, patients)
    if axis == "age":
        guess = np.median(truth) if known.any() else np.nan
        return AgeCheck(*check, _mean(np.abs(estimates - truth)), _mean(np.abs(guess - truth)))
    return SexCheck(*check, formulas.auroc(truth, estimates), _mean((estimates > 0.5) == truth))


def _of_range(
    reference: Reference, seen: Floats, edited: str, read: str, patients: list[str]
) -> formulas.Share:
    """How far the edits along one axis move the estimates of the same axis, or of the other."""
    column = AXES.index(read)
    # The reference's sources are the first rows.
    truth, held_out = (
        np.pad(values[:, column] / INTENDED[read], (0, len(patients) - len(values)), constant_values=np.nan)
        for values in (reference.truth, reference.held_out)
    )
    return formulas.share_of_range(along(edited, seen[: len(CELLS), :, column]), truth, held_out, patients)


def _strength(
    reference: Reference, axis: str, seen: Floats, patients: list[str], readable: bool
) -> AxisStrength:
    by_role, unit = seen[..., AXES.index(axis)], INTENDED[axis]
    sham = by_role[_ROLES.index(SHAM)] - by_role[_ROLES.index("source")]
    share = formulas.mean_share(along(axis, by_role[: len(CELLS)]), patients)
    return AxisStrength(
        **vars(share),
        unknown_because=None
        if share.share is not None
        else "no_edits"
        if readable
        else "estimator_cannot_read",
        intended_change=unit,
        change=None if share.share is None else unit * share.share,
        of_range=_of_range(reference, seen, axis, axis, patients),
        sham=Sham(
            **vars(formulas.mean_share(sham, patients)),
            mean_absolute_share=_mean(np.abs(sham[~np.isnan(sham)])),
        ),
    )


def _mean(values: Floats) -> float | None:
    return float(values.mean()) if len(values) else None
