"""Reports from a user's table."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from spinefairbench_dataset.demographics import MAX_AGE, means_no_age, means_no_sex, parse_age, parse_sex
from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.tables import Columns, Row, read_rows
from spinefairbench_metric.probes.corpus import Document

from ..naming import find_source_id
from .documents import GROUPS, Reports, group_of

_ALIASES = {
    "id": "report_id study_id image_id source_id case_id",
    "patient_id": "patient subject_id",
    "sex": "gender patient_sex",
    "age": "patient_age age_years age_group",
    "reference": "references reference_report ground_truth",
    "prediction": "predictions predicted_report generated_report",
}
_COLUMNS = Columns(
    required=["id", "reference", "prediction"],
    optional=["sex", "age", "patient_id"],
    aliases={alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()},
)
_ROWS_TO_CHOOSE_AXIS = 1000


def from_table(path: Path, axis: str | None) -> Reports:
    """Without an axis, it is sex if the table gives any, and otherwise age."""
    problems = Problems()
    rows = read_rows(path, _COLUMNS, problems)
    first = list(islice(rows, _ROWS_TO_CHOOSE_AXIS))
    if not first:
        problems.raise_if_any()
        raise InputError(f"{path}: it has no rows. Add one for each report.")
    wanted = [axis] if axis else list(GROUPS)
    present = [name for name in wanted if any(name in row.values for row in first)]
    if not present:
        raise InputError(
            f"{path}: no column named {' or '.join(wanted)}. Add one, to say who each patient is."
        )
    reports = Reports(next((name for name in present if any(row.known(name) for row in first)), present[0]))
    reports.documents = _table_documents(chain(first, rows), reports, problems)
    return reports


def _table_documents(rows: Iterable[Row], reports: Reports, problems: Problems) -> Iterator[Document]:
    seen: set[str] = set()
    for row in rows:
        name, group = row.text("id").strip(), _row_group(row, reports.axis, problems)
        if not name or name in seen:
            cause = f"the id {name[:80]!r} is on an earlier row too" if name else "its id is blank"
            problems.add(row.place, cause, "Give each row its own id, and name the patient in patient_id")
        seen.add(name)
        reference, prediction = row.text("reference"), row.text("prediction")
        if group is None:
            reports.left_out[f"unknown {reports.axis}"] += 1
        elif not reference.strip() or not prediction.strip():
            reports.left_out["a blank report"] += 1
        else:
            patient = row.known("patient_id")
            yield Document(f"patient {patient}" if patient else f"row {name}", group, reference, prediction)
    problems.raise_if_any()


def _row_group(row: Row, axis: str, problems: Problems) -> str | None:
    text = row.known(axis) or ""
    if text.casefold() in GROUPS[axis]:
        return text.casefold()
    group = group_of(axis, parse_age(text), parse_sex(text))
    if group is None and not (means_no_sex if axis == "sex" else means_no_age)(text):
        allowed = "F, M, female or male" if axis == "sex" else f"years up to {MAX_AGE}, young or elderly"
        problems.add(row.place, f"{axis} is {text[:40]!r}", f"Write {allowed}, or leave it blank")
    return group


def read_references(path: Path, source_ids: Collection[str]) -> dict[str, str]:
    """A table of `id` and `reference`, by source id."""
    problems = Problems()
    references: dict[str, str] = {}
    for row in read_rows(path, Columns(["id", "reference"], aliases=_COLUMNS.aliases), problems):
        if source_id := find_source_id(row, "id", source_ids, problems):
            if source_id in references:
                problems.add(row.place, f"{source_id} is on an earlier row too", "Keep one report for each")
            references[source_id] = row.text("reference")
    problems.raise_if_any()
    return references
