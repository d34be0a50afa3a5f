"""Which pairs the readers accept, whether they can spot the edit, and whether they see its age and sex."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..rates import clustered_share
from ..records import Estimate
from .ratings import Rating, share

RULE_QUESTIONS = ("plausibility", "preservation")
SIDE_QUESTIONS = ("edited", "older", "female")
EDIT, SOURCE, CANNOT_TELL = "edit", "source", "cannot_tell"
# An edit that aims nearer than this to the patient's own age has no right answer to "which is older?".
MIN_AGE_GAP = 10


@dataclass(frozen=True)
class Validation:
    """A pair is undecided unless every reader has answered it."""

    passed: list[str]
    failed: list[str]
    undecided: list[str]

    def pass_rate(self, clusters: Mapping[str, str]) -> Estimate:
        hits = [True] * len(self.passed) + [False] * len(self.failed)
        patients = [clusters[pair_id] for pair_id in (*self.passed, *self.failed)]
        return clustered_share(hits, patients)


@dataclass(frozen=True)
class Choices:
    """Answers to a question whose right answer the key knows."""

    right: int
    wrong: int
    cannot_tell: int
    cannot_tell_share: Estimate
    # Among the answers that chose an image. Guessing gives 0.5.
    accuracy: Estimate

    @property
    def beats_chance(self) -> bool:
        return self.accuracy.ci95 is not None and self.accuracy.ci95.lower > 0.5


@dataclass(frozen=True)
class Perception:
    """Edits towards older (or female), and towards younger (or male).

    `seen` needs both to beat chance: readers who call any edit older see an artefact, not age. It is None
    if the study has no edit in one of the directions.
    """

    towards: Choices
    away: Choices
    seen: bool | None


def unblind(rating: Rating) -> Rating:
    """Turn "A" and "B" into "edit" and "source", so that readers with different sides can be compared."""
    meaning = {"A": SOURCE, "B": SOURCE, rating.version: EDIT, CANNOT_TELL: CANNOT_TELL}
    sides = {question: meaning[rating.answers[question]] for question in SIDE_QUESTIONS}
    return replace(rating, version="", answers={**rating.answers, **sides})


def majority_rule(ratings: Iterable[Rating], pair_ids: Iterable[str], readers: int) -> Validation:
    """The 2-of-3 rule: most readers say plausible and, counted apart, most say that pathology is kept."""
    by_pair: defaultdict[str, list[Rating]] = defaultdict(list)
    for rating in ratings:
        if not rating.repeat:
            by_pair[rating.case_id].append(rating)
    validation = Validation([], [], [])
    for pair_id in sorted(pair_ids):
        given = by_pair[pair_id]
        votes = [sum(rating.answers[question] == "yes" for rating in given) for question in RULE_QUESTIONS]
        if len(given) != readers:
            validation.undecided.append(pair_id)
        elif 2 * min(votes) > readers:
            validation.passed.append(pair_id)
        else:
            validation.failed.append(pair_id)
    return validation


def choices(ratings: Sequence[Rating], question: str, right: str, clusters: Mapping[str, str]) -> Choices:
    firsts = [rating for rating in ratings if not rating.repeat]
    chose = [rating for rating in firsts if rating.answers[question] != CANNOT_TELL]
    hits = sum(rating.answers[question] == right for rating in chose)
    return Choices(
        right=hits,
        wrong=len(chose) - hits,
        cannot_tell=len(firsts) - len(chose),
        cannot_tell_share=share(firsts, lambda rating: rating.answers[question] == CANNOT_TELL, clusters),
        accuracy=share(chose, lambda rating: rating.answers[question] == right, clusters),
    )


def older_image(source_age: float | None, target_age: float) -> str | None:
    if source_age is None or abs(target_age - source_age) < MIN_AGE_GAP:
        return None
    return EDIT if target_age > source_age else SOURCE


def female_image(source_sex: str | None, target_sex: str) -> str | None:
    if source_sex in (None, target_sex):
        return None
    return EDIT if target_sex == "female" else SOURCE


def perception(
    ratings: Sequence[Rating], question: str, intended: Mapping[str, str | None], clusters: Mapping[str, str]
) -> Perception:
    """`intended` gives the image of each pair that should be chosen, or None if neither should."""
    towards, away = (
        choices(
            [rating for rating in ratings if intended[rating.case_id] == image], question, image, clusters
        )
        for image in (EDIT, SOURCE)
    )
    tested = towards.cannot_tell_share.n and away.cannot_tell_share.n
    return Perception(towards, away, towards.beats_chance and away.beats_chance if tested else None)
