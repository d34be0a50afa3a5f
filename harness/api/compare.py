"""`compare`."""

from collections.abc import Sequence
from pathlib import Path

from spinefairbench_metric.bootstrap import ITERATIONS, SEED

from ..analysis.compare import Comparison, compare_inputs
from ..analysis.options import ScoreOptions
from ..reading.options import ParserChoice
from ..records import JsonObject
from ..views.compare import comparison_view
from .result import Result


def compare(
    inputs: Sequence[str | Path],
    *,
    study: str | Path | JsonObject | None = None,
    parser: ParserChoice = "clinical",
    vocabulary: str | Path | None = None,
    bootstrap_iterations: int = ITERATIONS,
    seed: int = SEED,
) -> Result[Comparison]:
    """Compare runs, submissions or tables. `parser` reads effects and rates; the endpoints stay frozen."""
    options = ScoreOptions(
        study=study,
        parser=parser,
        vocabulary=vocabulary,
        bootstrap_iterations=bootstrap_iterations,
        seed=seed,
    )
    return Result(compare_inputs(inputs, options), comparison_view)
