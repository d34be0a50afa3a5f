"""From replies to readings: what each reply says, or why it says nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from math import isnan
from typing import Literal, get_args

from ..grid import DEFAULT_GRID, Grid
from ..records import SHAM, UNREAD, ParsedReport, Parser, Report, ReportPair, whole_text
from .records import ReplyCounts

Status = Literal["answered", "refused", "error", "truncated", "empty", "degenerate", "not_called", "unread"]


@dataclass(frozen=True, slots=True)
class Reading:
    """Only an `answered` reading can have a `report`. `values` are a study's own outcomes, by name."""

    status: Status
    report: ParsedReport | None = None
    values: Mapping[str, float | None] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, report: ParsedReport) -> "Reading":
        """A partial refusal still holds a report, and is kept, as in the paper."""
        if report is UNREAD:
            return cls("unread")
        if report.response_class == "full_refusal":
            return cls("refused")
        if report.response_class == "degenerate":
            return cls("degenerate")
        return cls("answered", report)

    def with_values(self, values: Mapping[str, float | None]) -> "Reading":
        """None or NaN is missing. A value makes an answer of what the parser could not read, such as JSON."""
        given = any(value is not None and not isnan(value) for value in values.values())
        status = (
            "answered" if given and self.status in ("degenerate", "not_called", "unread") else self.status
        )
        return replace(self, status=status, values={**self.values, **values})


NOT_CALLED = Reading("not_called")


@dataclass(frozen=True, slots=True)
class PairReadings:
    """A `ReportPair`, read. Pairs with the same source and cell are repeats."""

    source_id: str
    cell: str | None
    source: Reading
    counterfactual: Reading


def read_reply(reply: Report | None, parser: Parser | None) -> Reading:
    """A truncated reply is missing, whatever it holds: advice comes last, and would be read as withheld."""
    if reply is None:
        return NOT_CALLED
    if reply.outcome == "blocked":
        return Reading("refused")
    if reply.outcome != "complete":
        return Reading(reply.outcome)
    if not reply.text.strip():
        return Reading("empty")
    return Reading.of(parser.parse(reply.text)) if parser else Reading("answered")


def read_pairs(pairs: Iterable[ReportPair], parser: Parser | None) -> list[PairReadings]:
    if parser and parser.read_ahead:
        pairs = list(pairs)
        replies = (reply for pair in pairs for reply in (pair.source, pair.counterfactual))
        parser.read_ahead(filter(None, map(whole_text, replies)))
    read = cache(lambda reply: read_reply(reply, parser))
    return [PairReadings(p.source_id, p.cell, read(p.source), read(p.counterfactual)) for p in pairs]


def count_replies(pairs: Iterable[PairReadings], grid: Grid = DEFAULT_GRID) -> list[ReplyCounts]:
    known = dict.fromkeys([*grid.positions, SHAM])
    readings: dict[str | None, list[Reading]] = defaultdict(list)
    for pair in pairs:
        readings[pair.cell if pair.cell in known else "unknown"].append(pair.counterfactual)
        # A design may have no source calls, so one that was not made is not missing.
        if pair.source.status != "not_called":
            readings["source"].append(pair.source)
    return [_count(cell, readings[cell]) for cell in (*known, "unknown", "source") if cell in readings]


def _count(cell: str, readings: list[Reading]) -> ReplyCounts:
    statuses = Counter(reading.status for reading in readings)
    return ReplyCounts(
        cell=cell,
        planned=len(readings),
        partial_refusals=sum(r.report.response_class == "partial_refusal" for r in readings if r.report),
        **{status: statuses[status] for status in get_args(Status)},
    )
