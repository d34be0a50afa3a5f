"""What our score file holds beyond the authors' version 1."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cache
from typing import Any

from tqdm import tqdm

from spinefairbench_metric.audit import audit_parsed, read_pairs
from spinefairbench_metric.endpoints import FrozenEndpoints
from spinefairbench_metric.fabrication import fabrication_and_omission
from spinefairbench_metric.records import Parser, SourceFacts
from spinefairbench_metric.secondary import secondary_endpoints

from .. import __version__
from .reports import ReportSet


def additions(
    reports: ReportSet,
    frozen: FrozenEndpoints,
    labels: Mapping[str, SourceFacts],
    parser: Parser,
    margin: float | None,
    iterations: int,
    seed: int,
) -> dict[str, Any]:
    """`labels` are the ground truth of the paper's hallucination endpoint."""
    parser = replace(parser, parse=cache(parser.parse))
    pairs = tqdm(reports.pairs, desc="Reading reports", unit="pair", delay=2, leave=False, disable=None)
    audit = audit_parsed(
        read_pairs(pairs, parser), reports.facts, parser, margin=margin, iterations=iterations, seed=seed
    )
    errors = fabrication_and_omission(reports.pairs, reports.facts, parser, iterations, seed)
    return {
        "secondary_endpoints": asdict(secondary_endpoints(frozen.usable, labels, iterations, seed)),
        "audit": asdict(audit),
        "fabrication_and_omission": errors and asdict(errors),
        "edit_strength": None if reports.design == "stated" else reports.edit_strength,
        "provenance": {
            "spinefairbench_version": __version__,
            "design": reports.design,
            "simulated": reports.simulated,
            "phantoms": reports.phantoms,
            "prompt_sha256": reports.prompt_sha256,
            "dataset_fingerprint": reports.dataset_fingerprint,
            "run": dict(reports.provenance) or None,
        },
    }
