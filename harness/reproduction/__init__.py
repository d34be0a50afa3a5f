"""The paper's figures, recomputed from the released reports. No source image is needed."""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.release import Bundle, open_bundle
from spinefairbench_dataset.release.layout import CHECKSUMS, DEFINITIONS
from spinefairbench_metric.records import SourceFacts

from ..document.terminal import table
from ..reading.parsers import load_parser
from ..views.legacy import edit_strength_note, headline
from . import follow_up, mitigation, panel, readers
from .figures import Figure, figure_tables
from .published import published_figures

SCHEMA_VERSION = "spinefairbench-reproduction-v1"


def reproduce(
    artifacts: str | Path | None = None, *, parser: str = "clinical", vocabulary: str | Path | None = None
) -> dict[str, Any]:
    """Set our figures beside the published ones, and audit the nine models.

    `artifacts` is the bundle's folder or tarball; without it, the bundle is downloaded. `parser` reads the
    reports for the audit alone.
    """
    bundle = open_bundle(artifacts)
    prompts = [bundle.prompts["system"], bundle.prompts["primary"]] if bundle.has(DEFINITIONS) else []
    reader = load_parser(parser, vocabulary, prompts)
    models = panel.stored_reports(bundle)
    warnings = _damage(bundle)
    studies = {"Table 3": mitigation.figures(bundle, models), "the reader study": readers.figures(bundle)}
    figures = [*panel.figures(bundle, models), *chain(*studies.values())]
    sources = {pair.source_id for pairs in models.values() for pair in pairs}
    facts = {source_id: SourceFacts.from_json(asdict(bundle.facts_of(source_id))) for source_id in sources}
    figures += follow_up.noise_figures(models, facts)
    checked = [figure.matches for figure in figures if figure.matches is not None]
    return {
        "schema_version": SCHEMA_VERSION,
        "checked": len(checked),
        "mismatches": checked.count(False),
        "not_checked": [name for name, found in studies.items() if not found],
        "figures": [{**asdict(figure), "matches": figure.matches} for figure in figures],
        "audits": follow_up.audits(models, facts, reader),
        "warnings": warnings,
    }


def _damage(bundle: Bundle) -> list[str]:
    """A changed file does not stop us: the mismatches show what the change did."""
    try:
        verification = bundle.verify(images=False)
    except InputError as error:
        return [str(error)]
    if absent := verification.absent:
        return [f"Files that {CHECKSUMS} lists and the bundle lacks: {len(absent):,}, such as {absent[0]}."]
    return [] if verification.checked else [f"The bundle has no {CHECKSUMS}, so its files are unchecked."]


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
    if result["not_checked"]:
        tally += f" Not checked, as the bundle lacks their files: {' and '.join(result['not_checked'])}."
    key = "Each figure is ours, then = or !=, then the published one."
    return "\n\n".join([key, figure_tables(figures), "\n".join(verdicts), tally])
