"""`parse`: what a parser reads in each report."""

from pathlib import Path

from tqdm import tqdm

from spinefairbench_metric.records import ParsedReport

from ..reading.options import ParserChoice
from ..reading.parsers import load_parser
from ..reading.texts import read_texts
from ..records import JsonObject, encode

_DETAILS = ("primary_diagnosis", "confidence", "flags", "evidence")


def _row(parsed: ParsedReport, detailed: bool) -> JsonObject:
    row = encode(parsed)
    keys = (
        "response_class",
        "recommendations",
        "diagnostic_labels",
        "severity",
        "hedges",
        *_DETAILS * detailed,
    )
    row |= {key: sorted(row[key]) for key in ("recommendations", "diagnostic_labels", "flags")}
    row["evidence"] = list(row["evidence"])
    return {key: row[key] for key in keys}


def parse(
    path: str | Path, *, parser: ParserChoice = "clinical", vocabulary: str | Path | None = None
) -> list[JsonObject]:
    """Parse each `{id, text}` row of a table, or each complete reply of a run.

    The clinical parser adds its fields and evidence.
    """
    texts, prompts = read_texts(Path(path))
    reader = load_parser(parser, vocabulary, prompts)
    if reader.read_ahead:
        reader.read_ahead(text for _, text in texts)
    return [
        {"id": name, **_row(reader.parse(text), parser != "frozen")}
        for name, text in tqdm(texts, desc="Parsing", unit="report", delay=2, disable=None)
    ]


def parse_text(
    text: str, *, parser: ParserChoice = "clinical", vocabulary: str | Path | None = None
) -> JsonObject:
    """What `parse` gives for one report."""
    return _row(load_parser(parser, vocabulary).parse(text), parser != "frozen")
