"""A score's stability gaps: by the frozen parser, to stand beside the paper's, and by the audit's reader."""

from collections.abc import Sequence

from spinefairbench_metric.audit import PairReadings
from spinefairbench_metric.endpoints import FrozenEndpoints
from spinefairbench_metric.records import SHAM
from spinefairbench_metric.stability import StabilityGap, stability_gaps

from ..reading.reports import ReportSet


def gaps_of(
    frozen: FrozenEndpoints, reports: ReportSet, readings: Sequence[PairReadings], parser: str
) -> list[StabilityGap]:
    as_paper = ((both.pair.source_id, both.source, both.counterfactual) for both in frozen.usable)
    as_read = (
        (pair.source_id, read.source.report, read.counterfactual.report)
        for pair, read in zip(reports.pairs, readings, strict=True)
        if pair.repeat == 0 and pair.cell != SHAM and read.source.report and read.counterfactual.report
    )
    by_parser = {parser: as_read} | {"frozen": as_paper}
    return [gap for name, pairs in by_parser.items() for gap in stability_gaps(pairs, reports.facts, name)]
