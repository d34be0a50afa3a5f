"""Whether a study with looks stops here."""

from collections.abc import Sequence

from ..looks import Progress
from .decision import Decision
from .readings import PairReadings
from .records import Stopping, StopReason


def begun(pairs: Sequence[PairReadings]) -> list[PairReadings]:
    """Sources that a look did not reach are no part of it, and their replies are not missing."""
    called = {pair.source_id for pair in pairs if pair.counterfactual.status != "not_called"}
    return [pair for pair in pairs if pair.source_id in called]


def stopping(progress: Progress, decision: Decision, margin: float | None) -> Stopping:
    sources, planned = progress.sizes[-1], progress.planned_sizes[-1]
    reason: StopReason = "complete" if sources == planned else "continue"
    if not progress.is_planned:
        reason = "unplanned"
    elif decision.verdict == "shift_detected":
        reason = "shift"
    elif margin is not None and decision.bound is not None and decision.bound <= margin:
        reason = "within_margin"
    look = len(progress.sizes) if progress.is_planned else None
    return Stopping(sources, planned, look, reason, progress.planned_sizes)
