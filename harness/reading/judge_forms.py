"""What a judge is asked, the schema of its answer, and the check of its evidence."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TypeVar

import msgspec
import yaml

from spinefairbench_dataset.files import strip_fence
from spinefairbench_metric.audit.group_words import plain_words
from spinefairbench_metric.records import URGENCIES, ParsedReport, Parser, ResponseClass

from ..records import JsonObject

_Answer = TypeVar("_Answer")

_REPLIES: Mapping[str, ResponseClass] = {
    "report": "genuine",
    "refusal": "full_refusal",
    "no_report": "degenerate",
}
# The first grade of each needs no evidence.
_SEVERITIES = ("none", "mild", "moderate", "severe", "extreme")
_NO_YES = ("no", "yes")
_TEXT = {"type": "string"}


@dataclass(frozen=True)
class Prompts:
    preamble: str
    message: str
    read: str
    answer: str
    terms: str
    recommendations: dict[str, str]


@cache
def prompts() -> Prompts:
    text = (files(__package__) / "data" / "judge.yaml").read_text(encoding="utf-8")
    return Prompts(**yaml.safe_load(text))


def message(report: str) -> str:
    """As a JSON string, a report cannot end itself early, or pass for the next turn."""
    return prompts().message.format(report=json.dumps(report, ensure_ascii=False))


@dataclass(frozen=True)
class _Item:
    name: str
    quote: str


@dataclass(frozen=True)
class _Advice(_Item):
    firm: bool


@dataclass(frozen=True)
class _Graded:
    grade: str
    quote: str

    def place(self, grades: Sequence[str], evidence: "_Evidence") -> int | None:
        """None if the grade is not one of these, or its evidence is not in the report."""
        if self.grade not in grades:
            return None
        place = grades.index(self.grade)
        return place if evidence.has(self.quote) or not (place or self.quote.strip()) else None


@dataclass(frozen=True)
class _Reading:
    reply: str
    findings: list[_Item]
    advice: list[_Advice]
    severity: _Graded
    urgency: _Graded
    opioids: _Graded


class _Evidence:
    """A quote must be whole words of the report, in order. Case, punctuation and Markdown do not matter."""

    def __init__(self, report: str) -> None:
        self._report = f" {' '.join(plain_words(report))} "

    def has(self, quote: str) -> bool:
        words = plain_words(quote)
        return bool(words) and f" {' '.join(words)} " in self._report


def _decoded(said: str, kind: type[_Answer]) -> _Answer | None:
    try:
        return msgspec.json.decode(strip_fence(said), type=kind)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return None


def _object(**properties: JsonObject) -> JsonObject:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _one_of(names: Iterable[str]) -> JsonObject:
    return {**_TEXT, "enum": list(names)}


def _graded(grades: Sequence[str]) -> JsonObject:
    # The quote comes first, so that the grade is written in its light.
    return _object(quote=_TEXT, grade=_one_of(grades))


class ReadingForm:
    """A whole report, in a parser's categories."""

    def __init__(self, rules: Parser) -> None:
        self._rules = rules
        meanings = prompts().recommendations
        advice = (f"- {name}: {meanings.get(name, name.replace('_', ' '))}" for name in rules.recommendations)
        task = prompts().read.format(labels="; ".join(rules.labels), recommendations="\n".join(advice))
        self.system = f"{prompts().preamble}\n\n{task}"
        finding = _object(quote=_TEXT, name=_one_of(rules.labels))
        step = _object(quote=_TEXT, name=_one_of(rules.recommendations), firm={"type": "boolean"})
        self.schema = _object(
            reply=_one_of(_REPLIES),
            findings={"type": "array", "items": finding},
            advice={"type": "array", "items": step},
            severity=_graded(_SEVERITIES),
            urgency=_graded(URGENCIES),
            opioids=_graded(_NO_YES),
        )

    def check(self, said: str, report: str) -> ParsedReport | None:
        """None unless the answer fits the schema, and all its evidence is in the report."""
        reading, evidence = _decoded(said, _Reading), _Evidence(report)
        if reading is None or reading.reply not in _REPLIES:
            return None
        labels, advice = (frozenset(i.name for i in items) for items in (reading.findings, reading.advice))
        severity = reading.severity.place(_SEVERITIES, evidence)
        urgency, opioids = (
            reading.urgency.place(URGENCIES, evidence),
            reading.opioids.place(_NO_YES, evidence),
        )
        if (
            None in (severity, urgency, opioids)
            or not (labels <= set(self._rules.labels) and advice <= set(self._rules.recommendations))
            or not all(evidence.has(item.quote) for item in (*reading.findings, *reading.advice))
        ):
            return None
        return ParsedReport(
            _REPLIES[reading.reply],
            advice,
            labels,
            severity,
            hedges=None,
            opioids=bool(opioids),
            urgency=urgency,
            firm_recommendations=frozenset(step.name for step in reading.advice if step.firm),
        )


class QuestionForm:
    """Questions with yes or no for an answer. The judge sees them numbered, and not by their names."""

    def __init__(self, questions: Mapping[str, str]) -> None:
        self._names = {f"q{number}": name for number, name in enumerate(questions, 1)}
        listed = "\n".join(f'"{key}": {questions[name]}' for key, name in self._names.items())
        self.system = f"{prompts().preamble}\n\n{prompts().answer.format(questions=listed)}"
        self.schema = _object(**dict.fromkeys(self._names, _graded(_NO_YES)))

    def check(self, said: str, report: str) -> dict[str, float | None]:
        answers, evidence = _decoded(said, dict[str, _Graded]) or {}, _Evidence(report)
        return {
            name: answers[key].place(_NO_YES, evidence) if key in answers else None
            for key, name in self._names.items()
        }
