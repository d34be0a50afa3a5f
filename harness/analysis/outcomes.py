"""One input's replies as its study reads them, for the commands that need no whole score."""

from dataclasses import dataclass, replace

from spinefairbench_metric.audit import PairReadings
from spinefairbench_metric.outcomes import AnalysisPlan
from spinefairbench_metric.records import Parser

from ..reading.outcomes import with_outcomes
from ..reading.readers import Readers
from ..reading.reports import ReportSet
from .options import ScoreOptions
from .study import analysis_plan


@dataclass(frozen=True)
class ReadOutcomes:
    # None where the replies hold no reports.
    parser: Parser | None
    plan: AnalysisPlan
    readings: list[PairReadings]


def read_outcomes(reports: ReportSet, options: ScoreOptions) -> ReadOutcomes:
    """The plan has no looks: these replies are analysed once, for another question."""
    readers = Readers(options, reports)
    return ReadOutcomes(
        readers.first if reports.has_reports else None,
        replace(analysis_plan(reports.study), looks=None),
        with_outcomes(reports, readers.read(reports), readers.judge),
    )
