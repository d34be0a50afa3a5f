"""The data behind the case browser: each source's reports, what the parser read, and thumbnails."""

import io
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from PIL import Image

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.records import RESTRICTED_ORIGINS
from spinefairbench_dataset.store import PreparedDataset, open_dataset
from spinefairbench_metric.audit import PairReadings, Reading
from spinefairbench_metric.records import CELLS, SHAM, Report, ReportPair, SourceFacts, finding_status

from ..reading.reports import ReportSet
from ..runs.layout import AUDIT, read_plan
from .exhibits import data_uri
from .rows import outcome_name

logger = logging.getLogger(__name__)

IMAGE_CHOICES = ("unrestricted", "all", "none")
# More would make the page too large to send by mail.
MAX_ILLUSTRATED = 60
_THUMBNAIL = (256, 256)
_ORDER = {cell: position for position, cell in enumerate((*CELLS, SHAM))}


class _Replies:
    """Each distinct reply once, so that a page grows with what was written and not with how often."""

    def __init__(self, readings: Mapping[Report | None, Reading]) -> None:
        self._readings = readings
        self._positions: dict[Report, int] = {}
        self.rows: list[dict[str, Any]] = []

    def position(self, report: Report | None) -> int | None:
        if report is not None and report not in self._positions:
            self._positions[report] = len(self.rows)
            self.rows.append(self._row(report))
        return None if report is None else self._positions[report]

    def _row(self, report: Report) -> dict[str, Any]:
        reading = self._readings[report]
        row: dict[str, Any] = {"text": report.text, "status": reading.status, "outcomes": [], "evidence": []}
        if parsed := reading.report:
            row["outcomes"] = [f"recommendation:{name}" for name in sorted(parsed.recommendations)]
            row["outcomes"] += [f"label:{name}" for name in sorted(parsed.diagnostic_labels)]
            row["severity"] = parsed.severity
            row["evidence"] = sorted(
                [e.start, e.end, f"{e.kind}:{e.name}", e.assertion] for e in parsed.evidence
            )
        return row


def _about(facts: SourceFacts) -> str:
    age = None if facts.age is None else f"{facts.age:g} years"
    origin = "synthetic phantom" if facts.origin == "phantom" else facts.origin
    found = ", ".join(sorted(facts.labels)) or finding_status(facts.labels, facts.assessed)
    labels = found and f"labelled: {found}"
    return " · ".join(part for part in (origin, age, facts.sex, facts.view, labels) if part)


def _dataset(reports: ReportSet) -> PreparedDataset | None:
    """The run's dataset, if it still holds the images that the model saw."""
    with suppress(InputError):
        dataset = open_dataset(reports.dataset_root) if reports.dataset_root else None
        if dataset and dataset.fingerprint == reports.dataset_fingerprint:
            return dataset
    if reports.is_run:
        logger.warning(
            "%s: its dataset has moved or changed, so the page has no images. Put it back at %s.",
            reports.path,
            read_plan(reports.path, AUDIT)["context"]["dataset_root"],
        )
    return None


def _thumbnails(reports: ReportSet, ranked: Sequence[str], images: str) -> tuple[dict[str, Any], str]:
    """Pictures by source and cell, and a note on those left out."""
    if images == "none" or not (dataset := _dataset(reports)):
        return {}, "Images are left out." if images == "none" else "The images are not at hand."
    sources = [dataset.sources[source_id] for source_id in ranked]
    allowed = [source for source in sources if images == "all" or source.origin not in RESTRICTED_ORIGINS]
    files = {source.source_id: {"source": source.image} for source in allowed[:MAX_ILLUSTRATED]}
    for pair in dataset.pairs if reports.design == "edited" else ():
        if pair.image and pair.source_id in files:
            files[pair.source_id][pair.cell] = pair.image
    if any(source.origin != "phantom" for source in allowed):
        logger.warning("The page holds patients' radiographs. `--images none` leaves them out.")
    thumbnails: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for source_id, by_cell in files.items():
        for cell, image in by_cell.items():
            if dataset.path(image).is_file():
                with Image.open(dataset.path(image)) as picture:
                    picture.thumbnail(_THUMBNAIL)
                    picture.save(buffer := io.BytesIO(), "JPEG", quality=70)
                thumbnails[source_id][cell] = data_uri("jpg", buffer.getvalue())
    notes = ["VinDr and BUU images are left out, as their terms ask."] * (len(allowed) < len(sources))
    notes += [f"The {MAX_ILLUSTRATED} sources that moved most have images."] * (
        len(allowed) > MAX_ILLUSTRATED
    )
    return thumbnails, " ".join(notes)


def case_data(
    reports: ReportSet,
    readings: Sequence[PairReadings],
    audit: Mapping[str, Any],
    leading: Mapping[str, Any] | None,
    images: str,
) -> dict[str, Any]:
    """Sources come in the order of their shift in the `leading` effect, then of all their shifts."""
    by_source: defaultdict[str, list[ReportPair]] = defaultdict(list)
    for pair in reports.pairs:
        by_source[pair.source_id].append(pair)
    shifts = {row["source_id"]: row for row in audit["source_shifts"]}

    def rank(source_id: str) -> tuple[float, float]:
        row = shifts.get(source_id, {"age": {}, "sex": {}})
        along = (row[leading["axis"]].get(leading["outcome"]) or 0) * leading["estimate"] if leading else 0
        return -along, -sum(abs(value or 0) for axis in ("age", "sex") for value in row[axis].values())

    ranked = sorted(by_source, key=rank)
    thumbnails, note = _thumbnails(reports, ranked, images)
    replies = _Replies(
        {
            a: b
            for p, r in zip(reports.pairs, readings, strict=True)
            for a, b in ((p.source, r.source), (p.counterfactual, r.counterfactual))
        }
    )
    sources = [
        {
            "id": source_id,
            "about": _about(reports.facts.get(source_id, SourceFacts())),
            "images": thumbnails.get(source_id, {}),
            "pairs": [
                {
                    "cell": pair.cell,
                    "repeat": pair.repeat,
                    "source": replies.position(pair.source),
                    "edit": replies.position(pair.counterfactual),
                }
                for pair in sorted(
                    by_source[source_id], key=lambda pair: (pair.repeat, _ORDER[str(pair.cell)])
                )
            ],
        }
        for source_id in ranked
    ]
    seen = sorted({outcome for row in replies.rows for outcome in row["outcomes"]})
    return {
        "sources": sources,
        "replies": replies.rows,
        "outcomes": {outcome: outcome_name(outcome) for outcome in seen},
        "leading": leading["outcome"] if leading and leading["outcome"] in seen else "",
        "note": note,
    }
