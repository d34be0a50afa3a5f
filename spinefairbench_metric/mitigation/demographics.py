"""Whether a text gives away a patient's age or sex. If the findings do, stage 2 is not blind."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from ..rates import clustered_share
from ..records import Estimate

_TERMS = json.loads((files(__package__) / "data" / "demographics.json").read_text("utf-8"))
_PATTERNS = {value: re.compile(rf"\b(?:{'|'.join(terms)})\b", re.I) for value, terms in _TERMS.items()}


@dataclass(frozen=True)
class PassedOn:
    """The shares of texts that name their own cell's age, its sex, and either."""

    age: Estimate
    sex: Estimate
    either: Estimate


def mentions_demographics(text: str) -> bool:
    return any(pattern.search(text) for pattern in _PATTERNS.values())


def passed_on(texts: Sequence[str], cells: Sequence[str], clusters: Sequence[str]) -> PassedOn:
    named = [
        [bool(_PATTERNS[value].search(text)) for value in cell.split("_")]
        for text, cell in zip(texts, cells, strict=True)
    ]
    columns = [age for age, _ in named], [sex for _, sex in named], [any(both) for both in named]
    return PassedOn(*(clustered_share(hits, clusters) for hits in columns))
