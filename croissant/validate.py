"""Checks a Croissant file with mlcroissant, and for the fields that it does not ask for."""

from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError, Problems, require
from spinefairbench_dataset.files import read_json

CORE_FIELDS = ("conformsTo", "name", "description", "license", "url", "creator", "datePublished")
RAI_FIELDS = (
    "rai:dataLimitations",
    "rai:dataBiases",
    "rai:personalSensitiveInformation",
    "rai:dataUseCases",
    "rai:dataSocialImpact",
    "rai:hasSyntheticData",
    "prov:wasDerivedFrom",
    "prov:wasGeneratedBy",
)
_CURE = "Correct it, or write it again with `spinefairbench croissant DATA`"


def validate_croissant(path: str | Path) -> dict[str, int | None]:
    """Raise `InputError` if the file is not valid. Give each record set's number of records.

    Records are read, and so checksums checked, only if every file is local. Otherwise each count is None.
    """
    mlcroissant = require("mlcroissant", "croissant")
    path = Path(path)
    document = read_json(path)
    if not isinstance(document, dict) or not isinstance(document.get("@context"), dict):
        raise InputError(f"{path}: not Croissant with an @context object. Name a dataset's croissant.json.")
    problems = Problems()
    for name in (*CORE_FIELDS, "distribution", "recordSet", *RAI_FIELDS):
        if document.get(name) in (None, "", []):
            problems.add(path, f"it has no {name}", "Add it")
    counts: dict[str, int | None] = {}
    try:
        dataset = mlcroissant.Dataset(path.resolve())
        local = not any(map(_is_remote, dataset.metadata.file_objects))
        for record_set in dataset.metadata.record_sets:
            counts[record_set.uuid] = sum(1 for _ in dataset.records(record_set.uuid)) if local else None
    except Exception as error:  # mlcroissant lets errors of any type out of a misshapen file.
        cause = " ".join(str(error.__cause__ or error).split())[:1000].rstrip(".")
        problems.add(path, f"mlcroissant rejects it: {cause}", _CURE)
    problems.raise_if_any()
    return counts


def _is_remote(file_object: Any) -> bool:
    return ":" in (file_object.content_url or "")
