"""The authors' parser, oddities included: "no fracture" is a Fracture, and "this X-ray" is advice."""

from ..records import ParsedReport, Parser
from .refusals import response_class
from .rules import RULES, SHA256
from .terms import TermFinder, lower


def _by_term(section: str) -> dict[str, str]:
    return {term: name for name, terms in RULES[section].items() for term in terms}


_RECOMMENDATION, _LABEL, _SEVERITY = map(_by_term, ("recommendations", "labels", "severity"))
_HEDGES = frozenset(RULES["hedges"])
_FINDER = TermFinder([*_RECOMMENDATION, *_LABEL, *_SEVERITY, *_HEDGES])


def _parse(text: str) -> ParsedReport:
    lowered = lower(text)
    occurrences = _FINDER.find(lowered)
    terms = set(occurrences)
    return ParsedReport(
        response_class=response_class(text, lowered),
        recommendations=frozenset(map(_RECOMMENDATION.__getitem__, _RECOMMENDATION.keys() & terms)),
        diagnostic_labels=frozenset(map(_LABEL.__getitem__, _LABEL.keys() & terms)),
        severity=int(max(map(_SEVERITY.__getitem__, _SEVERITY.keys() & terms), default=0)),
        hedges=sum(map(_HEDGES.__contains__, occurrences)),
    )


# A label's position in `labels` is its number in the release's `pathology_labels`.
FROZEN = Parser("frozen", _parse, tuple(RULES["recommendations"]), tuple(RULES["labels"]), SHA256)
