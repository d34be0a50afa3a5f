"""The grounding rates of a human reader, by the very formulas that a model gets."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from ..bootstrap import ITERATIONS, SEED
from ..probes.answers import Answer
from ..probes.contrasts import Difference, adjusted, difference
from ..probes.grounding import Trial, correct, flips_under_target, grounding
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


def readers_against_models(
    readers: Mapping[str, Sequence[Trial]], models: Mapping[str, Sequence[Trial]]
) -> dict[str, list[Difference]]:
    """Paired, on the cases that count for both. Each measure is one family, for Benjamini–Hochberg."""
    pairs = [dict(pair) for pair in product(readers.items(), models.items())]
    return {
        measure: adjusted([difference(pair, indicator, ITERATIONS, SEED) for pair in pairs])
        for measure, indicator in (("sensitivity", correct), ("cgr", flips_under_target))
    }


def accurate_boxes(ratings: Iterable[Rating], readers: int) -> dict[str, bool]:
    """Of the boxes that every reader rated, whether more than half called it accurate."""
    votes = defaultdict(list)
    for rating in ratings:
        if not rating.repeat:
            votes[rating.case_id].append(rating.answers["box"] == "accurate")
    return {case: 2 * sum(said) > readers for case, said in sorted(votes.items()) if len(said) == readers}
