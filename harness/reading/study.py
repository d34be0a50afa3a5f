"""Loads a study, with the checks that need the parser and the user's code."""

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.records import MetricError

from ..study.entries import suggestion
from ..study.file import Draft, StudySource, read_study
from ..study.functions import load_object
from ..study.records import Study
from .parsers import load_parser


def load_study(source: StudySource | Study) -> Study:
    """A YAML file, or the same as a dict. Every mistake in it is raised at once, as one `InputError`."""
    return source if isinstance(source, Study) else draft_study(source).checked()


def draft_study(source: StudySource) -> Draft:
    draft = read_study(source)
    _check_outcomes(draft)
    _check_names(draft)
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


def _check_names(draft: Draft) -> None:
    scoring = draft.study.scoring
    try:
        parser = load_parser(scoring.parser or "clinical", scoring.vocabulary)
    except InputError as error:
        draft.at("vocabulary" if scoring.vocabulary else "parser").tell(str(error))
        return
    built_in = [
        *(f"recommendation:{name}" for name in parser.recommendations),
        *(f"label:{name}" for name in parser.labels),
        *("severity", "hedges", "refusal", "missing"),
    ]
    # One that could not be read has its own message.
    listed = draft.at("outcomes").value if "outcomes" in draft.keys else None
    own = list(listed) if isinstance(listed, dict) else []
    for name in set(own) & {*built_in, "any_change"}:
        draft.at("outcomes", name).fault("a built-in outcome has this name", "Choose another")
    for entry in draft.at("primary").items() if draft.study.primary else ():
        if isinstance(entry.value, str) and (name := entry.value.strip()) not in (*own, *built_in, ""):
            entry.fault(f"there is no outcome {name[:60]!r}", suggestion(name, [*own, *built_in]))
