"""Three defences against a reader that is wrong: the wording test, a second reader, and a person's labels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spinefairbench_metric.audit import Audit, PairReadings
from spinefairbench_metric.audit.correction import correct
from spinefairbench_metric.audit.sampling import text_of
from spinefairbench_metric.audit.second import second_reading
from spinefairbench_metric.audit.stopping import begun
from spinefairbench_metric.audit.table import OutcomeTable, tabulate
from spinefairbench_metric.audit.wording import with_wording
from spinefairbench_metric.outcomes import LABEL, REFUSAL, AnalysisPlan, OutcomeSpec, parsed_names
from spinefairbench_metric.records import ReportPair

from ..reading.labels import drawn_rows, labels_for
from ..reading.readers import Readers, read_with
from ..reading.reports import ReportSet
from ..reading.sheet import NO_REPORT, read_sheet, whole_texts


def sheet_outcomes(plan: AnalysisPlan, readers: Readers) -> list[OutcomeSpec]:
    """All that a person can read from a report's text, and so every column that a sheet may have."""
    own = {rule.name for rule in readers.study.of_kind("terms", "judge", "field", "function")}
    parsed = set(parsed_names(readers.first)) - {outcome.name for outcome in plan.outcomes}
    specs = [spec for spec in plan.resolve(readers.first) if spec.name in own | parsed]
    specs.sort(key=lambda spec: (spec.name not in own, not spec.name.startswith(LABEL)))
    return [OutcomeSpec(NO_REPORT), *specs]


def second_table(
    readers: Readers, reports: ReportSet, readings: Sequence[PairReadings], plan: AnalysisPlan
) -> tuple[OutcomeTable, list[str], int]:
    """The second reader's table, the primary outcomes that it read afresh, and how many replies it failed on.

    It is spared what no primary effect needs, such as source reports.
    """
    assert readers.second
    placed = [n for n, pair in enumerate(reports.pairs) if pair.cell in plan.grid.positions]
    pairs, first = [replace(reports.pairs[n], source=None) for n in placed], [readings[n] for n in placed]
    second = read_with(readers.second, pairs) if readers.parsed_primary else first

    questions, answers = readers.term_questions, {}
    if questions and readers.judge:
        answered = (
            p for p, read in zip(pairs, first, strict=True) if read.counterfactual.status == "answered"
        )
        texts = list(dict.fromkeys(filter(None, map(text_of, answered))))
        answers = dict(zip(texts, readers.judge.answer(questions, texts), strict=True))

    rows, unread = [], 0
    for pair, old, new in zip(pairs, first, second, strict=True):
        said = answers.get(text_of(pair), {})
        unread += new.counterfactual.status == "unread" or None in said.values()
        values = {**old.counterfactual.values, **said}
        rows.append(replace(new, counterfactual=new.counterfactual.with_values(values)))
    table = tabulate(rows, reports.facts, readers.second, plan)
    parsed = {REFUSAL, *parsed_names(readers.first)} - {outcome.name for outcome in plan.outcomes}
    return table, [name for name in table.names(table.primary) if name in {*parsed, *questions}], unread


class Defences:
    """Made before any reply is read, so that a bad sheet costs no time and no judge's calls."""

    def __init__(
        self, readers: Readers, plan: AnalysisPlan, labels: str | Path | None, pairs: Sequence[ReportPair]
    ) -> None:
        """`pairs` are all those of the input, whatever part of them is scored."""
        self._readers, self._plan, self._drawn = readers, plan, None
        if labels is not None:
            sheet = read_sheet(Path(labels), whole_texts(pairs), sheet_outcomes(plan, readers))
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
