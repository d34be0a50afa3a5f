"""`compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from ..analysis.compare import Comparison, compare_inputs
from ..analysis.options import ScoreOptions
from ..views.compare import comparison_view
from .keywords import CompareKeywords, spelled_out
from .result import Result


@spelled_out(ScoreOptions)
def compare(inputs: Sequence[str | Path], **options: Unpack[CompareKeywords]) -> Result[Comparison]:
    """Compare runs, submissions or tables. `parser` reads effects and rates; the endpoints stay frozen."""
    return Result(compare_inputs(inputs, ScoreOptions(named=frozenset(options), **options)), comparison_view)
