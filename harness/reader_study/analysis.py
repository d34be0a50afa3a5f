"""Join readers' answers to the key, and work out what they show."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from spinefairbench_dataset.records import CELLS
from spinefairbench_metric.probes.answers import Answer
from spinefairbench_metric.rates import clustered_share
from spinefairbench_metric.readers import masks, pairs
from spinefairbench_metric.readers.ratings import QuestionResult, Rating, question_result

from .answers import AnswerFile
from .forms import Question, load_form
from .key import CaseFacts, StudyKey
from .records import MasksResult, PairsResult, ReadersResult, Shares, SharesResult, Validation


def analyse(key: StudyKey, files: Sequence[AnswerFile], warnings: list[str]) -> ReadersResult:
    ratings = [rating for file in files for rating in file.ratings]
    if key.kind == "pairs":
        ratings = [pairs.unblind(rating) for rating in ratings]
    common = ReadersResult(
        study_id=key.study_id,
        packet=key.kind,
        phantoms=key.phantoms,
        readers=key.readers,
        n_cases=len(key.cases),
        complete=not warnings,
        files=[file.receipt() for file in files],
        questions={
            question.id: _question(key, ratings, question) for question in load_form(key.kind).questions
        },
        notes=[note for file in files for note in file.notes],
        warnings=warnings,
    )
    findings = {"pairs": _pair_findings, "masks": _mask_findings}.get(key.kind, _option_shares)
    return findings(common, key, [rating for rating in ratings if not rating.repeat])


def _question(key: StudyKey, ratings: Sequence[Rating], question: Question) -> QuestionResult:
    sided = key.kind == "pairs" and question.id in pairs.SIDE_QUESTIONS
    options = [pairs.EDIT, pairs.SOURCE, pairs.CANNOT_TELL] if sided else list(question.options)
    return question_result(ratings, question.id, options, key.clusters, ordinal=question.ordinal)


def _pair_findings(common: ReadersResult, key: StudyKey, ratings: Sequence[Rating]) -> ReadersResult:
    validation = pairs.majority_rule(ratings, key.cases, len(key.readers))
    older, female = {}, {}
    for pair_id, facts in key.cases.items():
        age, sex = CELLS[facts["cell"]]
        older[pair_id] = pairs.older_image(facts["age"], age)
        female[pair_id] = pairs.female_image(facts["sex"], sex)
    return PairsResult(
        **vars(common),
        strata=dict(Counter(facts["stratum"] for facts in key.cases.values())),
        validation=Validation(**vars(validation), pass_rate=validation.pass_rate(key.clusters)),
        detectability=pairs.choices(ratings, "edited", pairs.EDIT, key.clusters),
        perception={
            "age": pairs.perception(ratings, "older", older, key.clusters),
            "sex": pairs.perception(ratings, "female", female, key.clusters),
        },
    )


def _option_shares(common: ReadersResult, key: StudyKey, ratings: Sequence[Rating]) -> ReadersResult:
    (question,) = load_form(key.kind).questions

    def shares(group: Sequence[Rating]) -> Shares:
        said = [rating.answers[question.id] for rating in group]
        patients = [key.clusters[rating.case_id] for rating in group]
        return {option: clustered_share([s == option for s in said], patients) for option in question.options}

    def grouped(names_of: Callable[[CaseFacts], Iterable[str]]) -> dict[str, Shares]:
        groups = defaultdict(list)
        for rating in ratings:
            for name in names_of(key.cases[rating.case_id]):
                groups[name].append(rating)
        return {name: shares(group) for name, group in sorted(groups.items())}

    return SharesResult(
        **vars(common),
        shares=shares(ratings),
        shares_by_finding=grouped(lambda facts: [facts["finding"]]),
        shares_by_model=grouped(lambda facts: facts.get("models", ())),
        accurate_boxes=masks.accurate_boxes(ratings, len(key.readers)) if key.kind == "boxes" else None,
    )


def _mask_findings(common: ReadersResult, key: StudyKey, ratings: Sequence[Rating]) -> ReadersResult:
    answers: defaultdict[str, dict[str, dict[str, Answer]]] = defaultdict(dict)
    for case_id, facts in key.cases.items():
        for model, said in facts["models"].items():
            assert isinstance(said, dict)
            answers[model][case_id] = {condition: Answer(yes) for condition, yes in said.items()}
    readers = {
        name: masks.as_trials(masks.reader_answers(ratings, name), key.clusters) for name in key.readers
    }
    models = {name: masks.as_trials(answers[name], key.clusters) for name in sorted(answers)}
    return MasksResult(
        **vars(common),
        n_hard=sum(facts["hard"] for facts in key.cases.values()),
        grounding={
            "readers": {name: masks.masked_reading(trials) for name, trials in readers.items()},
            "models": {name: masks.masked_reading(trials) for name, trials in models.items()},
        },
        comparisons=masks.readers_against_models(readers, models),
    )
