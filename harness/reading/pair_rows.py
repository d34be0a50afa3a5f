"""Checks the rows of a submission or a table, and gathers them as pairs."""

from dataclasses import dataclass, field

from spinefairbench_dataset.errors import Problems
from spinefairbench_dataset.records import split_pair_id
from spinefairbench_dataset.tables import fold_name
from spinefairbench_metric.records import CELLS, SHAM, Report, ReportPair, SourceFacts

_ID_CURE = f"Write <source_id>__<cell>, where the cell is one of {', '.join(CELLS)}"


@dataclass
class PairRows:
    problems: Problems
    facts: dict[str, SourceFacts] = field(default_factory=dict)
    _pairs: dict[tuple[str, int], ReportPair] = field(default_factory=dict)
    _places: dict[tuple[str, int], str] = field(default_factory=dict)

    def report(self, place: str, name: str, text: object) -> Report:
        if text is not None and not isinstance(text, str):
            self.problems.add(place, f"{name} is not text", "Give the model's reply as one string")
        elif not text or text.isspace():
            self.problems.add(place, f"{name} is blank", "Give the model's reply, or remove the pair")
        else:
            return Report(text)
        return Report("", "empty")

    def add(
        self,
        place: str,
        pair_id: object,
        stated_source: object,
        reports: tuple[Report | None, Report | None],
        repeat: int = 0,
    ) -> str | None:
        """Keep one row, and give its source id; or note what is wrong with it."""
        source_id, cell = split_pair_id(pair_id.strip()) if isinstance(pair_id, str) else ("", "")
        cell = fold_name(cell)
        if not source_id or cell not in (*CELLS, SHAM):
            self.problems.add(place, f"pair_id {str(pair_id)[:80]!r} is malformed", _ID_CURE)
            return None
        if stated_source is not None and stated_source != source_id:
            cause = f"source_id {str(stated_source)[:80]!r} is not the source of {pair_id!r}"
            self.problems.add(place, cause, "Correct it, or leave it out")
        pair = ReportPair(source_id, cell, *reports, repeat)
        key = (pair.pair_id, repeat)
        if key in self._pairs:
            cause = f"pair_id {pair.pair_id!r} is a duplicate of {self._places[key].rpartition(', ')[2]}"
            self.problems.add(place, cause, "Keep one of the two")
        else:
            self._pairs[key], self._places[key] = pair, place
        return source_id

    def describe(self, place: str, source_id: str | None, facts: SourceFacts) -> None:
        if (
            source_id
            and (facts.patient_id or facts.origin)
            and self.facts.setdefault(source_id, facts) != facts
        ):
            self.problems.add(place, f"source {source_id!r} has two patient ids", "Give each source one")

    def sorted(self) -> list[ReportPair]:
        return [self._pairs[key] for key in sorted(self._pairs)]
