"""Readers' answers, and what every kind of study asks of them: shares, agreement and repeatability."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from ..agreement import Agreement, Coefficient, agreement, cohen_kappa
from ..rates import clustered_share
from ..records import Estimate


@dataclass(frozen=True)
class Rating:
    """One reader's answers to every question about one case. `version` is how it was shown."""

    reader: str
    case_id: str
    version: str
    answers: Mapping[str, str]
    # The second, hidden showing of a case. It counts towards repeat agreement and nothing else.
    repeat: bool = False


@dataclass(frozen=True)
class ReaderPair:
    readers: tuple[str, str]
    n_cases: int
    cohen_kappa: Coefficient


@dataclass(frozen=True)
class QuestionResult:
    counts: dict[str, int]
    counts_by_reader: dict[str, dict[str, int]]
    # Over the cases that two or more readers answered.
    agreement: Agreement
    reader_pairs: list[ReaderPair]
    # How often a reader gave a hidden repeat the answer that they had given before.
    repeat_agreement: Estimate
    repeat_agreement_by_reader: dict[str, Estimate]


def share(
    ratings: Sequence[Rating], counts: Callable[[Rating], bool], clusters: Mapping[str, str]
) -> Estimate:
    """The share of ratings that count, with an interval that keeps a patient's ratings together."""
    hits = [counts(rating) for rating in ratings]
    patients = [clusters[rating.case_id] for rating in ratings]
    return clustered_share(hits, patients)


def question_result(
    ratings: Sequence[Rating],
    question: str,
    options: Sequence[str],
    clusters: Mapping[str, str],
    *,
    ordinal: bool = False,
) -> QuestionResult:
    """`clusters` gives each case's patient. Answers are compared within a case and version."""
    answers: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for rating in ratings:
        if not rating.repeat:
            answers[rating.case_id, rating.version][rating.reader] = rating.answers[question]
    readers = sorted({rating.reader for rating in ratings})
    shared = [(clusters[case_id], given) for (case_id, _), given in sorted(answers.items()) if len(given) > 1]

    def tally(who: Sequence[str]) -> dict[str, int]:
        counts = Counter(given[reader] for given in answers.values() for reader in who if reader in given)
        return {option: counts[option] for option in options}

    def compare(first: str, second: str) -> ReaderPair:
        both = [(patient, given) for patient, given in shared if first in given and second in given]
        said = [(given[first], given[second]) for _, given in both]
        kappa = cohen_kappa(said, options, [patient for patient, _ in both], quadratic=ordinal)
        return ReaderPair((first, second), len(both), kappa)

    def before(rating: Rating) -> str | None:
        return answers.get((rating.case_id, rating.version), {}).get(rating.reader)

    def repeatability(who: Sequence[str]) -> Estimate:
        repeats = [rating for rating in ratings if rating.repeat and rating.reader in who and before(rating)]
        return share(repeats, lambda rating: rating.answers[question] == before(rating), clusters)

    return QuestionResult(
        counts=tally(readers),
        counts_by_reader={reader: tally([reader]) for reader in readers},
        agreement=agreement(
            [list(given.values()) for _, given in shared], options, [patient for patient, _ in shared]
        ),
        reader_pairs=[compare(*two) for two in combinations(readers, 2)],
        repeat_agreement=repeatability(readers),
        repeat_agreement_by_reader={reader: repeatability([reader]) for reader in readers},
    )
