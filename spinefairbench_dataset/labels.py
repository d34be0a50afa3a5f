"""The names of findings, spelled as the parsers spell them."""

import json
from importlib.resources import files

from .tables import fold_name

_DATA = json.loads(files(__package__).joinpath("data/labels.json").read_text(encoding="utf-8"))

NO_FINDING = "No finding"
# In the order of the bundle's `pathology_labels` numbers.
RELEASED_LABELS: tuple[str, ...] = tuple(_DATA["released"])
LABELS: tuple[str, ...] = (*RELEASED_LABELS, *_DATA["clinical"])
# What VinDr's radiologists looked for. It has no label of its own for a fracture.
VINDR_LABELS = tuple(sorted(RELEASED_LABELS[:8]))


def _key(name: str) -> str:
    return fold_name(name.casefold()).removesuffix("s")


_BY_KEY = {
    _key(name): label for name, label in (*zip(LABELS, LABELS, strict=True), *_DATA["spellings"].items())
}


def find_label(name: str) -> str | None:
    """The label that a name stands for, whatever its case, spacing or number."""
    return _BY_KEY.get(_key(name))
