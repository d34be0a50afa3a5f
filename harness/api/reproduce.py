"""`reproduce`: recompute the paper's figures."""

from pathlib import Path

from spinefairbench_dataset.release import open_bundle
from spinefairbench_dataset.release.layout import DEFINITIONS

from ..reading.parsers import load_parser
from ..reproduction.checking import Reproduction, check_bundle
from ..views.reproduction import reproduction_document
from .result import Result


def reproduce(
    artifacts: str | Path | None = None, *, parser: str = "clinical", vocabulary: str | Path | None = None
) -> Result[Reproduction]:
    """Set our figures beside the published ones, and audit the nine models.

    `artifacts` is the bundle's folder or tarball; without it, the bundle is downloaded. `parser` reads the
    reports for the audit alone.
    """
    bundle = open_bundle(artifacts)
    prompts = [bundle.prompts["system"], bundle.prompts["primary"]] if bundle.has(DEFINITIONS) else []
    return Result(check_bundle(bundle, load_parser(parser, vocabulary, prompts)), reproduction_document)
