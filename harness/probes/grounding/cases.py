"""Which questions to ask of a labelled dataset."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_text
from spinefairbench_dataset.records import Source
from spinefairbench_dataset.store import PreparedDataset
from spinefairbench_metric.fabrication import CATCH_ALLS

from ...study.designs import sample_sources
from .masks import anatomy_of, place_masks
from .records import Case

# Sources by finding, label and view.
_Pools = Mapping[tuple[str, bool, str | None], Sequence[Source]]


def build_cases(dataset: PreparedDataset, limit: int | None) -> list[Case]:
    """The cases of up to `limit` sources. A higher limit only adds cases at the end."""
    sources = [dataset.sources[source_id] for source_id in sample_sources(dataset.sources)]
    pools = defaultdict(list)
    for source in sources:
        for finding in _findings(source):
            pools[finding, finding in source.labels, source.view].append(source)
    questions = _questions(sources)[:limit]
    if not questions:
        raise InputError(
            f"{dataset.root}: no source is labelled with a finding, so there is nothing to ask. "
            "Give --boxes a table of findings, or use VinDr, BUU or phantoms."
        )
    cases: list[Case] = []
    for source, findings in tqdm(questions, "Placing masks", unit="source", delay=2, disable=None):
        cases += _cases_of(dataset, source, findings, pools)
    return cases


def _findings(source: Source) -> list[str]:
    return sorted({*source.assessed, *source.labels} - CATCH_ALLS)


def _questions(sources: Sequence[Source]) -> list[tuple[Source, list[str]]]:
    """Every finding that is present, and as many absences of it, so that a fixed answer scores a half.

    Each absence follows a presence, so that the first sources alone are nearly balanced too.
    """
    owed: Counter[str] = Counter()
    asked: list[set[str]] = [set() for _ in sources]
    forwards = list(zip(sources, asked, strict=True))
    # The way back takes up absences that were passed over before they were owed.
    for source, findings in (*forwards, *reversed(forwards)):
        for finding in _findings(source):
            if finding not in findings and (finding in source.labels or owed[finding]):
                findings.add(finding)
                owed[finding] += 1 if finding in source.labels else -1
    return [(source, sorted(findings)) for source, findings in forwards if findings]


def _cases_of(dataset: PreparedDataset, source: Source, findings: list[str], pools: _Pools) -> Iterator[Case]:
    boxed = {box.label for box in source.boxes} & {*source.labels} & {*findings}
    anatomy = anatomy_of(dataset, source) if boxed else None
    for finding in findings:
        present = finding in source.labels
        masks = (
            place_masks(anatomy, source.boxes, finding) if anatomy is not None and finding in boxed else None
        )
        case = Case(source.source_id, finding, present, source.cluster, source.age, source.sex, source.view)
        swap = _swap(source, case.case_id, pools[finding, present, source.view])
        target, irrelevant = masks or (None, None)
        yield replace(case, target=target, irrelevant=irrelevant, swap_source_id=swap)


def _swap(source: Source, case_id: str, pool: Sequence[Source]) -> str | None:
    """Another patient from the pool, drawn by the case's name so that a resumed run draws the same."""
    start = int(sha256_text(case_id), 16)
    for step in range(len(pool)):
        other = pool[(start + step) % len(pool)]
        if other.cluster != source.cluster and other.image.sha256 != source.image.sha256:
            return other.source_id
    return None
