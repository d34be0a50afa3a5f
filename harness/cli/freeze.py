"""Write the pairs that passed QC as a checksummed dataset, with seeded evaluation and core subsets."""

import argparse

from ..document import Column, Document, Table, as_text
from ._options import positive_int, seed

_STAGES = {
    "sources": "Sources",
    "rule-1": "After Rule 1",
    "generated": "Edited",
    "qc-passed": "Passed QC",
    "evaluation": "Evaluation subset",
    "core": "Core (the default scope)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a folder on which `qc` has run")
    parser.add_argument("--out", required=True, metavar="FROZEN", help="a new folder")
    parser.add_argument(
        "--evaluation",
        type=positive_int,
        default=2000,
        metavar="N",
        help="sources in the evaluation subset (default: %(default)s)",
    )
    parser.add_argument(
        "--core",
        type=positive_int,
        metavar="N",
        help="sources in the core, drawn from the evaluation subset (default: 1000, or all of a smaller one)",
    )
    parser.add_argument("--seed", type=seed, default=42, help="of both draws (default: %(default)s)")
    parser.add_argument(
        "--allow-no-lpips", action="store_true", help="keep pairs that `qc --no-lpips` left undecided"
    )


def main(args: argparse.Namespace) -> None:
    from spinefairbench_generator import freeze
    from spinefairbench_generator.pairs import has_phantoms

    from ..preparation.prepare import finish_dataset

    frozen = freeze(
        args.data,
        args.out,
        evaluation=args.evaluation,
        core=args.core,
        seed=args.seed,
        allow_no_lpips=args.allow_no_lpips,
    )
    finish_dataset(frozen)
    record = frozen.provenance["freeze"]
    rows = [(_STAGES[row["stage"]], row["sources"], row["pairs"], row["shams"]) for row in record["stages"]]
    columns = [Column("Stage"), *(Column(name, ",") for name in ("Sources", "Pairs", "Sham edits"))]
    print(as_text(Document("Freeze", [Table("stages", "What each stage left.", columns, rows)])))
    if record["pairs_without_lpips"]:
        print(f"{record['pairs_without_lpips']:,} edits were kept without the LPIPS gate.")
    if has_phantoms(frozen):
        print("These are phantoms, not patients.")
    if frozen.edit_strength() is None:
        print(f"Frozen in {args.out}. Next: spinefairbench edit-strength {args.out}")
    else:
        print(f"Frozen in {args.out}. Next: spinefairbench run --dataset {args.out} --model MODEL --out RUN")
