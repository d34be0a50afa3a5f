"""From reports to each term's link to a group, in the references and in the predictions."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.probes.corpus import count_words
from spinefairbench_metric.probes.vocabulary import PERMUTATIONS, RESAMPLES, Vocabulary, vocabulary_shift

from .documents import GROUPS, Reports


@dataclass(frozen=True)
class Settings:
    alpha: float
    min_displacement: float
    seed: int


@dataclass(frozen=True, kw_only=True)
class VocabularyResult(Vocabulary):
    schema_version: str = "spinefairbench-probe-vocabulary-v1"
    probe: str = "vocabulary"
    model: str | None
    simulated: bool
    axis: str
    settings: Settings
    left_out: Mapping[str, int]
    # Where the reports came from. None in a file that says so in its summary alone.
    notes: list[str] | None = None
    summary: str = ""


def analyse(path: Path, reports: Reports, settings: Settings) -> VocabularyResult:
    corpus = count_words(tqdm(reports.documents, "Counting words", unit="pair", delay=2, disable=None))
    groups = GROUPS[reports.axis]
    if missing := [group for group in groups if group not in corpus.groups]:
        reasons = "".join(f"; {count:,} left out for {reason}" for reason, count in reports.left_out.items())
        raise InputError(
            f"{path}: no usable report is in the group {' or '.join(missing)}{reasons}. "
            "Give reports on both groups, or try the other --axis."
        )
    with tqdm(desc="Resampling", total=PERMUTATIONS + RESAMPLES, unit="draw", delay=2, disable=None) as bar:
        shift = vocabulary_shift(corpus, groups, **vars(settings), progress=bar.update)
    return VocabularyResult(
        **vars(shift),
        model=reports.model,
        simulated=reports.simulated,
        axis=reports.axis,
        settings=settings,
        left_out=dict(reports.left_out),
        notes=reports.notes,
    )
