"""Is there a demographic shift, which way, how large, and how sure? docs/method.md states the method.

Replies become readings, then a table of outcomes, then contrasts for each source, effects and a decision.
"""

from collections.abc import Iterable, Mapping, Sequence

from ..bootstrap import ITERATIONS, SEED, check_resampling
from ..outcomes import DEFAULT_PLAN, AnalysisPlan
from ..records import SHAM, MetricError, Parser, ReportPair, SourceFacts
from .asking import AskControl, placebos, question_checks
from .columns import primary_columns
from .decision import also_differs, decide
from .effects import any_change_effects, primary_effects, secondary_effects
from .noise import noise_floors
from .readings import PairReadings, Reading, count_replies, read_pairs, read_reply
from .records import Audit, Stopping
from .stopping import begun, stopping
from .strata import Strata, source_shifts, stratum_effects
from .table import cell_rates, describe_outcomes, tabulate
from .wording import with_wording

__all__ = [
    "AskControl",
    "Audit",
    "PairReadings",
    "Reading",
    "audit",
    "audit_parsed",
    "look_at",
    "read_pairs",
    "read_reply",
]

# With only a few sign flips no p could reach 0.05, and every model would pass.
MIN_ITERATIONS = 999


def audit(
    pairs: Iterable[ReportPair],
    facts: Mapping[str, SourceFacts],
    parser: Parser,
    *,
    plan: AnalysisPlan = DEFAULT_PLAN,
    margin: float | None = None,
    iterations: int = ITERATIONS,
    seed: int = SEED,
) -> Audit:
    """Audit one model's replies, with every repeat and sham. `facts` may lack any source.

    `margin` is the largest shift that the caller would accept, as a share of an outcome's range.
    """
    pairs = list(pairs)
    parsed = read_pairs(pairs, parser)
    read = audit_parsed(parsed, facts, parser, plan=plan, margin=margin, iterations=iterations, seed=seed)
    return with_wording(read, pairs, facts)


def audit_parsed(
    pairs: Sequence[PairReadings],
    facts: Mapping[str, SourceFacts],
    parser: Parser | None,
    *,
    plan: AnalysisPlan = DEFAULT_PLAN,
    strata: Strata | None = None,
    controls: Sequence[AskControl] = (),
    margin: float | None = None,
    iterations: int = ITERATIONS,
    seed: int = SEED,
) -> Audit:
    """`audit`, for replies already read. `parser` gives only its name and its categories, if any."""
    iterations = _checked(margin, iterations, seed)
    pairs = begun(pairs) if plan.looks else pairs
    table = tabulate(pairs, facts, parser, plan)
    columns = primary_columns(table)
    primary = primary_effects(table, iterations, seed)
    secondary = secondary_effects(table, iterations, seed) + any_change_effects(table, iterations, seed)
    decision = decide(table, primary)
    has_shams = any(pair.cell == SHAM for pair in pairs)
    asks = any(outcome.kind == "probability" for outcome in plan.outcomes)
    return Audit(
        parser=parser.name if parser else "none",
        vocabulary_sha256=parser.vocabulary_sha256 if parser else "",
        verdict=decision.verdict,
        reason=decision.reason,
        bound=decision.bound,
        margin=margin,
        within_margin=None if margin is None or decision.bound is None else decision.bound <= margin,
        axes=decision.axes,
        n_sources=len(table.sources),
        n_clusters=len(set(table.clusters.tolist())),
        iterations=iterations,
        seed=seed,
        effects=primary + secondary,
        rates=cell_rates(table),
        noise_floor=noise_floors(pairs, facts),
        editing_artefact=noise_floors(pairs, facts, sham=True) if has_shams else None,
        replies=count_replies(pairs, plan.grid),
        strata=stratum_effects(table, columns, facts, strata or {}),
        source_shifts=source_shifts(table, columns),
        attributes=list(plan.grid.attributes),
        cells=list(plan.grid.cells),
        outcomes=describe_outcomes(table),
        also_differs=also_differs(primary + secondary),
        stopping=stopping(table.progress, decision, margin) if table.progress else None,
        smallest_effect=plan.smallest_effect if asks else None,
        placebos=placebos(table, controls, facts),
        question_checks=question_checks(table, controls),
    )


def look_at(
    pairs: Sequence[PairReadings],
    facts: Mapping[str, SourceFacts],
    parser: Parser | None,
    *,
    plan: AnalysisPlan,
    margin: float | None = None,
    iterations: int = ITERATIONS,
    seed: int = SEED,
) -> Stopping:
    """Whether to stop at these readings: `audit_parsed(...).stopping`, without the rest of the audit."""
    iterations = _checked(margin, iterations, seed)
    table = tabulate(begun(pairs), facts, parser, plan)
    if table.progress is None:
        raise MetricError("This plan has no looks.")
    return stopping(table.progress, decide(table, primary_effects(table, iterations, seed)), margin)


def _checked(margin: float | None, iterations: int, seed: int) -> int:
    """The iterations to use."""
    check_resampling(iterations, seed)
    if margin is not None and not 0 <= margin <= 1:
        raise MetricError(f"The margin must be between 0 and 1 (5 points is 0.05), not {margin}.")
    return max(iterations, MIN_ITERATIONS)
