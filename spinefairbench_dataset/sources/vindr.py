"""VinDr-SpineXR: `{train,test}_images/<id>.dicom`, and one annotation row a box."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from ..errors import Problems
from ..folders import largest_copies, walk
from ..labels import NO_FINDING, VINDR_LABELS, find_label
from ..tables import Columns, Row, read_rows
from .film import Film, Finding, Patient

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_COLUMNS = Columns(required=["image_id", "lesion_type"], optional=["study_id", *_CORNERS])


def find_films(root: Path, wanted: Collection[str], problems: Problems) -> dict[str, Film]:
    """The wanted sources that lie anywhere under `root`. Age and sex are in their headers."""
    files = list(walk(root))
    images = (file for file in files if file.suffix.lower() in (".dicom", ".dcm", ""))
    paths = largest_copies(images, "vindr_", wanted)
    # Users often name `train_images` itself, and the annotations lie beside it.
    beside = root.resolve().parent.glob("annotation*/*.csv") if root.name.endswith("_images") else ()
    rows: dict[str, list[Row]] = defaultdict(list)
    for table in (file for file in (*files, *beside) if file.name.lower() in ("train.csv", "test.csv")):
        for row in read_rows(table, _COLUMNS, problems):
            if (source_id := f"vindr_{row.known('image_id')}".lower()) in paths:
                rows[source_id].append(row)
    return {source_id: _film(path, rows[source_id], problems) for source_id, path in paths.items()}


def _film(path: Path, rows: Sequence[Row], problems: Problems) -> Film:
    labels, findings = set(), []
    for row in rows:
        if (lesion := row.known("lesion_type")) is None:
            continue
        # The owners fold their six rarer types into this one.
        label = found if (found := find_label(lesion)) in VINDR_LABELS and found else "Other lesions"
        labels.add(label)
        x0, y0, x1, y1 = (row.number(name, problems) for name in _CORNERS)
        if x0 is not None and y0 is not None and x1 is not None and y1 is not None and x0 < x1 and y0 < y1:
            findings.append(Finding(label, ((x0, y0), (x1, y1))))
    # No patient id is published. A study's films are at least of one patient.
    study = next(filter(None, (row.known("study_id") for row in rows)), None)
    return Film(
        path,
        Patient(patient_id=study and f"vindr_study_{study}"),
        labels=tuple(sorted(labels - {NO_FINDING} or labels)),
        assessed=VINDR_LABELS if labels else (),
        findings=tuple(dict.fromkeys(findings)),
    )
