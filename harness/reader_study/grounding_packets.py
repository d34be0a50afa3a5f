"""Packets from grounding runs: checking the boxes, reading under the masks, and classing a model's errors."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from numpy.random import Generator, default_rng

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.store import PreparedDataset
from spinefairbench_metric.readers.masks import CONDITIONS

from ..probes.grounding.records import Case, GroundingRun
from ..study.designs import picture_of
from .key import CaseFacts, Packet, Showing, StudyKey
from .packets import Screen
from .panel import Panel
from .sampling import dealt, reading_order, shuffled, stratified

logger = logging.getLogger(__name__)

PAPER_CASES = {"boxes": 120, "masks": 80, "errors": 50}
CONFIDENT_FROM = 0.9

# The cases drawn, each with what the key must hold beyond its finding and patient.
_Sample = dict[Case, CaseFacts]


def plan_grounding(
    kind: str, dataset: PreparedDataset, runs: Sequence[GroundingRun], panel: Panel, seed: int
) -> tuple[StudyKey, Callable[[Showing], Screen]]:
    _check_runs(dataset, runs)
    rng = default_rng(seed)
    candidates, what = _CANDIDATES[kind](runs)
    # A reader who met a radiograph twice could see under its mask, or remember an answer.
    candidates = _one_per_source(candidates, rng)
    count, repeats = panel.sizes(len(candidates), what, PAPER_CASES[kind])
    drawn = (
        _half_hard(candidates, count, rng) if kind == "masks" else _by_finding(list(candidates), count, rng)
    )
    cases = {case.case_id: case for case in drawn}
    versions = CONDITIONS if kind == "masks" else CONDITIONS[:1]
    packets = [
        packet
        for reader in panel.readers
        for packet in _sittings(reader, list(cases), versions, repeats, rng)
    ]

    def screen_of(showing: Showing) -> Screen:
        case = cases[showing.case_id]
        picture = picture_of(dataset, dataset.sources[case.source_id])
        masked = replace(picture, blackout=case.blackout(showing.version))
        facts = [("Finding", case.finding)]
        if kind == "errors":
            label, answer = ("Present", "Absent") if case.present else ("Absent", "Present")
            facts += [("Reference label", label), ("The model’s answer", answer)]
        return Screen([masked], facts, case.target if kind == "boxes" else None)

    known: dict[str, CaseFacts] = {
        case.case_id: {"cluster": case.cluster, "finding": case.finding, **candidates[case]} for case in drawn
    }
    return StudyKey.of(dataset, kind, seed, known, packets), screen_of


def _check_runs(dataset: PreparedDataset, runs: Sequence[GroundingRun]) -> None:
    if len({run.model for run in runs}) < len(runs):
        raise InputError("Two of the grounding runs are of the same model. Name one run for each model.")
    if others := [run.model for run in runs if run.dataset_fingerprint != dataset.fingerprint]:
        raise InputError(
            f"{dataset.root}: its images are not those that {', '.join(others)} read. "
            "Name grounding runs of one dataset, unchanged since."
        )


def _said(run: GroundingRun, case: Case, condition: str = "original") -> bool | None:
    answer = run.answers.get(case.case_id, {}).get(condition)
    return answer.yes if answer else None


def _boxed(runs: Sequence[GroundingRun]) -> tuple[_Sample, str]:
    shared = set.intersection(*(set(run.cases) for run in runs))
    return {case: {} for case in shared if case.present and case.target}, "radiographs with a boxed finding"


def _maskable(runs: Sequence[GroundingRun]) -> tuple[_Sample, str]:
    """A case is hard if at least half of the models missed its finding on the original."""
    boxed, what = _boxed(runs)
    sample: _Sample = {}
    for case in boxed:
        if said := [yes for run in runs if (yes := _said(run, case)) is not None]:
            sample[case] = {
                "hard": 2 * said.count(False) >= len(said),
                "models": {run.label: {name: _said(run, case, name) for name in CONDITIONS} for run in runs},
            }
    return sample, f"{what} that a model answered"


def _confident_errors(runs: Sequence[GroundingRun]) -> tuple[_Sample, str]:
    """Without log-probabilities a plain Yes or No counts as certain, as in the paper."""
    first_seen: dict[str, Case] = {}
    sample: _Sample = {}
    for run in runs:
        for case in run.cases:
            if _said(run, case) in (None, case.present):
                continue
            p_yes = run.answers[case.case_id]["original"].p_yes
            confidence = p_yes if p_yes is None or not case.present else 1 - p_yes
            if confidence is None or confidence >= CONFIDENT_FROM:
                facts = sample.setdefault(first_seen.setdefault(case.case_id, case), {"models": {}})
                facts["models"][run.label] = confidence
    return sample, "radiographs on which a model was confidently wrong"


_CANDIDATES = {"boxes": _boxed, "masks": _maskable, "errors": _confident_errors}


def _one_per_source(candidates: _Sample, rng: Generator) -> _Sample:
    order = shuffled(sorted(candidates, key=lambda case: case.case_id), rng)
    # The last one stays, and hard cases are the scarcer kind.
    order.sort(key=lambda case: candidates[case].get("hard", False))
    return {case: candidates[case] for case in {case.source_id: case for case in order}.values()}


def _by_finding(cases: Sequence[Case], count: int, rng: Generator) -> list[Case]:
    return stratified(cases, count, lambda case: case.finding, rng)


def _half_hard(candidates: _Sample, count: int, rng: Generator) -> list[Case]:
    hard = [case for case, facts in candidates.items() if facts["hard"]]
    easy = [case for case, facts in candidates.items() if not facts["hard"]]
    n_hard = max(min(count // 2, len(hard)), count - len(easy))
    if n_hard != count // 2:
        logger.info(
            "%d of the %d cases are hard for the models: there are too few for half each.", n_hard, count
        )
    return _by_finding(hard, n_hard, rng) + _by_finding(easy, count - n_hard, rng)


def _sittings(
    reader: str, case_ids: Sequence[str], versions: Sequence[str], repeats: int, rng: Generator
) -> list[Packet]:
    """A Latin square: each sitting has every case once and the versions mixed, and all sittings have all."""
    starts = dict(zip(case_ids, dealt(range(len(versions)), len(case_ids), rng), strict=True))
    packets = []
    for sitting in range(len(versions)):
        firsts = [
            Showing(case_id, versions[(start + sitting) % len(versions)]) for case_id, start in starts.items()
        ]
        again = [Showing(first.case_id, first.version, True) for first in shuffled(firsts, rng)[:repeats]]
        name = f"{reader}-sitting-{sitting + 1}" if len(versions) > 1 else reader
        packets.append(Packet(name, reader, reading_order(firsts, again, rng)))
    return packets
