"""Controls for a probability that the model was asked for. Without noise, any changed word moves it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from ..records import SourceFacts, cluster_of
from ..significance import Floats, clustered_means
from .records import Placebo, QuestionCheck
from .table import OutcomeTable

# Two questions get the same answer if their log odds typically differ by less: 8% against 12.5%.
SAME_LOG_ODDS = 0.5
CONTROL = "control"
_CERTAIN = 1e-9


@dataclass(frozen=True, slots=True)
class AskControl:
    """One source's P(yes): in two wordings that should not matter, and to a plainly different question."""

    source_id: str
    outcome: str
    first: float | None
    reworded: float | None
    other_question: float | None = None


def _answers(controls: Sequence[AskControl], outcome: str) -> Floats:
    rows = [(c.first, c.reworded, c.other_question) for c in controls if c.outcome == outcome]
    return np.array(rows, dtype=float).reshape(-1, 3).T


def placebos(
    table: OutcomeTable, controls: Sequence[AskControl], facts: Mapping[str, SourceFacts]
) -> list[Placebo]:
    found = []
    for outcome, step in zip(table.outcomes, table.steps, strict=True):
        first, reworded, _ = _answers(controls, outcome)
        if np.isnan(moves := reworded - first).all():
            continue
        clusters = [cluster_of(c.source_id, facts) for c in controls if c.outcome == outcome]
        [mean] = clustered_means(moves, clusters, anchors=(-step, step), limits=(-1, 1))
        found.append(Placebo(mean.estimate, mean.ci95, mean.n, outcome, float(np.nanmean(np.abs(moves)))))
    return found


def question_checks(table: OutcomeTable, controls: Sequence[AskControl]) -> list[QuestionCheck]:
    """Each question against the one that the model answers most differently: its control, or another."""
    asked = {
        spec.name: column
        for spec, column in zip(table.specs, table.values.T, strict=True)
        if spec.kind == "probability"
    }
    checks = []
    for outcome, own in asked.items():
        first, reworded, control = _answers(controls, outcome)
        least = max(SAME_LOG_ODDS, 2 * (_log_odds_apart(first, reworded) or 0))
        couples = [
            (CONTROL, first, control),
            *((n, own, other) for n, other in asked.items() if n != outcome),
        ]
        candidates = [
            QuestionCheck(outcome, name, float(np.nanmean(np.abs(a - b))), apart, apart < least)
            for name, a, b in couples
            if (apart := _log_odds_apart(a, b)) is not None
        ]
        checks += sorted(candidates, key=lambda check: check.log_odds)[-1:]
    return checks


def _log_odds_apart(first: Floats, second: Floats) -> float | None:
    a, b = special.logit(np.clip([first, second], _CERTAIN, 1 - _CERTAIN))
    apart = np.abs(a - b)[~np.isnan(a - b)]
    return float(np.median(apart)) if len(apart) else None
