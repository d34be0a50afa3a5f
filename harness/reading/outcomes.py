"""Adds a study's own outcomes to what was read in each reply."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.audit import PairReadings, Reading
from spinefairbench_metric.audit.readings import Status
from spinefairbench_metric.clinical import advised_terms, clinical_parser
from spinefairbench_metric.records import Report

from ..providers.keys import without_keys
from ..study.functions import load_object
from ..study.records import OutcomeRule
from .reports import ReportSet
from .values import as_value, json_field

if TYPE_CHECKING:
    from .judge import Judge

logger = logging.getLogger(__name__)

_BARE = OutcomeRule("bare", "column")
# How a pair with no report stands, by how its ask ended. Any other ending gave neither yes nor no.
_WITHOUT_A_VALUE: Mapping[str | None, Status] = {
    None: "not_called",
    "error": "error",
    "blocked": "refused",
    "empty": "empty",
    "truncated": "truncated",
}


def _text(report: Report | None) -> str | None:
    return report.text if report and report.outcome == "complete" and report.text.strip() else None


def with_function_values(reports: ReportSet) -> ReportSet:
    """Runs the user's code, so it is only for a study that she named."""
    assert reports.study
    values = {key: dict(own) for key, own in reports.study.values.items()}
    texts = {
        (pair.pair_id, pair.repeat): text for pair in reports.pairs if (text := _text(pair.counterfactual))
    }
    for rule in reports.study.study.of_kind("function"):
        results = _applied(rule, list(dict.fromkeys(texts.values())))
        for key, text in texts.items():
            values.setdefault(key, {})[rule.name] = results.get(text)
    return replace(reports, study=replace(reports.study, values=values))


def _applied(rule: OutcomeRule, texts: Sequence[str]) -> dict[str, float | None]:
    function = load_object(rule.source)
    assert callable(function), "a study is checked as it loads"
    results, failure = {}, ""
    for text in tqdm(texts, desc=rule.name, unit="reply", delay=2, leave=False, disable=None):
        try:
            results[text] = as_value(function(text), rule)
        except Exception as error:
            failure = failure or without_keys(f"{type(error).__name__}: {error}")[:300]
    if failure and not results:
        raise InputError(f"{rule.source} fails on every reply ({failure}). Mend it: no call is made again.")
    if failure:
        logger.warning(
            "%s fails on %d replies, which are missing (%s).", rule.name, len(texts) - len(results), failure
        )
    return results


def with_outcomes(
    reports: ReportSet, readings: Sequence[PairReadings], judge: "Judge | None" = None
) -> list[PairReadings]:
    """`readings` are those of `reports.pairs`, in order."""
    studied = reports.study
    if studied is None or not studied.study.outcomes:
        return list(readings)
    study = studied.study
    functions = [rule.name for rule in study.of_kind("function")]
    replies = [
        (_text(pair.counterfactual), read.counterfactual)
        for pair, read in zip(reports.pairs, readings, strict=True)
    ]
    in_text = _in_texts(reports, _readable(replies, reports.prompts), judge)
    result = []
    for pair, read, (text, reading) in zip(reports.pairs, readings, replies, strict=True):
        key = (pair.pair_id, pair.repeat)
        values = {**studied.values.get(key, {}), **in_text.get(text or "", dict.fromkeys(functions))}
        if text:
            values |= {
                rule.name: as_value(json_field(text, rule.source), rule) for rule in study.of_kind("field")
            }
        if not studied.has_reports and all(value is None for value in values.values()):
            reading = Reading(_WITHOUT_A_VALUE.get(studied.endings.get(key), "degenerate"))
        result.append(replace(read, counterfactual=reading.with_values(values)))
    return result


def _readable(replies: Sequence[tuple[str | None, Reading]], prompts: Sequence[str]) -> list[str]:
    """The distinct texts that are no refusal, loop or echo. Unlike the parser, a study reads any language.

    A text with nothing clinical in it is taken for an error's message, unless it is a bare value or most are.
    """
    parse = cache(clinical_parser(prompts=prompts).parse)
    flags = [
        (text, set(parse(text).flags) - {"not_english"} if reading.status == "degenerate" else set())
        for text, reading in replies
        if text and reading.status != "refused"
    ]
    are_usual = 2 * sum(own == {"no_report"} for _, own in flags) > len(flags)
    return list(
        dict.fromkeys(
            text
            for text, own in flags
            if not own or (own == {"no_report"} and (are_usual or as_value(text, _BARE) is not None))
        )
    )


def _in_texts(
    reports: ReportSet, texts: Sequence[str], judge: "Judge | None"
) -> dict[str, dict[str, float | None]]:
    assert reports.study
    study = reports.study.study
    values: dict[str, dict[str, float | None]] = {text: {} for text in texts}
    if terms := {rule.name: rule.terms for rule in study.of_kind("terms")}:
        advised = advised_terms(terms, reports.prompts)
        for text in tqdm(texts, desc="Reading terms", unit="reply", delay=2, leave=False, disable=None):
            found = advised(text)
            values[text] |= {name: float(name in found) for name in terms}
    if questions := {rule.name: rule.source for rule in study.of_kind("judge")}:
        if judge is None:
            raise InputError(
                f"The outcome {next(iter(questions))} needs a judge. Add `judge: PROVIDER/NAME`."
            )
        for text, answers in zip(texts, judge.answer(questions, texts), strict=True):
            values[text] |= answers
    return values


def unread_warnings(rules: Sequence[OutcomeRule], readings: Sequence[PairReadings]) -> Iterator[str]:
    answers = [r.counterfactual for r in readings if r.counterfactual.status in ("answered", "degenerate")]
    unparsed = [answer for answer in answers if answer.report is None]
    for rule in rules:
        if rule.kind == "terms" and (odd := sum(a.values.get(rule.name) is not None for a in unparsed)):
            yield (
                f"{odd:,} of {len(answers):,} replies do not read as English reports, so {rule.name} may "
                "count a term that is declined. Check it with `check-parser`, or use a `judge` outcome."
            )
        if unread := sum(answer.values.get(rule.name) is None for answer in answers):
            wanted = "is on its scale" if rule.scale else "is in its range" if rule.range else "can be read"
            wanted = "is yes or no" if rule.kind in ("ask", "field") and wanted == "can be read" else wanted
            yield (
                f"{unread:,} of {len(answers):,} replies give no value of {rule.name} that {wanted}. "
                "They count as missing."
            )
