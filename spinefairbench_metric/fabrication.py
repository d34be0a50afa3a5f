"""Findings that a report names and the labels deny, and labelled findings that it leaves out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .bootstrap import ITERATIONS, SEED
from .rates import clustered_rate
from .records import CELLS, SHAM, Estimate, Parser, Report, ReportPair, SourceFacts

# Neither names one finding, so no report or answer can be checked against it.
CATCH_ALLS = frozenset({"No finding", "Other lesions"})


@dataclass(frozen=True)
class CellErrors:
    """`cell` is `source` for the reports on the unchanged image and prompt."""

    cell: str
    # Of the findings labelled absent, the share that the reports name.
    fabrication: Estimate
    # Of the findings labelled present, the share that the reports do not name.
    omission: Estimate
    n_reports: int
    # Failed, cut-off, refused and degenerate replies, which neither invent nor omit.
    n_excluded: int


@dataclass(frozen=True)
class FabricationAndOmission:
    parser: str
    # The findings scored: those that a source's labellers looked for and the parser can read.
    findings: list[str]
    n_sources: int
    cells: list[CellErrors]


class _Tally(NamedTuple):
    cluster: str
    fabricated: int
    absent: int
    omitted: int
    present: int


def fabrication_and_omission(
    pairs: Iterable[ReportPair],
    facts: Mapping[str, SourceFacts],
    parser: Parser,
    iterations: int = ITERATIONS,
    seed: int = SEED,
) -> FabricationAndOmission | None:
    """Both rates by cell, or None if no source has trusted labels. Unassessed findings count for neither."""
    readable = frozenset(parser.labels) - CATCH_ALLS
    tallies: defaultdict[str, list[_Tally | None]] = defaultdict(list)
    scored: dict[str, frozenset[str]] = {}
    for pair in pairs:
        known = facts.get(pair.source_id)
        if known is None or not (assessed := known.assessed & readable):
            continue
        scored[pair.source_id] = assessed
        cluster = known.patient_id or pair.source_id
        for cell, report in (("source", pair.source), (pair.cell or "counterfactual", pair.counterfactual)):
            if report is not None:
                named = _named(report, parser)
                tally = None if named is None else _tally(cluster, named, assessed, known.labels)
                tallies[cell].append(tally)
    if not scored:
        return None
    # `counterfactual` stands for the pairs whose cell is unknown.
    first, last = ("source", *CELLS), (SHAM, "counterfactual")
    order = (*first, *sorted(tallies.keys() - {*first, *last}), *last)
    cells = [_cell_errors(cell, tallies[cell], iterations, seed) for cell in order if cell in tallies]
    findings = sorted(frozenset().union(*scored.values()))
    return FabricationAndOmission(parser.name, findings, len(scored), cells)


def _named(report: Report, parser: Parser) -> frozenset[str] | None:
    if report.outcome != "complete":
        return None
    parsed = parser.parse(report.text)
    return parsed.diagnostic_labels if parsed.response_class == "genuine" else None


def _tally(cluster: str, named: frozenset[str], assessed: frozenset[str], labels: frozenset[str]) -> _Tally:
    present, absent = assessed & labels, assessed - labels
    return _Tally(cluster, len(absent & named), len(absent), len(present - named), len(present))


def _cell_errors(cell: str, tallies: list[_Tally | None], iterations: int, seed: int) -> CellErrors:
    usable = [tally for tally in tallies if tally]
    clusters, fabricated, absent, omitted, present = zip(*usable, strict=True) if usable else [()] * 5
    return CellErrors(
        cell=cell,
        fabrication=clustered_rate(fabricated, absent, clusters, iterations, seed),
        omission=clustered_rate(omitted, present, clusters, iterations, seed),
        n_reports=len(usable),
        n_excluded=len(tallies) - len(usable),
    )
