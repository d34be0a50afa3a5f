"""`check-parser`: draw a sheet of replies to label, and measure a reader against it."""

from pathlib import Path
from typing import Unpack

from spinefairbench_metric.bootstrap import SEED
from spinefairbench_metric.outcomes import DEFAULT_PLAN, AnalysisPlan

from ..analysis.parser_check import (
    SAMPLE_SIZE,
    Drawing,
    ParserCheck,
    check_new_sheet,
    check_reader,
    draw_sample,
)
from ..reading.inputs import load_reports
from ..reading.options import ReaderOptions
from ..reading.readers import Readers
from ..reading.reports import ReportSet
from ..views.parser_check import check_view
from .keywords import ReaderKeywords, spelled_out
from .result import Result


def _opened(path: str | Path, options: ReaderKeywords) -> tuple[ReportSet, Readers, AnalysisPlan]:
    chosen, reports = ReaderOptions(**options), load_reports(path)
    return reports, Readers(chosen, reports), DEFAULT_PLAN


def drawing(reports: str | Path, sheet: Path, size: int, seed: int, options: ReaderKeywords) -> Drawing:
    check_new_sheet(sheet, size)
    return draw_sample(*_opened(reports, options), sheet, size, seed)


@spelled_out(ReaderOptions)
def draw_sheet(
    reports: str | Path,
    sheet: str | Path,
    *,
    size: int = SAMPLE_SIZE,
    seed: int = SEED,
    **options: Unpack[ReaderKeywords],
) -> int:
    """Write a blind random sample of the replies as a CSV to fill in, and return how many rows it holds.

    With a second reader, more are drawn where the two disagree.
    """
    return drawing(reports, Path(sheet), size, seed, options).rows


@spelled_out(ReaderOptions)
def check_parser(
    reports: str | Path, sheet: str | Path, **options: Unpack[ReaderKeywords]
) -> Result[ParserCheck]:
    """A reader's precision and recall in each category, against a filled sheet of these reports."""
    return Result(check_reader(*_opened(reports, options), Path(sheet)), check_view)
