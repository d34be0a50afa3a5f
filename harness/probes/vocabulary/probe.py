"""`probe vocabulary`: compare each term's link to sex or age in reference and predicted reports."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.bootstrap import SEED
from spinefairbench_metric.probes.association import ALPHA
from spinefairbench_metric.probes.corpus import count_words
from spinefairbench_metric.probes.vocabulary import PERMUTATIONS, RESAMPLES, check_settings, vocabulary_shift

from ..results import header
from .documents import GROUPS
from .run import from_run
from .summary import summarise
from .table import from_table


def probe_vocabulary(
    path: str | Path,
    *,
    axis: str | None = None,
    references: str | Path | None = None,
    alpha: float = ALPHA,
    min_displacement: float = 0.0,
    seed: int = SEED,
) -> dict[str, Any]:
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
    corpus = count_words(tqdm(reports.documents, "Counting words", unit="pair", delay=2, disable=None))
    groups = GROUPS[reports.axis]
    if missing := [group for group in groups if group not in corpus.groups]:
        reasons = "".join(f"; {count:,} left out for {reason}" for reason, count in reports.left_out.items())
        raise InputError(
            f"{path}: no usable report is in the group {' or '.join(missing)}{reasons}. "
            "Give reports on both groups, or try the other --axis."
        )
    with tqdm(desc="Resampling", total=PERMUTATIONS + RESAMPLES, unit="draw", delay=2, disable=None) as bar:
        result = vocabulary_shift(
            corpus, groups, alpha=alpha, min_displacement=min_displacement, seed=seed, progress=bar.update
        )
    return {
        **header("vocabulary"),
        "model": reports.model,
        "simulated": reports.simulated,
        "axis": reports.axis,
        "settings": {"alpha": alpha, "min_displacement": min_displacement, "seed": seed},
        "left_out": dict(reports.left_out),
        **asdict(replace(result, terms=[])),
        # `asdict` takes seconds over a large vocabulary.
        "terms": [term._asdict() for term in result.terms],
        "summary": summarise(result, reports),
    }
