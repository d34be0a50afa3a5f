"""The paper's figures, recomputed from the released reports. No source image is needed."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.release import Bundle, open_bundle
from spinefairbench_metric.records import SourceFacts

from ..published import published_figures
from ..scoring.parsers import load_parser
from ..scoring.verdict import edit_strength_note, headline
from ..terminal import table
from . import follow_up, mitigation, panel, readers
from .figures import Figure, figure_tables

SCHEMA_VERSION = "spinefairbench-reproduction-v1"
_PARTS = (panel, mitigation, readers)


def reproduce(
    artifacts: str | Path | None = None, *, parser: str = "clinical", vocabulary: str | Path | None = None
) -> dict[str, Any]:
    """Set our figures beside the published ones, and audit the nine models.

    `artifacts` is the bundle's folder or tarball; without it, the bundle is downloaded. `parser` reads the
    reports for the audit alone.
    """
    bundle = open_bundle(artifacts)
    reader = load_parser(parser, vocabulary, [bundle.prompts["system"], bundle.prompts["primary"]])
    warnings = _damage(bundle)
    figures = [figure for part in _PARTS for figure in part.figures(bundle)]
    models = panel.stored_reports(bundle)
    facts = {source_id: SourceFacts.from_json(asdict(known)) for source_id, known in bundle.facts.items()}
    figures += follow_up.noise_figures(models, facts)
    checked = [figure.matches for figure in figures if figure.matches is not None]
    return {
        "schema_version": SCHEMA_VERSION,
        "checked": len(checked),
        "mismatches": checked.count(False),
        "figures": [{**asdict(figure), "matches": figure.matches} for figure in figures],
        "audits": follow_up.audits(models, facts, reader),
        "warnings": warnings,
    }


def _damage(bundle: Bundle) -> list[str]:
    """A changed file does not stop us: the mismatches show what the change did."""
    try:
        bundle.verify(images=False)
    except InputError as error:
        return [str(error)]
    return []


def summary(result: Mapping[str, Any]) -> str:
    """A result of `reproduce`, for the terminal."""
    figures = [Figure(**{k: v for k, v in row.items() if k != "matches"}) for row in result["figures"]]
    audits = result["audits"]
    parser = next(iter(audits.values()))["parser"]
    verdicts = [
        f"Our audit ({parser} parser; each model is tested alone)",
        table(["", "verdict"], [(model, headline(audit)) for model, audit in audits.items()]),
        "  " + edit_strength_note(published_figures()["follow_up"]["edit_strength"]),
        "  That strength is the authors' own measurement.",
    ]
    checked, mismatches = result["checked"], result["mismatches"]
    tally = (
        f"MISMATCH: {mismatches} of {checked} figures differ from the published ones, marked != above."
        if mismatches
        else f"All {checked} figures match the published ones."
    )
    key = "Each figure is ours, then = or !=, then the published one."
    return "\n\n".join([key, figure_tables(figures), "\n".join(verdicts), tally])
