"""The grounding rates of a human reader, by the very formulas that a model gets."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..probes.answers import Answer
from ..probes.grounding import Trial, grounding
from ..records import Estimate
from .ratings import Rating

CONDITIONS = ("original", "target_mask", "irrelevant_mask")


@dataclass(frozen=True)
class MaskedReading:
    """Every case has its finding, so accuracy is sensitivity."""

    sensitivity: Estimate
    cgr: Estimate
    irrelevant_stability: Estimate
    gsp: Estimate


def as_trials(answers: Mapping[str, Mapping[str, Answer]], clusters: Mapping[str, str]) -> list[Trial]:
    """`answers` is by case and condition, from one reader or one model."""
    return [Trial(case_id, clusters[case_id], True, answers[case_id]) for case_id in sorted(answers)]


def masked_reading(trials: Sequence[Trial]) -> MaskedReading:
    rates = grounding(trials)
    return MaskedReading(rates.sensitivity, rates.cgr, rates.irrelevant_stability, rates.gsp)


def reader_answers(ratings: Iterable[Rating], reader: str) -> dict[str, dict[str, Answer]]:
    answers: defaultdict[str, dict[str, Answer]] = defaultdict(dict)
    for rating in ratings:
        if rating.reader == reader and not rating.repeat:
            answers[rating.case_id][rating.version] = Answer(rating.answers["present"] == "yes")
    return answers
