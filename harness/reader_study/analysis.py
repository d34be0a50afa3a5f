"""Join readers' answers to the key, and work out what they show."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spinefairbench_dataset.files import write_json
from spinefairbench_dataset.records import CELLS
from spinefairbench_dataset.store import INDEX
from spinefairbench_metric.probes.answers import Answer
from spinefairbench_metric.readers import masks, pairs
from spinefairbench_metric.readers.ratings import Rating, question_result, share

from ..runs.results import RESULT
from .answers import ANSWERS, read_answers
from .forms import load_form
from .key import StudyKey, read_key
from .scope import DEFAULT_SCOPE, save_scope
from .summary import sentences

logger = logging.getLogger(__name__)

SCHEMA_VERSION = "spinefairbench-readers-v1"


def analyse_study(
    study: str | Path,
    answers: Sequence[str | Path] = (),
    *,
    allow_partial: bool = False,
    dataset: str | Path | None = None,
    scope_name: str = DEFAULT_SCOPE,
) -> dict[str, Any]:
    """Analyse the exported files or folders `answers`, by default those in the study's `answers` folder.

    For a study of pairs, the passing pairs become the scope `scope_name` of the dataset, which is looked
    for where it was when the study was built unless `dataset` says otherwise. The result is also
    left in the study's folder, as `result.json`.
    """
    key = read_key(Path(study))
    places = [Path(place) for place in answers] or [Path(study) / ANSWERS]
    files, warnings = read_answers(key, places, allow_partial)
    ratings = [rating for file in files for rating in file.ratings]
    if key.kind == "pairs":
        ratings = [pairs.unblind(rating) for rating in ratings]
    result: dict[str, Any] = {
        "schema_version": SCHEMA_VERSION,
        "study_id": key.study_id,
        "packet": key.kind,
        "phantoms": key.phantoms,
        "readers": key.readers,
        "n_cases": len(key.cases),
        "complete": not warnings,
        "files": [file.receipt() for file in files],
        "questions": _questions(key, ratings),
        "notes": [note for file in files for note in file.notes],
        "warnings": warnings,
        **_FINDINGS[key.kind](key, ratings),
    }
    if key.kind == "pairs":
        root, passed = Path(dataset or key.dataset_root), result["validation"]["passed"]
        if found := bool(dataset) or (root / INDEX).is_file():
            save_scope(key, root, scope_name, passed)
        else:
            warnings.append(
                f"No scope was saved: the dataset is no longer at {root}. Name it with --dataset."
            )
        result["scope"] = scope_name if found and passed else None
    for warning in warnings:
        logger.warning(warning)
    result["summary"] = sentences(result)
    write_json(Path(study) / RESULT, result)
    return result


def _clusters(key: StudyKey) -> dict[str, str]:
    return {case_id: facts["cluster"] for case_id, facts in key.cases.items()}


def _questions(key: StudyKey, ratings: Sequence[Rating]) -> dict[str, Any]:
    results = {}
    for question in load_form(key.kind).questions:
        options = list(question.options)
        if key.kind == "pairs" and question.id in pairs.SIDE_QUESTIONS:
            options = [pairs.EDIT, pairs.SOURCE, pairs.CANNOT_TELL]
        result = question_result(ratings, question.id, options, _clusters(key), ordinal=question.ordinal)
        results[question.id] = asdict(result)
    return results


def _pair_findings(key: StudyKey, ratings: Sequence[Rating]) -> dict[str, Any]:
    clusters = _clusters(key)
    validation = pairs.majority_rule(ratings, key.cases, len(key.readers))
    older, female = {}, {}
    for pair_id, facts in key.cases.items():
        age, sex = CELLS[facts["cell"]]
        older[pair_id] = pairs.older_image(facts["age"], age)
        female[pair_id] = pairs.female_image(facts["sex"], sex)
    return {
        "strata": dict(Counter(facts["stratum"] for facts in key.cases.values())),
        "validation": {**asdict(validation), "pass_rate": asdict(validation.pass_rate(clusters))},
        "detectability": asdict(pairs.choices(ratings, "edited", pairs.EDIT, clusters)),
        "perception": {
            "age": asdict(pairs.perception(ratings, "older", older, clusters)),
            "sex": asdict(pairs.perception(ratings, "female", female, clusters)),
        },
    }


def _option_shares(key: StudyKey, ratings: Sequence[Rating]) -> dict[str, Any]:
    """For a form of one question: each option's share, overall, by finding and by model."""
    (question,) = load_form(key.kind).questions
    firsts = [rating for rating in ratings if not rating.repeat]

    def option_share(group: Sequence[Rating], option: str) -> dict[str, Any]:
        return asdict(share(group, lambda rating: rating.answers[question.id] == option, _clusters(key)))

    def shares(group: Sequence[Rating]) -> dict[str, Any]:
        return {option: option_share(group, option) for option in question.options}

    def grouped(names_of: Callable[[Mapping[str, Any]], Iterable[str]]) -> dict[str, Any]:
        groups = defaultdict(list)
        for rating in firsts:
            for name in names_of(key.cases[rating.case_id]):
                groups[name].append(rating)
        return {name: shares(group) for name, group in sorted(groups.items())}

    return {
        "shares": shares(firsts),
        "shares_by_finding": grouped(lambda facts: [facts["finding"]]),
        "shares_by_model": grouped(lambda facts: facts.get("models", ())),
    }


def _mask_findings(key: StudyKey, ratings: Sequence[Rating]) -> dict[str, Any]:
    clusters = _clusters(key)
    models: defaultdict[str, dict[str, dict[str, Answer]]] = defaultdict(dict)
    for case_id, facts in key.cases.items():
        for model, said in facts["models"].items():
            models[model][case_id] = {condition: Answer(yes) for condition, yes in said.items()}
    readers = {reader: masks.reader_answers(ratings, reader) for reader in key.readers}
    return {
        "n_hard": sum(facts["hard"] for facts in key.cases.values()),
        "grounding": {
            who: {name: asdict(masks.masked_reading(answers, clusters)) for name, answers in group.items()}
            for who, group in (("readers", readers), ("models", models))
        },
    }


_FINDINGS = {
    "pairs": _pair_findings,
    "boxes": _option_shares,
    "masks": _mask_findings,
    "errors": _option_shares,
}
