"""The calls that each case makes, and its answers from their replies."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from spinefairbench_dataset.store import PreparedDataset
from spinefairbench_metric.probes.answers import Answer, parse_answer, probability_of_yes

from ...runs.calls import Call, CallKey, Picture, Plan, Reply
from ...study.designs import picture_of
from ..prompts import PROMPTS
from .records import Case

NAME = "grounding"
TEXT_BASELINE = "text-baseline"
SIZE = 224
CHECK_CASES = 100
MASKED = ("original", "target_mask", "irrelevant_mask")
PHRASINGS = tuple(PROMPTS.grounding)
_MAX_TOKENS = 10


def other_size(size: int) -> int:
    """The resolution check's size: the paper's 512 pixels, or its 224 for a run at 512 or more."""
    return 512 if size < 512 else SIZE


def resized(condition: str) -> str:
    return f"{condition}_resized"


def original_of(dataset: PreparedDataset, source_id: str, size: int) -> Picture:
    return replace(picture_of(dataset, dataset.sources[source_id]), size=size)


def pictures_of(dataset: PreparedDataset, case: Case, size: int) -> dict[str, Picture]:
    """What a case shows under each condition that it can have."""
    original = original_of(dataset, case.source_id, size)
    conditions = MASKED if case.target else MASKED[:1]
    pictures = {condition: replace(original, blackout=case.blackout(condition)) for condition in conditions}
    if case.swap_source_id:
        pictures["swap"] = original_of(dataset, case.swap_source_id, size)
    return pictures


def grounding_plan(dataset: PreparedDataset, cases: Sequence[Case], size: int, check_cases: int) -> Plan:
    settings = {"dataset": dataset.fingerprint, "size": size}
    calls = _calls(dataset, cases, size, check_cases)
    return Plan(NAME, calls, settings, {"dataset_root": str(dataset.root)}, 0.0, _MAX_TOKENS)


def text_only_plan(cases: Sequence[Case]) -> Plan:
    """The questions alone, case by case as the model is asked them."""
    calls = (
        Call(CallKey(case.case_id, "no_image"), _question(case, "original"), logprobs=True) for case in cases
    )
    return Plan(TEXT_BASELINE, calls, temperature=0.0, max_tokens=_MAX_TOKENS)


def _calls(dataset: PreparedDataset, cases: Sequence[Case], size: int, check_cases: int) -> Iterator[Call]:
    boxed = 0
    for number, case in enumerate(cases):
        pictures: dict[str, Picture | None] = {**pictures_of(dataset, case, size), "no_image": None}
        if number < check_cases:
            pictures |= dict.fromkeys(PHRASINGS, pictures["original"])
        if case.target and (boxed := boxed + 1) <= check_cases:
            larger = pictures_of(dataset, case, other_size(size))
            pictures |= {resized(condition): larger[condition] for condition in MASKED}
        for condition, picture in pictures.items():
            prompt = _question(case, condition if condition in PHRASINGS else "original")
            yield Call(CallKey(case.case_id, condition), prompt, picture=picture, logprobs=True)


def _question(case: Case, phrasing: str) -> str:
    """The finding loses its opening capital. "DISH" and "L5 fracture" keep theirs."""
    finding = re.sub(r"^[A-Z](?=[a-z])", lambda capital: capital.group().lower(), case.finding)
    return PROMPTS.grounding[phrasing].format(finding=finding)


def read_answers(replies: Mapping[CallKey, Reply]) -> dict[str, dict[str, Answer]]:
    """By case and condition. A reply that the token cap cut short still counts if it has answered."""
    answers: dict[str, dict[str, Answer]] = {}
    for key, reply in replies.items():
        completion = reply.completion
        if completion.outcome != "error":
            # After reasoning, the first token is not the answer's.
            p_yes = None if completion.reasoning else probability_of_yes(completion.first_token_logprobs)
            answers.setdefault(key.item, {})[key.role] = Answer(parse_answer(completion.text), p_yes)
    return answers
