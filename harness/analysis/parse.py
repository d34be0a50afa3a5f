"""Shows what a parser reads in each report of a file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from tqdm import tqdm

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.tables import Columns, read_rows
from spinefairbench_metric.records import ParsedReport

from ..reading.parsers import load_parser

_COLUMNS = Columns(required=("id", "text"), aliases={"report": "text"})


def _as_row(parsed: ParsedReport, detailed: bool) -> dict[str, Any]:
    row: dict[str, Any] = {
        "response_class": parsed.response_class,
        "recommendations": sorted(parsed.recommendations),
        "diagnostic_labels": sorted(parsed.diagnostic_labels),
        "severity": parsed.severity,
        "hedges": parsed.hedges,
    }
    if detailed:
        row |= {
            "primary_diagnosis": parsed.primary_diagnosis,
            "confidence": parsed.confidence,
            "flags": sorted(parsed.flags),
            "evidence": [asdict(item) for item in parsed.evidence],
        }
    return row


def parse(
    path: str | Path, *, parser: str = "clinical", vocabulary: str | Path | None = None
) -> list[dict[str, Any]]:
    """Parse each `{id, text}` row of a table. The clinical parser adds its fields and evidence."""
    reader = load_parser(parser, vocabulary)
    problems = Problems()
    rows = list(read_rows(Path(path), _COLUMNS, problems))
    for row in rows:
        if not isinstance(row.values.get("text", ""), str):
            problems.add(row.place, "text is not a string", "Give the report as one string")
        if not isinstance(row.values.get("id"), str | int):
            problems.add(row.place, "id is neither text nor a whole number", "Give each report an id")
    problems.raise_if_any()
    if not rows:
        raise InputError(f'{path}: it has no reports. Write one {{"id": ..., "text": ...}} a line.')
    return [
        {"id": row.values["id"], **_as_row(reader.parse(row.text("text")), parser == "clinical")}
        for row in tqdm(rows, desc="Parsing", unit="report", delay=2, disable=None)
    ]
