"""Three defences against a reader that is wrong: the wording test, a second reader, and a person's labels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spinefairbench_metric.audit import Audit, PairReadings
from spinefairbench_metric.audit.correction import correct
from spinefairbench_metric.audit.second import second_reading
from spinefairbench_metric.audit.stopping import begun
from spinefairbench_metric.audit.table import OutcomeTable, tabulate
from spinefairbench_metric.audit.wording import with_wording
from spinefairbench_metric.outcomes import LABEL, REFUSAL, AnalysisPlan, OutcomeSpec, parsed_names
from spinefairbench_metric.records import Parser, ReportPair

from ..reading.labels import drawn_rows, labels_for
from ..reading.readers import Readers, read_with
from ..reading.reports import ReportSet
from ..reading.sheet import NO_REPORT, read_sheet, whole_texts


def sheet_outcomes(plan: AnalysisPlan, parser: Parser) -> list[OutcomeSpec]:
    """All that a person can read from a report's text, and so every column that a sheet may have."""
    own = {outcome.name for outcome in plan.outcomes if outcome.kind != "probability"}
    specs = [spec for spec in plan.resolve(parser) if spec.name in {*own, *parsed_names(parser)}]
    specs.sort(key=lambda spec: (spec.name not in own, not spec.name.startswith(LABEL)))
    return [OutcomeSpec(NO_REPORT), *specs]


def second_table(
    readers: Readers, reports: ReportSet, readings: Sequence[PairReadings], plan: AnalysisPlan
) -> tuple[OutcomeTable, list[str], int]:
    """The second reader's table, the primary outcomes that it read afresh, and how many replies it failed on.

    Effects need no source reports, so it is spared those.
    """
    assert readers.second
    placed = [(p, r) for p, r in zip(reports.pairs, readings, strict=True) if p.cell in plan.grid.positions]
    again = read_with(readers.second, [replace(pair, source=None) for pair, _ in placed])
    unread = sum(pair.counterfactual.status == "unread" for pair in again)
    again = [
        replace(new, counterfactual=new.counterfactual.with_values(old.counterfactual.values))
        for new, (_, old) in zip(again, placed, strict=True)
    ]
    table = tabulate(again, reports.facts, readers.second, plan)
    shared = {REFUSAL, *parsed_names(readers.first)} - {own.name for own in plan.outcomes}
    return table, [name for name in table.names(table.primary) if name in shared], unread


class Defences:
    """Made before any reply is read, so that a bad sheet costs no time and no judge's calls."""

    def __init__(
        self, readers: Readers, plan: AnalysisPlan, labels: str | Path | None, pairs: Sequence[ReportPair]
    ) -> None:
        """`pairs` are all those of the input, whatever part of them is scored."""
        self._readers, self._plan, self._drawn = readers, plan, None
        if labels is not None:
            sheet = read_sheet(Path(labels), whole_texts(pairs), sheet_outcomes(plan, readers.first))
            self._drawn = drawn_rows(sheet, pairs, plan.grid)

    def applied(self, audit: Audit, reports: ReportSet, readings: Sequence[PairReadings]) -> Audit:
        readers, plan = self._readers, self._plan
        audit = with_wording(audit, reports.pairs, reports.facts, readers.words)
        audit = replace(audit, readers=list(readers.described()))
        if not (readers.second or self._drawn):
            return audit
        if plan.looks:
            sources = {pair.source_id for pair in begun(readings)}
            reports = replace(reports, pairs=[pair for pair in reports.pairs if pair.source_id in sources])
            readings = begun(readings)
        table = tabulate(readings, reports.facts, readers.first, plan)
        if readers.second:
            other, outcomes, unread = second_table(readers, reports, readings, plan)
            second = second_reading(audit, table, other, readers.second.name, outcomes, unread)
            audit = replace(audit, second_reading=second)
        if self._drawn:
            audit = correct(audit, table, labels_for(self._drawn, reports.pairs, plan.grid, table.outcomes))
        return audit
