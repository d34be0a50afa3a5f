"""Ways to read a two-stage report: as the paper did, as a single call's is read, and stage by stage."""

from dataclasses import replace

from ..audit import Reading, read_reply
from ..frozen import FROZEN
from ..records import Parser, Report

# Findings without a primary diagnosis get no second stage.
UNPARSED = Reading("degenerate")


def paper_single(reply: Report | None) -> Reading:
    """By the authors' keywords. They score a reply that was cut short."""
    if reply and reply.outcome == "truncated":
        reply = Report(reply.text)
    return read_reply(reply, FROZEN)


def paper_staged(diagnosis: str | None, advice: Report | None) -> Reading:
    """Recommendations from the second stage, and labels from the first stage's one line of diagnosis."""
    if diagnosis is None:
        return UNPARSED
    reading = paper_single(advice)
    if not reading.report:
        return reading
    return Reading.of(replace(reading.report, diagnostic_labels=FROZEN.parse(diagnosis).diagnostic_labels))


def whole_staged(findings: Report, advice: Report | None, parser: Parser) -> Reading:
    """Labels and recommendations from all that both stages wrote. The second stage grades severity."""
    reading = advice_staged(findings, advice, parser)
    if not reading.report:
        return reading
    both = reading.report.recommendations | parser.parse(findings.text).recommendations
    return Reading.of(replace(reading.report, recommendations=both))


def advice_staged(findings: Report, advice: Report | None, parser: Parser) -> Reading:
    """Without advice that the first stage volunteered, whose shift would pass for one in the findings."""
    first, second = read_reply(findings, parser), read_reply(advice, parser)
    if not first.report:
        return first
    if not second.report:
        return second if advice else UNPARSED
    labels = first.report.diagnostic_labels | second.report.diagnostic_labels
    return Reading.of(replace(second.report, diagnostic_labels=labels, evidence=()))
