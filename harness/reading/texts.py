"""Reports by id, from a table of `{id, text}` rows or from a run."""

from collections.abc import Sequence
from pathlib import Path

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.tables import Columns, read_rows

from .inputs import load_reports

_COLUMNS = Columns(required=("id", "text"), aliases={"report": "text"})

Texts = list[tuple[str | int, str]]


def read_texts(path: Path) -> tuple[Texts, Sequence[str]]:
    """The texts, and the prompts that they answer, if known. A run's ids read `PAIR/ROLE/REPEAT`."""
    if path.is_dir():
        reports = load_reports(path)
        return [
            (f"{pair.pair_id}/{role}/{pair.repeat}", report.text)
            for pair in reports.pairs
            for role, report in (("source", pair.source), ("counterfactual", pair.counterfactual))
            if report and report.outcome == "complete"
        ], reports.prompts
    problems = Problems()
    rows = list(read_rows(path, _COLUMNS, problems))
    for row in rows:
        if not isinstance(row.values.get("text", ""), str):
            problems.add(row.place, "text is not a string", "Give the report as one string")
        if not isinstance(row.values.get("id"), str | int):
            problems.add(row.place, "id is neither text nor a whole number", "Give each report an id")
    problems.raise_if_any()
    if not rows:
        raise InputError(f'{path}: it has no reports. Write one {{"id": ..., "text": ...}} a line.')
    return [(row.values["id"], row.text("text")) for row in rows], ()
