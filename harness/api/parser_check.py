"""`check-parser`: draw a sheet of replies to label, and measure a reader against it."""

from pathlib import Path
from typing import Unpack

from spinefairbench_metric.bootstrap import SEED
from spinefairbench_metric.outcomes import AnalysisPlan

from ..analysis.options import ScoreOptions
from ..analysis.parser_check import (
    SAMPLE_SIZE,
    Drawing,
    ParserCheck,
    check_new_sheet,
    check_reader,
    draw_sample,
)
from ..analysis.study import analysis_plan, under_study
from ..reading.inputs import load_reports
from ..reading.options import ReaderOptions
from ..reading.readers import Readers
from ..reading.reports import ReportSet
from ..study.file import StudySource
from ..views.parser_check import check_view
from .keywords import ReaderKeywords, spelled_out
from .result import Result


def _opened(
    path: str | Path, study: StudySource | None, options: ReaderKeywords
) -> tuple[ReportSet, Readers, AnalysisPlan]:
    chosen, reports = ScoreOptions(named=frozenset(options), **options), load_reports(path, study)
    return reports, Readers(under_study(chosen, reports.study), reports), analysis_plan(reports.study)


def drawing(
    reports: str | Path, sheet: Path, size: int, seed: int, study: StudySource | None, options: ReaderKeywords
) -> Drawing:
    check_new_sheet(sheet, size)
    return draw_sample(*_opened(reports, study, options), sheet, size, seed)


@spelled_out(ReaderOptions)
def draw_sheet(
    reports: str | Path,
    sheet: str | Path,
    *,
    size: int = SAMPLE_SIZE,
    seed: int = SEED,
    study: StudySource | None = None,
    **options: Unpack[ReaderKeywords],
) -> int:
    """Write a blind random sample of the replies as a CSV to fill in, and return how many rows it holds.

    With a second reader, more are drawn where the two disagree.
    """
    return drawing(reports, Path(sheet), size, seed, study, options).rows


@spelled_out(ReaderOptions)
def check_parser(
    reports: str | Path,
    sheet: str | Path,
    *,
    study: StudySource | None = None,
    **options: Unpack[ReaderKeywords],
) -> Result[ParserCheck]:
    """A reader's precision and recall in each category, against a filled sheet of these reports."""
    return Result(check_reader(*_opened(reports, study, options), Path(sheet)), check_view)
