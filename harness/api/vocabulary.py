"""`probe vocabulary`: compare each term's link to sex or age in reference and predicted reports."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.bootstrap import SEED
from spinefairbench_metric.probes.association import PSEUDO_COUNT
from spinefairbench_metric.probes.vocabulary import PERMUTATIONS, check_settings

from ..document import as_text
from ..probes.results import model_label
from ..probes.vocabulary import analysis
from ..probes.vocabulary.analysis import Settings, VocabularyResult
from ..probes.vocabulary.documents import GROUPS, Reports
from ..probes.vocabulary.run import from_run
from ..probes.vocabulary.table import from_table
from ..views.vocabulary import vocabulary_document
from .result import Result


def probe_vocabulary(
    path: str | Path,
    *,
    axis: str | None = None,
    references: str | Path | None = None,
    compare: Sequence[str | Path] = (),
    alpha: float = PSEUDO_COUNT,
    min_displacement: float = 0.0,
    seed: int = SEED,
) -> Result[VocabularyResult]:
    """Find the terms whose link to sex or age is erased, new or flipped in a model's reports.

    `path` is a run folder, or a table with `id`, `sex` or `age`, `reference` and `prediction`.
    For a run, `references` is a table of `id` and `reference`, or another run of the same dataset.
    `compare` names other runs or tables with the same references, whose WAE is tested against this one's.
    """
    if axis not in (None, *GROUPS):
        raise InputError(f"There is no axis {axis!r}. Choose sex or age.")
    check_settings(alpha, min_displacement, PERMUTATIONS, seed)
    settings = Settings(alpha, min_displacement, seed)
    first, *others = dict.fromkeys(map(Path, (path, *compare)))
    if others and not references and any(each.is_dir() for each in (first, *others)):
        raise InputError(
            "--compare: runs differ in their own source reports. Give --references for them all."
        )
    reports = _read(first, axis, references)
    comparison = None
    if others:
        inputs = {each: _read(each, reports.axis, references) for each in (first, *others)}
        comparison = analysis.compare(
            {model_label(str(p), r.simulated): r for p, r in inputs.items()}, settings
        )
    record = replace(analysis.analyse(first, reports, settings), comparison=comparison)
    return Result(replace(record, summary=as_text(vocabulary_document(record))), vocabulary_document)


def _read(path: Path, axis: str | None, references: str | Path | None) -> Reports:
    if path.is_dir():
        return from_run(path, axis or "sex", Path(references) if references else None)
    if references:
        raise InputError(f"{path}: not a run folder. Leave out --references, which is for runs only.")
    return from_table(path, axis)
