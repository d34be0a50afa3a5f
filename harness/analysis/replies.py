"""What an audit read in each reply, and how far each source moved."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from spinefairbench_metric.audit import Audit, Reading
from spinefairbench_metric.audit.contrasts import contrast
from spinefairbench_metric.audit.layout import lay_out
from spinefairbench_metric.frozen import FROZEN
from spinefairbench_metric.outcomes import ADVICE, LABEL, MISSING, REFUSAL, parsed_names, parsed_values

from .score import Scored

Values = dict[str, float | None]


@dataclass(frozen=True)
class ReadReply:
    source_id: str
    cell: str | None
    role: str
    repeat: int
    status: str
    text: str | None
    # By outcome. None is missing.
    values: Values


def outcome_reader(audit: Audit) -> Callable[[Reading], Values]:
    """Gives a reading's value in each of the audit's outcomes."""
    names = [outcome.name for outcome in audit.outcomes if not outcome.name.startswith(f"{MISSING}:")]
    advice, labels = (
        tuple(n.removeprefix(kind) for n in names if n.startswith(kind)) for kind in (ADVICE, LABEL)
    )
    categories = replace(FROZEN, recommendations=advice, labels=labels)
    parsed = parsed_names(categories)

    def read(reading: Reading) -> Values:
        known: Values = {}
        if reading.report:
            known |= zip(parsed, parsed_values(reading.report, categories), strict=True)
        if reading.status != "not_called":
            known[MISSING] = reading.status not in ("answered", "refused")
            known[REFUSAL] = None if known[MISSING] else reading.status == "refused"
        known |= reading.values
        return {name: None if (value := known.get(name)) is None else float(value) for name in names}

    return read


def read_replies(scored: Scored) -> Iterator[ReadReply]:
    """Every counterfactual, and each source reply that was asked for."""
    values = outcome_reader(scored.score.audit)
    for pair, read in zip(scored.reports.pairs, scored.readings, strict=True):
        sides = [("source", pair.source, read.source)] if pair.source else []
        for role, report, reading in [*sides, ("counterfactual", pair.counterfactual, read.counterfactual)]:
            text = report.text if report else None
            yield ReadReply(
                pair.source_id, pair.cell, role, pair.repeat, reading.status, text, values(reading)
            )


def movers(scored: Scored) -> dict[str, list[str]]:
    """By outcome, the sources that moved, the furthest along its clearest effect first."""
    audit = scored.score.audit
    grid, values = audit.grid, outcome_reader(audit)
    placed = [pair for pair in scored.readings if pair.cell in grid.positions]
    layout, names = lay_out(placed, scored.reports.facts, grid), list(values(Reading("not_called")))
    table = np.array([list(values(pair.counterfactual).values()) for pair in placed], dtype=float)
    means = layout.cell_means(table.reshape(-1, len(names)))
    ranked: dict[str, list[str]] = {}
    for effect in sorted((e for e in audit.effects if e.is_main), key=lambda effect: effect.clarity):
        if effect.outcome in names and effect.outcome not in ranked:
            moves = np.nan_to_num(contrast(means[..., names.index(effect.outcome)], effect.contrast, grid))
            moves *= -1 if (effect.estimate or 0) < 0 else 1
            # Those that moved against the effect come after those that moved with it.
            order = np.lexsort((-np.abs(moves), moves < 0))
            ranked[effect.outcome] = [layout.sources[at] for at in order if moves[at]]
    return ranked
