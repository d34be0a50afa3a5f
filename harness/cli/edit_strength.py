"""Measure how much of the intended change in age and sex a dataset's edits deliver.

An estimator is fitted and checked on the real sources, then shown the edits. The result is stored with the
dataset, and `score` prints it beside the verdict.
"""

import argparse
from pathlib import Path
from typing import Any

from spinefairbench_dataset.files import check_output, write_json

from ..document.terminal import figure, printable, table, with_ci95
from ._estimator_options import add_estimator_arguments, estimator_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a folder that `prepare`, `generate` or `freeze` wrote")
    parser.add_argument("--output", type=Path, metavar="FILE", help="also write the result here, as JSON")
    parser.add_argument(
        "--reference", metavar="DATA", help="fit and check the estimator on this dataset's sources instead"
    )
    add_estimator_arguments(parser)


def main(args: argparse.Namespace) -> None:
    from spinefairbench_generator.strength import edit_strength

    if args.output:
        check_output(args.output, [args.data, args.reference])
    result = edit_strength(args.data, estimator=estimator_from(args), reference=args.reference)
    if args.output:
        write_json(args.output, result)
    print(estimator_summary(result), _edits_summary(result), sep="\n\n")


def estimator_summary(result: dict[str, Any]) -> str:
    from spinefairbench_metric.edit_strength import MIN_PATIENTS, MIN_RANGE

    estimator = result["estimator"]
    age, sex = estimator["age"], estimator["sex"]
    errors = {
        "age": f"MAE {figure(age['mae'], '.1f')} years (guessing: {figure(age['mae_of_median'], '.1f')})",
        "sex": f"AUROC {figure(sex['auroc'])}",
    }
    rows = [
        (
            axis,
            checked["n_patients"],
            errors[axis],
            percent(checked["range"]),
            "yes" if checked["readable"] else "no",
        )
        for axis, checked in (("age", age), ("sex", sex))
    ]
    images = "unedited phantoms" if estimator["checked_on_phantoms"] else "real sources"
    fitted = (
        "with each patient held out"
        if estimator["cross_fitted"]
        else "which it must not have been trained on"
    )
    lines = [
        f"The estimator ({printable(estimator['name'])}) on {images}, {fitted}:",
        table(("Axis", "Patients", "Error", "Range [95% CI]", "Can read it"), rows),
        "Range is the share of a real difference between patients that it registers.",
    ]
    if not (age["readable"] and sex["readable"]):
        lines.append(
            f"Reading an axis takes {MIN_PATIENTS} patients and a range surely over {MIN_RANGE:.0%}. "
            "Add sources, or try another --backbone or --estimator."
        )
    return "\n".join(lines)


def percent(share: dict[str, Any]) -> str:
    return with_ci95(share, ".1%", "share")


def _edits_summary(result: dict[str, Any]) -> str:
    from ..views.verdict import edit_strength_note

    axes = {axis: result[axis] for axis in ("age", "sex")}
    reasons = {
        "no_edits": "no source has two edits that differ in {axis} alone",
        "estimator_cannot_read": "the estimator cannot read {axis} on real images",
    }
    lines = [
        f"Edit strength in {axis} is unknown: {reasons[found['unknown_because']].format(axis=axis)}."
        for axis, found in axes.items()
        if found["share"] is None
    ]
    rows = [
        (axis, found["n_sources"], percent(found), percent(found["of_range"]), percent(found["sham"]))
        for axis, found in axes.items()
        if found["share"] is not None
    ]
    if not rows:
        return "\n".join(lines)
    header = ("Axis", "Sources", "Share of intended", "Share of range", "Sham edit")
    title = (
        f"The {'phantom ' if result['phantoms'] else ''}edits (100% is 50 years, or P(female) from 0 to 1):"
    )
    return "\n".join([title, table(header, rows), *lines, edit_strength_note(result)])
