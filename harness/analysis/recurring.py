"""Names short texts that recur. No list of failure messages is complete, but they repeat word for word."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

from spinefairbench_metric.audit import PairReadings, Reading
from spinefairbench_metric.records import ReportPair

_SHORT = 160
_RECURS = 3
_NAMED = 3
_FATES = {"answered": "read as a report", "refused": "counted as a refusal"}


def _says_nothing(reading: Reading) -> bool:
    report = reading.report
    found = report and (report.recommendations or report.diagnostic_labels)
    return reading.status != "answered" or bool(report and not found and not reading.values)


def recurring_warnings(pairs: Sequence[ReportPair], readings: Sequence[PairReadings]) -> Iterator[str]:
    """Among replies that are all short, only those in which nothing was read are suspect."""
    replies = [
        (report.text.strip(), reading)
        for pair, read in zip(pairs, readings, strict=True)
        for report, reading in ((pair.source, read.source), (pair.counterfactual, read.counterfactual))
        if report and report.outcome == "complete" and report.text.strip()
    ]
    usual = median(len(text) for text, _ in replies) if replies else 0
    suspects = Counter(
        (text, _FATES.get(reading.status, "counted as missing"))
        for text, reading in replies
        if len(text) <= _SHORT and (len(text) < usual / 3 or _says_nothing(reading))
    )
    for (text, fate), count in suspects.most_common(_NAMED):
        if count >= _RECURS:
            cure = "If that is an error message, make those calls again."
            yield f'{count:,} replies are just "{text}", {fate}. {cure}'
