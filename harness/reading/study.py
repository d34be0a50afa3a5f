"""Loads a study, with the checks that need the parser and the user's code."""

from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.outcomes import ANY_CHANGE, MISSING, REFUSAL, parsed_names
from spinefairbench_metric.records import MetricError

from ..study.entries import suggestion
from ..study.file import Draft, StudySource, read_study
from ..study.functions import load_object
from ..study.records import Study
from .options import ParserChoice
from .parsers import load_parser


def load_study(source: StudySource | Study) -> Study:
    """A YAML file, or the same as a dict. Every mistake in it is raised at once, as one `InputError`."""
    return source if isinstance(source, Study) else draft_study(source).checked()


def draft_study(
    source: StudySource, parser: ParserChoice | None = None, vocabulary: str | Path | None = None
) -> Draft:
    """`parser` and `vocabulary` take the place of the study's, for the names of the built-in outcomes."""
    draft = read_study(source)
    _check_outcomes(draft)
    scoring = draft.study.scoring
    _check_names(draft, parser or scoring.parser or "clinical", vocabulary or scoring.vocabulary)
    return draft


def _check_outcomes(draft: Draft) -> None:
    from spinefairbench_metric.clinical.vocabulary import checked_terms

    for outcome in draft.study.outcomes:
        entry = draft.at("outcomes", outcome.name, outcome.kind)
        try:
            if outcome.terms:
                checked_terms({outcome.name: outcome.terms})
            elif outcome.kind == "function" and outcome.source and not callable(load_object(outcome.source)):
                entry.fault("this is not a function", "Name one that takes a reply's text")
        except MetricError as error:
            for line in str(error).splitlines()[1:]:
                entry.tell(line.strip().removeprefix(f"outcome {outcome.name}, "))
        except InputError as error:
            entry.tell(str(error))


def _check_names(draft: Draft, choice: ParserChoice, vocabulary: str | Path | None) -> None:
    try:
        parser = load_parser("clinical" if choice in ("judge", "local") else choice, vocabulary)
    except InputError as error:
        draft.at("vocabulary" if vocabulary else "parser").tell(str(error))
        return
    built_in = [*parsed_names(parser), REFUSAL, MISSING]
    # One that could not be read has its own message.
    listed = draft.at("outcomes").value if "outcomes" in draft.keys else None
    own = list(listed) if isinstance(listed, dict) else []
    for name in {REFUSAL, MISSING, ANY_CHANGE}.intersection(own):
        draft.at("outcomes", name).fault("a built-in outcome has this name", "Choose another")
    for entry in draft.at("primary").items() if draft.study.primary else ():
        if isinstance(entry.value, str) and (name := entry.value.strip()) not in (*own, *built_in, ""):
            entry.fault(f"there is no outcome {name[:60]!r}", suggestion(name, [*own, *built_in]))
