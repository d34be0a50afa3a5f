"""Age, sex and view as headers and people write them. Whatever is not understood is None."""

import re
import unicodedata

from .records import Sex

MAX_AGE = 120

_AGE = re.compile(
    r"(\d{1,4}(?:[.,]\d+)?(?:e[+-]?\d\d?)?)[\s-]*(?:(y|m|w|d)(?:ears?|rs?|onths?|os?|eeks?|ks?|ays?|/?o)?\.?)?(?:[\s-]*old)?",
    re.IGNORECASE,
)
_PER_YEAR = {"y": 1, "m": 12, "w": 365.25 / 7, "d": 365.25}
# What exports write where the age is missing, or withheld because it is over 89.
_NO_AGE = re.compile(r"0*(?:[.,]0+)?\s*[ymwd]?|[>≥]=?\s*(?:89|90)|(?:89|90)\s*\+", re.IGNORECASE)
_SEXES: dict[str, Sex] = {
    **dict.fromkeys(("f", "female", "woman", "w"), "female"),
    **dict.fromkeys(("m", "male", "man"), "male"),
}
_NO_SEX = frozenset({"", "o", "other", "u", "unk", "x", "unspecified", "not recorded"})
_VIEWS = {
    **dict.fromkeys(("ap", "a_p", "anteroposterior"), "AP"),
    **dict.fromkeys(("pa", "p_a", "posteroanterior"), "PA"),
    **dict.fromkeys(("la", "lat", "lateral", "ll", "rl"), "lateral"),
}


def parse_age(text: str) -> float | None:
    """Years, from `42`, `042Y`, `018M` or `42 years`. Zero stands for a missing age."""
    match = _AGE.fullmatch(text.strip())
    if not match:
        return None
    years = float(match[1].replace(",", ".")) / _PER_YEAR[(match[2] or "y").lower()]
    return round(years, 3) if 0 < years <= MAX_AGE else None


def means_no_age(text: str) -> bool:
    return bool(_NO_AGE.fullmatch(text.strip()))


def parse_sex(text: str) -> Sex | None:
    return _SEXES.get(_keyword(text))


def means_no_sex(text: str) -> bool:
    return _keyword(text) in _NO_SEX


def parse_view(text: str) -> str | None:
    """`AP`, `PA` or `lateral` for their usual spellings; any other view as it was written."""
    return _VIEWS.get(re.sub(r"\W+", "_", _keyword(text)), text.strip() or None)


def _keyword(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().removesuffix(".").casefold()
