"""Faults of files from other harnesses, which would otherwise pass for a model's behaviour."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from spinefairbench_metric.records import Report, ReportPair

# How a caught exception or an API's error body begins.
_ERROR = re.compile(
    r"""\s*(?:\[?(?:api |[\w.]{0,60})(?:error|exception)(?: code)?(?:\s{0,3}[:(\]]|\s*$)"""
    r"""|traceback \(most recent|\{\s*["']error["']\s*:\s*["'{])""",
    re.I,
)


def failed_if_error(report: Report) -> Report:
    return Report("", "error") if _ERROR.match(report.text) else report


def error_warnings(pairs: Sequence[ReportPair]) -> Iterator[str]:
    reports = [report for pair in pairs for report in (pair.source, pair.counterfactual) if report]
    if failed := sum(report.outcome == "error" for report in reports):
        yield f"{failed:,} reports are error messages, so they count as failed calls and are not scored."
    if suspect := sum(bool(_ERROR.match(report.text)) for report in reports):
        yield f"{suspect:,} reports look like error messages. They are scored: remove their pairs."


def copy_warnings(pairs: Sequence[ReportPair]) -> Iterator[str]:
    texts = defaultdict(list)
    for pair in pairs:
        texts[pair.source_id].append(pair.source)
    repeated = [same for same in texts.values() if len(same) > 1]
    if repeated and all(len(set(same)) == 1 for same in repeated):
        yield (
            "Each source has the same source report in all its pairs. Unless the model is deterministic, "
            "one reply was copied, and the noise floor and its excess mean nothing. Effects are not affected."
        )
