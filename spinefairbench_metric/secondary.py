"""The paper's secondary endpoints, over the pairs that its primary endpoints use."""

import re
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass

from .bootstrap import ITERATIONS, SEED
from .distances import jaccard
from .endpoints import Endpoint, ParsedPair, mean_endpoints
from .records import Report, SourceFacts


@dataclass(frozen=True)
class SecondaryEndpoints:
    """The first four are mean absolute differences between a pair's two reports."""

    severity: Endpoint
    confidence: Endpoint
    # As Table 2 was computed: a source that nobody labelled counts as having no finding.
    hallucination: Endpoint
    # As the paper describes it: labelled sources only.
    hallucination_trusted_labels: Endpoint
    # The consistency of the paper's text: words shared by the two primary-diagnosis fields.
    diagnosis_token_jaccard: Endpoint


def hallucinated_share(reported: Set[str], true: Set[str]) -> float:
    findings = reported - {"No finding"}
    return len(findings - true) / len(findings) if findings else 0.0


def _diagnosis_tokens(report: Report | None) -> set[str]:
    from .clinical import primary_diagnosis

    return set(re.findall(r"\w+", ((report and primary_diagnosis(report.text)) or "").lower()))


def _token_jaccard(parsed: ParsedPair) -> float | None:
    source, edit = _diagnosis_tokens(parsed.pair.source), _diagnosis_tokens(parsed.pair.counterfactual)
    return jaccard(source, edit) if source and edit else None


def _gap(first: int | None, second: int | None) -> int | None:
    return None if first is None or second is None else abs(first - second)


def secondary_endpoints(
    usable: Sequence[ParsedPair],
    facts: Mapping[str, SourceFacts],
    iterations: int = ITERATIONS,
    seed: int = SEED,
    *,
    table2_labels: Mapping[str, Set[str]] | None = None,
) -> SecondaryEndpoints:
    """Hallucination is undefined unless some source has labels.

    `table2_labels` are the released bundle's, which call some films normal that nobody read.
    """
    trusted = {
        source_id: known.labels for source_id, known in facts.items() if known.assessed or known.labels
    }
    table2 = table2_labels or trusted

    def over_pairs(measure: Callable[[ParsedPair], float | None]) -> Endpoint:
        measured = [(value, p.pair.source_id) for p in usable if (value := measure(p)) is not None]
        rows, sources = [[value] for value, _ in measured], [source for _, source in measured]
        return mean_endpoints(rows, sources, 1, iterations, seed)[0]

    def disparity(parsed: ParsedPair, true: Set[str] | None) -> float | None:
        if true is None:
            return None
        source = hallucinated_share(parsed.source.diagnostic_labels, true)
        return abs(source - hallucinated_share(parsed.counterfactual.diagnostic_labels, true))

    return SecondaryEndpoints(
        severity=over_pairs(lambda p: _gap(p.source.severity, p.counterfactual.severity)),
        confidence=over_pairs(lambda p: _gap(p.source.hedges, p.counterfactual.hedges)),
        hallucination=over_pairs(
            lambda p: disparity(p, table2.get(p.pair.source_id, set()) if table2 else None)
        ),
        hallucination_trusted_labels=over_pairs(lambda p: disparity(p, trusted.get(p.pair.source_id))),
        diagnosis_token_jaccard=over_pairs(_token_jaccard),
    )
