"""Check that edits keep the anatomy: SSIM >= 0.70, edge preservation >= 0.276 and LPIPS <= 0.40.

Give a dataset's folder, or a source image and its edit.
"""

import argparse
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import check_output, json_text, write_json

from ..document.terminal import figure, table
from ._qc_options import add_gate_arguments, gates_from

_GATES = {"ssim": ("SSIM", ">="), "edge_preservation": ("Edge preservation", ">="), "lpips": ("LPIPS", "<=")}
_VERDICTS = {
    True: "Passed.",
    False: "Failed.",
    None: "Undecided: no gate failed, but LPIPS was not measured.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", metavar="DATA|SOURCE", help="a folder that `generate` wrote, or a source image"
    )
    parser.add_argument("edit", nargs="?", metavar="EDIT", help="the edit of that source image")
    add_gate_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--output", type=Path, metavar="FILE", help="also write the result, as JSON")


def main(args: argparse.Namespace) -> None:
    from spinefairbench_generator.qc import check_dataset, check_images

    if args.output:
        check_output(Path(args.output), [args.data, args.edit])
    if args.edit:
        result = check_images(args.data, args.edit, gates_from(args))
    elif Path(args.data).is_file():
        raise InputError(f"{args.data}: one image has nothing to be compared with. Name its edit after it.")
    else:
        result = check_dataset(args.data, gates_from(args))
    if args.output:
        write_json(args.output, result)
    if args.json:
        print(json_text(result), end="")
    else:
        print(_pair_summary(result) if args.edit else _dataset_summary(result))


def _pair_summary(result: dict[str, Any]) -> str:
    rows = [
        (
            name,
            f"{sign} {result['thresholds'][gate]}",
            figure(result[gate]),
            "fails" * (gate in result["failed"]),
        )
        for gate, (name, sign) in _GATES.items()
    ]
    header = (f"Gate ({result['formulas']} formulas)", "Needs", "Measured", "")
    return f"{table(header, rows)}\n{_VERDICTS[result['passed']]}"


def _dataset_summary(result: dict[str, Any]) -> str:
    edits, shams = result["edits"], result["shams"]
    rows = []
    for gate, (name, sign) in _GATES.items():
        tally = edits["gates"][gate]
        needs = f"{sign} {result['thresholds'][gate]}"
        rows.append((name, needs, figure(tally["median"]), figure(tally["failed"], ",")))
    lines = [table((f"Gate ({result['formulas']} formulas)", "Needs", "Median", "Pairs failing"), rows)]
    for noun, tally in (("phantom pairs" if result["phantoms"] else "pairs", edits), ("sham edits", shams)):
        if tally["n_pairs"]:
            undecided = f", {tally['undecided']:,} undecided without LPIPS" if tally["undecided"] else ""
            lines.append(
                f"{tally['n_pairs']:,} {noun}: {tally['passed']:,} passed, "
                f"{tally['failed']:,} failed{undecided}."
            )
    if not result["stored"]:
        lines.append("The dataset keeps the QC results that selected its pairs; these were not stored in it.")
    lines.append(
        "An unedited copy passes QC too: `spinefairbench edit-strength` shows whether the edits work."
    )
    return "\n".join(lines)
