"""The names of findings, spelled as the parsers spell them."""

import json
import re
from importlib.resources import files

from .tables import fold_name

_DATA = json.loads(files(__package__).joinpath("data/labels.json").read_text(encoding="utf-8"))

NO_FINDING = "No finding"
# In the order of the bundle's `pathology_labels` numbers.
RELEASED_LABELS: tuple[str, ...] = tuple(_DATA["released"])
LABELS: tuple[str, ...] = (*RELEASED_LABELS, *_DATA["clinical"])
# What VinDr's radiologists looked for. It has no label of its own for a fracture.
VINDR_LABELS = tuple(sorted(RELEASED_LABELS[:8]))

_LONGEST_LABEL = 200
_LEVEL_OR_GRADE = r"\b(?:at\s)?[CTLS]\d\d?(?:\s?[-–/]\s?[CTLS]?\d\d?)?\b|\bgrade\s(?:[1-5]|[IV]{1,3})\b"
_BESIDE = re.compile(rf"{_LEVEL_OR_GRADE}|\(([^()]*)\)", re.IGNORECASE)
# What may be said of a finding that is there. No list of the ways to doubt one would be complete.
_DETAIL = re.compile(
    rf"{_LEVEL_OR_GRADE}|\b(?:{'|'.join(_DATA['details'])}|[1-5]|[IV]{{1,3}})\b"
    r"|\b[1-9]\d?(?:\.\d)?\s?(?:°|deg(?:rees)?\b|mm\b)|(?<=\w)-(?=\w)|[,;&/\s]",
    re.IGNORECASE,
)
# Words alone: a sign, as in "fracture -" or "±fracture", may deny or doubt.
_NAME = re.compile(r"[^\W\d]+(?:(?:[-'’]|\s+)[^\W\d]+)*\s*\.?")


def _key(name: str) -> str:
    return fold_name(name.casefold()).removesuffix("s")


_BY_KEY = {
    _key(name): label for name, label in (*zip(LABELS, LABELS, strict=True), *_DATA["spellings"].items())
}


def find_label(name: str) -> str | None:
    """The label that a name stands for, whatever its case, spacing or number."""
    return _BY_KEY.get(_key(name))


def read_labels(text: str) -> tuple[set[str], list[str]]:
    """The findings that a cell affirms, and its items that are not understood."""
    # A list, as Python prints it.
    if re.fullmatch(r"\[\s*(?:['\"].*)?\]", text, re.DOTALL):
        text = ";".join(quoted for _, quoted in re.findall(r"(['\"])(.*?)\1", text))
    labels: set[str] = set()
    unclear = []
    for item in _split(text, ";|\n"):
        # "fracture, unlikely" and "no fracture, scoliosis": a doubt may reach across a comma.
        parts = [_affirmed(part) for part in _split(item, ",") if not _is_detail(part)]
        if parts and None not in parts:
            labels.update(filter(None, parts))
        elif item.strip(", "):
            unclear.append(item)
    return labels, unclear


def _split(text: str, marks: str) -> list[str]:
    """At marks that are not in brackets."""
    items = re.findall(rf"(?:\([^()]*\)|[^{marks}])+", text)
    return [item.strip() for item in items if item.strip()]


def _is_detail(remark: str) -> bool:
    return not _DETAIL.sub("", remark)


def _affirmed(item: str) -> str | None:
    if len(item) > _LONGEST_LABEL or not all(map(_is_detail, _BESIDE.findall(item))):
        return None
    name = _BESIDE.sub(" ", item).strip()
    return find_label(name) if _NAME.fullmatch(name) else None
