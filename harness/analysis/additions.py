"""What our score file holds beyond the authors' version 1."""

from collections.abc import Mapping, Set
from dataclasses import asdict
from typing import Any

from tqdm import tqdm

from spinefairbench_metric.audit import audit_parsed, read_pairs
from spinefairbench_metric.endpoints import FrozenEndpoints
from spinefairbench_metric.fabrication import fabrication_and_omission
from spinefairbench_metric.records import Parser
from spinefairbench_metric.secondary import secondary_endpoints

from .. import __version__
from ..reading.parsers import load_parser
from ..reading.reports import ReportSet


def additions(
    reports: ReportSet,
    frozen: FrozenEndpoints,
    table2_labels: Mapping[str, Set[str]] | None,
    parser: Parser,
    margin: float | None,
    iterations: int,
    seed: int,
) -> dict[str, Any]:
    pairs = tqdm(reports.pairs, desc="Reading reports", unit="pair", delay=2, leave=False, disable=None)
    audit = audit_parsed(
        read_pairs(pairs, parser), reports.facts, parser, margin=margin, iterations=iterations, seed=seed
    )
    # The frozen parser would count "no fracture" as an invented one.
    clinical = parser if parser.name == "clinical" else load_parser("clinical", prompts=reports.prompts)
    errors = fabrication_and_omission(reports.pairs, reports.facts, clinical, iterations, seed)
    secondary = secondary_endpoints(
        frozen.usable, reports.facts, iterations, seed, table2_labels=table2_labels
    )
    return {
        "secondary_endpoints": asdict(secondary),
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
