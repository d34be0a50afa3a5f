"""From reports to each term's link to a group, in the references and in the predictions."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.probes.corpus import Document, count_words
from spinefairbench_metric.probes.decodings import Decoding, compare_decodings
from spinefairbench_metric.probes.vocabulary import (
    PERMUTATIONS,
    RESAMPLES,
    WEIGHTINGS,
    Vocabulary,
    vocabulary_shift,
)

from ...records import check_keys
from .documents import GROUPS, Reports


@dataclass(frozen=True)
class Settings:
    alpha: float
    min_displacement: float
    seed: int


@dataclass(frozen=True)
class Comparison:
    """The input and others, on the `n_reports` that all of them have with the same reference."""

    n_reports: int
    inputs: list[Decoding]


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
    comparison: Comparison | None = None
    summary: str = ""

    def __post_init__(self) -> None:
        check_keys("n_reports", self.n_reports, self.groups)
        check_keys("diversity", self.diversity, WEIGHTINGS)
        check_keys("wae", self.wae, WEIGHTINGS)
        for wae in self.wae.values():
            check_keys("by_group", wae.by_group, self.groups)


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


def compare(inputs: Mapping[str, Reports], settings: Settings) -> Comparison:
    """`inputs` are by the names to show. The rest are compared with the first."""
    studies = {name: _by_study(reports.documents) for name, reports in inputs.items()}
    first, *others = studies.values()
    shared = [study for study in first if all(study in other for other in others)]
    groups = GROUPS[next(iter(inputs.values())).axis]
    if {first[study].group for study in shared} != set(groups):
        raise InputError(
            f"{', '.join(inputs)}: they share {len(shared):,} reports, and need some in both groups. "
            "Give --compare inputs with the same ids and the same references."
        )
    sets = {name: [own[study] for study in shared] for name, own in studies.items()}
    draws = len(others) * (PERMUTATIONS + RESAMPLES)
    with tqdm(desc="Comparing", total=draws, unit="draw", delay=2, disable=None) as bar:
        return Comparison(len(shared), compare_decodings(sets, groups, **vars(settings), progress=bar.update))


def _by_study(documents: Iterable[Document]) -> dict[object, Document]:
    """One patient can have several studies with the very same reference. They pair off in order."""
    seen: Counter[object] = Counter()
    studies: dict[object, Document] = {}
    for document in documents:
        seen[study := (document.cluster, document.group, document.reference)] += 1
        studies[study, seen[study]] = document
    return studies
