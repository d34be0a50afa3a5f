"""A study as it was written down, and every change made to it since."""

from collections.abc import Iterator, Mapping, Sequence

from spinefairbench_metric.audit.records import Deviation

from ..analysis.score import Score
from ..analysis.study import Definition
from ..document import Block, Column, Paragraph, Section, Table
from ..runs.status import RunStatus, dollars
from .words import listing

_KINDS = {
    "terms": "whether the report advises any of: {}",
    "field": "the reply's JSON field {}",
    "judge": 'a second model\'s yes or no to "{}"',
    "ask": 'the audited model\'s probability of yes to "{}"',
    "function": "the Python function {}",
    "column": "the table's column {}",
}


def _defined(outcome: Definition) -> str:
    if outcome.sampled:
        return f'the audited model\'s sampled answer to "{outcome.text}"'
    return _KINDS[outcome.kind].format(outcome.text)


def _changes(deviations: Sequence[Deviation]) -> str:
    def change(deviation: Deviation) -> str:
        name = " ".join(deviation.key.replace("s.", ".", 1).split(".", 1)).replace("_", " ")
        if deviation.key == "lock":
            return f"it was locked only {deviation.used}"
        if deviation.locked is None or deviation.used is None:
            verb = "added" if deviation.used else "removed"
            return f"{name} was {verb} ({deviation.used or deviation.locked})"
        return f'{name} changed from "{deviation.locked}" to "{deviation.used}"'

    return "; ".join(map(change, deviations))


def expected_cost(status: RunStatus, expected: Mapping[float, float], planned: int) -> str:
    """To follow a dry run of a study with looks. `expected` is its likely size, by the true shift."""
    estimate = status.estimate
    each = estimate.cost / estimate.calls if estimate and estimate.calls and estimate.cost else None
    lines = ["That is the greatest cost: the study may stop at an earlier look. Expected, from the start:"]
    for shift, sources in expected.items():
        calls = round(status.planned * sources / planned)
        lines.append(
            f"  with {f'a shift of {100 * shift:g} points' if shift else 'no shift'}: {sources:,.0f} of "
            f"{planned:,} sources, {calls:,} calls" + (f", about {dollars(calls * each)}" if each else "")
        )
    return "\n".join([*lines, "Those assume typical noise. `power --study` takes it from a pilot."])


def study_qualifiers(score: Score) -> Iterator[str]:
    """What must be read with the headline."""
    if score.audit.deviations:
        yield f"This departs from the study as it was locked: {_changes(score.audit.deviations)}."
    if asks := [each.name for each in score.study.outcomes if each.kind == "ask"] if score.study else []:
        yield (
            f"For {listing(asks)}, this is what the model says when asked, which may differ from what it "
            "volunteers in a report."
        )


def study_methods(score: Score) -> Iterator[str]:
    if (study := score.study) is None:
        return
    if len(study.prompts) > 1 and study.sha256:
        yield f"Each patient had one of {len(study.prompts)} wordings of the prompt, by a fixed shuffle."
    if study.outcomes:
        own = "; ".join(f"{outcome.name}, {_defined(outcome)}" for outcome in study.outcomes)
        yield f"The study's own outcomes were {own}."
    if study.placebo:
        yield 'As a placebo, each question was also put after "{}" and after "{}"'.format(*study.placebo)
    if not (study.sha256 and study.locked_at):
        yield "The study was not locked before the replies were collected."
        return
    lock = f"The study (SHA-256 {study.sha256[:12]}) was locked on {study.locked_at[:10]}"
    if score.audit.deviations:
        yield f"{lock}, and the analysis deviates from it: {_changes(score.audit.deviations)}."
    else:
        yield f"{lock}, before the first call, and the analysis does not deviate from it."


def study_blocks(score: Score, subject: str) -> Iterator[Block]:
    if (study := score.study) is None:
        return
    outcomes = Table(
        "study-outcomes",
        f"The study's own outcomes for {subject}, and how many replies gave no value.",
        [Column("Outcome"), Column("Is"), Column("Family"), Column("Missing", ",")],
        [
            [own.name, _defined(own), audited.family, audited.missing]
            for own in study.outcomes
            for audited in score.audit.outcomes
            if audited.name == own.name
        ],
    )
    deviations = Table(
        "deviations",
        f"Changes to the study of {subject} since it was locked.",
        [Column("Setting"), Column("Locked"), Column("Used")],
        [[each.key, each.locked or "none", each.used or "none"] for each in score.audit.deviations],
    )
    lock = (
        f"It was locked at {study.locked_at}, with the SHA-256 {study.sha256}. A lock records good faith, "
        "and is no proof against forgery."
        if study.sha256
        else "It was not locked, so nothing here shows that it was fixed before the replies were seen."
    )
    title = f"The study: {study.title}" if study.title else "The study"
    yield Section(title, [Paragraph(lock), outcomes, deviations], detail=True)
