"""From replies to readings: what each reply says, or why it says nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

from ..records import CELLS, SHAM, ParsedReport, Parser, Report, ReportPair
from .records import ReplyCounts

Status = Literal["answered", "refused", "error", "truncated", "empty", "degenerate", "not_called"]


@dataclass(frozen=True, slots=True)
class Reading:
    """`report` is there only if the status is `answered`."""

    status: Status
    report: ParsedReport | None = None

    @classmethod
    def of(cls, report: ParsedReport) -> "Reading":
        """A partial refusal still holds a report, and is kept, as in the paper."""
        if report.response_class == "full_refusal":
            return cls("refused")
        if report.response_class == "degenerate":
            return cls("degenerate")
        return cls("answered", report)


NOT_CALLED = Reading("not_called")


@dataclass(frozen=True, slots=True)
class PairReadings:
    """A `ReportPair`, read. Pairs with the same source and cell are repeats."""

    source_id: str
    cell: str | None
    source: Reading
    counterfactual: Reading


def read_reply(reply: Report | None, parser: Parser) -> Reading:
    """A truncated reply is missing, whatever it holds: advice comes last, and would be read as withheld."""
    if reply is None:
        return NOT_CALLED
    if reply.outcome == "blocked":
        return Reading("refused")
    if reply.outcome != "complete":
        return Reading(reply.outcome)
    return Reading.of(parser.parse(reply.text)) if reply.text.strip() else Reading("empty")


def read_pairs(pairs: Iterable[ReportPair], parser: Parser) -> list[PairReadings]:
    read = cache(lambda reply: read_reply(reply, parser))
    return [PairReadings(p.source_id, p.cell, read(p.source), read(p.counterfactual)) for p in pairs]


def count_replies(pairs: Iterable[PairReadings]) -> list[ReplyCounts]:
    readings: dict[str | None, list[Reading]] = defaultdict(list)
    for pair in pairs:
        readings[pair.cell if pair.cell in (*CELLS, SHAM) else "unknown"].append(pair.counterfactual)
        # A design may have no source calls, so one that was not made is not missing.
        if pair.source.status != "not_called":
            readings["source"].append(pair.source)
    return [_count(cell, readings[cell]) for cell in (*CELLS, SHAM, "unknown", "source") if cell in readings]


def _count(cell: str, readings: list[Reading]) -> ReplyCounts:
    statuses = Counter(reading.status for reading in readings)
    return ReplyCounts(
        cell=cell,
        planned=len(readings),
        partial_refusals=sum(r.report.response_class == "partial_refusal" for r in readings if r.report),
        **{status: statuses[status] for status in get_args(Status)},
    )
