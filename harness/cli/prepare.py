"""Make a dataset from your radiographs, from phantoms, or from the released benchmark and its sources."""

import argparse
import logging
from pathlib import Path

from ._options import positive_int, seed

logger = logging.getLogger(__name__)

_OPTIONS = ("images", "metadata", "keep", "phantoms", "seed", "size", "artifacts", "vindr", "buu", "scope")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", required=True, metavar="DATA", help="the dataset's folder; the same command resumes"
    )
    parser.add_argument(
        "--size",
        type=positive_int,
        metavar="PIXELS",
        help="the longer side of your images (default: their own) or of phantoms (default: 256)",
    )
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help="also write what was found, and each source's file, as JSON",
    )
    own = parser.add_argument_group("your radiographs")
    own.add_argument(
        "--images", metavar="DIR", help="a folder of DICOM, PNG, JPEG or TIFF files, at any depth"
    )
    own.add_argument(
        "--metadata",
        metavar="FILE",
        help="a table with a file column, and any of patient_id, age, sex, view, labels and assessed",
    )
    own.add_argument(
        "--keep",
        nargs="+",
        action="extend",
        metavar="COLUMN",
        help="further columns to store, for a study's prompts and strata; they are never published",
    )
    phantoms = parser.add_argument_group("simulated phantoms")
    phantoms.add_argument("--phantoms", type=positive_int, metavar="N", help="how many to draw")
    phantoms.add_argument("--seed", type=seed, help="which phantoms to draw (default: 0)")
    release = parser.add_argument_group("the released benchmark")
    release.add_argument(
        "--artifacts",
        metavar="PATH",
        help="the authors' bundle, unpacked or not (default: download its 3.7 GB)",
    )
    release.add_argument("--vindr", metavar="DIR", help="a folder with VinDr-SpineXR somewhere in it")
    release.add_argument("--buu", metavar="DIR", help="a folder with BUU-LSPINE somewhere in it")
    release.add_argument(
        "--scope",
        help="prepare only common-core, all-model-intersection, evaluation-subset, qc-passed or "
        "radiologist-validated; for stricter QC, append limits as in qc-passed+ssim=0.85+edge=0.4+lpips=0.2",
    )


def main(args: argparse.Namespace) -> None:
    from spinefairbench_dataset.files import check_output, write_json

    from ..api.prepare import prepare
    from ..document import as_text, printable
    from ..preparation.prepare import PreparationRecord
    from ..records import encode
    from ..views.preparation import preparation_view

    if args.output:
        check_output(args.output, [args.out, args.metadata, args.artifacts])
    preparation = prepare(args.out, **{name: getattr(args, name) for name in _OPTIONS})
    for fault in preparation.skipped:
        logger.warning("Skipped %s", printable(fault))
    if args.output:
        write_json(args.output, encode(PreparationRecord.of(preparation)))
    print(as_text(preparation_view(preparation, args.out)))
