"""Joins a study to its dataset: settles what it left open, and checks what its prompts name."""

import logging
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.store import open_dataset

from .cohort import Cohort, radiographs, text_cases
from .designs import default_design
from .entries import Entry, suggestion
from .file import Draft
from .grids import as_edited, attributes_of, on_four_cells
from .placeholders import QUESTION, doubled, fill, placeholders
from .plans import Planner
from .records import Study
from .script import QUESTIONS, Script

logger = logging.getLogger(__name__)


def settle(draft: Draft) -> Planner:
    """Raises every mistake that the draft holds or that this finds."""
    study, cohort = draft.study, None
    try:
        study, cohort = _joined(draft)
    except InputError as error:
        draft.at("dataset").tell(str(error))
    _check_placeholders(draft, study, cohort)
    planner = None
    try:
        script = Script.of(study, cohort.dataset.prompts if cohort and cohort.dataset else {})
    except InputError as error:
        draft.at("prompt").tell(str(error))
    else:
        _check_attributes(draft, study, script)
        planner = cohort and _complete(draft, Planner(study, cohort, script))
    draft.checked()
    assert planner, "a study without one has a problem"
    if study.sources and study.sources > len(planner.order):
        logger.warning(
            "The study plans %d sources, and its dataset has %d.", study.sources, len(planner.order)
        )
    return planner


def _stated(study: Study) -> set[str]:
    return {name for attribute in attributes_of(study) for name in attribute.placeholders}


def _joined(draft: Draft) -> tuple[Study, Cohort]:
    study = draft.study
    if not study.dataset:
        raise InputError(
            "it names no dataset. Add `dataset:`, with a prepared folder or a table of text cases."
        )
    path = Path(study.dataset)
    if not path.exists():
        raise InputError(f"there is no {path}. A path is relative to the study's file.")
    dataset = open_dataset(path) if path.is_dir() else None
    four = on_four_cells(study)
    may_edit = dataset and four and study.images and not study.prompts
    design = study.design or (default_design(dataset) if dataset and may_edit else "stated")
    if design == "edited" and four:
        if len(four.attributes) > len(study.attributes):
            logger.warning("Each edit sets both age and sex, so the study compares both.")
        study = four
    study = replace(
        study,
        design="edited" if design == "edited" else "stated",
        images=study.images and bool(dataset),
        source_calls=not (study.prompts or study.only_asks)
        if study.source_calls is None
        else study.source_calls,
        placebo=tuple(QUESTIONS["placebo"])
        if study.placebo is None and study.of_kind("ask")
        else study.placebo,
    )
    if dataset:
        return study, radiographs(dataset, design, study.scope)
    if design == "edited":
        raise InputError("text cases have no images to edit. Remove `design`.")
    named = {name for entry in _texts(draft) for name in placeholders(str(entry.value))}
    wanted = sorted(named - _stated(study) - {QUESTION})
    return study, text_cases(path, study.columns, wanted)


def _texts(draft: Draft) -> Iterator[Entry]:
    entries = [entry for key in ("system", "source_prompt", "prompt") if (entry := draft.keys.get(key))]
    entries += draft.at("prompts").items() if draft.study.prompts else []
    entries += [draft.at("outcomes", rule.name, "ask") for rule in draft.study.of_kind("ask")]
    return (entry for entry in entries if isinstance(entry.value, str))


def _check_placeholders(draft: Draft, study: Study, cohort: Cohort | None) -> None:
    stated = _stated(study)
    known = {*stated, *(cohort.columns if cohort else ()), *([QUESTION] if study.of_kind("ask") else ())}
    for entry in _texts(draft):
        text = str(entry.value)
        for name in sorted(known.intersection(doubled(text))):
            entry.fault(f"{{{{{name}}}}} would be sent with its braces", f"Write {{{name}}}")
        names = placeholders(text, known)
        unstated = entry.key == "source_prompt" or (entry.key == "system" and study.source_calls)
        if (told := sorted(stated.intersection(names))) and (unstated or study.design == "edited"):
            who = "a source call" if unstated else "the edited design"
            entry.fault(f"it holds {{{told[0]}}}, and {who} states no attribute", "Remove it")
        # Without the dataset, nobody knows which columns there are.
        for name in names if cohort else ():
            if name not in known:
                entry.fault(f"nothing fills {{{name}}}", _cure(name, known, bool(cohort and cohort.dataset)))


def _cure(name: str, known: Collection[str], is_prepared: bool) -> str:
    keep = f"keep that column with `prepare --keep {name}`" if is_prepared else "add that column"
    others = f"Make it an attribute, {keep}, or write {{{{{name}}}}} for the text itself"
    return suggestion(name, sorted(known), f"{others}. There are: {', '.join(sorted(known))}")


def _check_attributes(draft: Draft, study: Study, script: Script) -> None:
    if study.design == "edited":
        for attribute in study.attributes:
            if not as_edited(attribute):
                cause = "the edited design varies only age [25, 75] and sex [male, female]"
                draft.at("attributes", attribute.name).fault(
                    cause, "State it in `prompts`, and remove `design`"
                )
        return
    # An attribute that could not be read has its own message.
    if "attributes" in draft.keys and not study.attributes:
        return
    asks = [rule.source for rule in study.of_kind("ask")] if study.only_asks else [""]
    for attribute in attributes_of(study):
        entry = draft.at("attributes", attribute.name) if study.attributes else draft.at("prompts")
        for number, wording in enumerate(script.reports, 1):
            texts = [f"{script.system or ''}\n{wording}\n{question}" for question in asks]
            counts = [len({fill(text, level.wording) for level in attribute.levels}) for text in texts]
            which = f"prompt {number}" if len(script.reports) > 1 else "the prompt"
            if min(counts) == 1 and attribute.placeholders.isdisjoint(placeholders(min(texts, key=len))):
                cure = "remove the attribute" if study.attributes else "list the study's own `attributes`"
                cure = f"Put {{{attribute.name}}} in `prompts`, or {cure}"
                entry.fault(f"{which} does not use {attribute.name}", cure)
            elif min(counts) < len(attribute.levels):
                entry.fault(f"two of its levels read the same in {which}", "Give each its own wording")


def _complete(draft: Draft, planner: Planner) -> Planner:
    """No value is invented for a source that lacks one."""
    cohort = planner.cohort
    fields = [name for name in planner.fields if name in cohort.columns]
    # A prompt's own file has no lines in the study to blame.
    for name in planner.fields if draft.study.prompt and not draft.root.problems else ():
        if name not in fields:
            draft.at("prompt").fault(
                f"nothing fills {{{name}}}", _cure(name, cohort.columns, bool(cohort.dataset))
            )
    if draft.study.skip_incomplete:
        cases = {key: case for key, case in cohort.cases.items() if case.fields.keys() >= set(fields)}
        if cases:
            if left := len(cohort.cases) - len(cases):
                logger.warning("%d sources are left out, since they lack %s.", left, " or ".join(fields))
            return replace(planner, cohort=replace(cohort, cases=cases))
    for name in fields:
        if blank := [key for key in planner.order if name not in cohort.cases[key].fields]:
            cause = (
                f"{len(blank):,} of {len(planner.order):,} sources have no {name}, such as {blank[0][:80]}"
            )
            draft.at("dataset").fault(cause, "Fill it in, or leave them out with `skip_incomplete: true`")
    return planner
