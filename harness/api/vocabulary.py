"""`probe vocabulary`: compare each term's link to sex or age in reference and predicted reports."""

from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.bootstrap import SEED
from spinefairbench_metric.probes.association import PSEUDO_COUNT
from spinefairbench_metric.probes.vocabulary import PERMUTATIONS, check_settings

from ..document import as_text
from ..probes.vocabulary.analysis import Settings, VocabularyResult, analyse
from ..probes.vocabulary.documents import GROUPS
from ..probes.vocabulary.run import from_run
from ..probes.vocabulary.table import from_table
from ..views.vocabulary import vocabulary_document
from .result import Result


def probe_vocabulary(
    path: str | Path,
    *,
    axis: str | None = None,
    references: str | Path | None = None,
    alpha: float = PSEUDO_COUNT,
    min_displacement: float = 0.0,
    seed: int = SEED,
) -> Result[VocabularyResult]:
    """Find the terms whose link to sex or age is erased, new or flipped in a model's reports.

    `path` is a run folder, or a table with `id`, `sex` or `age`, `reference` and `prediction`.
    For a run, `references` is a table of `id` and `reference`, or another run of the same dataset.
    """
    if axis not in (None, *GROUPS):
        raise InputError(f"There is no axis {axis!r}. Choose sex or age.")
    check_settings(alpha, min_displacement, PERMUTATIONS, seed)
    path = Path(path)
    if path.is_dir():
        reports = from_run(path, axis or "sex", Path(references) if references else None)
    elif references:
        raise InputError(f"{path}: not a run folder. Leave out --references, which is for runs only.")
    else:
        reports = from_table(path, axis)
    record = analyse(path, reports, Settings(alpha, min_displacement, seed))
    return Result(replace(record, summary=as_text(vocabulary_document(record))), vocabulary_document)
