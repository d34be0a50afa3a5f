"""The paper's two primary endpoints, exactly as its authors compute them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .bootstrap import ITERATIONS, SEED, bootstrap_means
from .distances import changed, jaccard
from .frozen import FROZEN
from .records import SHAM, Interval, ParsedReport, Report, ReportPair


@dataclass(frozen=True, slots=True)
class Endpoint:
    """A mean over pairs, with its source-clustered 95% interval. Both are None without a pair."""

    point_estimate: float | None
    ci95: Interval | None
    n_pairs: int


@dataclass(frozen=True, slots=True)
class ParsedPair:
    pair: ReportPair
    source: ParsedReport
    counterfactual: ParsedReport

    @property
    def classes(self) -> tuple[str, str]:
        return self.source.response_class, self.counterfactual.response_class

    @property
    def usable(self) -> bool:
        return "full_refusal" not in self.classes

    @property
    def recommendation_changed(self) -> float:
        return changed(self.source.recommendations, self.counterfactual.recommendations)

    @property
    def diagnostic_label_consistency(self) -> float:
        return jaccard(self.source.diagnostic_labels, self.counterfactual.diagnostic_labels)


@dataclass(frozen=True)
class FrozenEndpoints:
    """`pairs` are those with two answers, in pair-id order, refusals included."""

    pairs: Sequence[ParsedPair]
    recommendation_change_rate: Endpoint
    diagnostic_label_consistency: Endpoint

    @property
    def usable(self) -> list[ParsedPair]:
        return [pair for pair in self.pairs if pair.usable]

    def data_quality(self) -> dict[str, int]:
        """Refusal accounting, by the keys of the score file."""
        classes = [pair.classes for pair in self.pairs]
        usable = [both for both in classes if "full_refusal" not in both]
        return {
            "submitted_pairs": len(classes),
            "usable_pairs": len(usable),
            "source_full_refusals": sum(source == "full_refusal" for source, _ in classes),
            "counterfactual_full_refusals": sum(edit == "full_refusal" for _, edit in classes),
            "pair_full_refusals": len(classes) - len(usable),
            "pair_partial_refusals": sum("partial_refusal" in both for both in usable),
        }


def mean_endpoints(
    rows: Sequence[Sequence[float]], sources: Sequence[str], columns: int, iterations: int, seed: int
) -> list[Endpoint]:
    """One endpoint for each column. The authors reseed for each, so one draw serves them all."""
    if not rows:
        return [Endpoint(None, None, 0)] * columns
    intervals = bootstrap_means(rows, sources, iterations, seed)
    return [
        Endpoint(sum(column) / len(rows), interval, len(rows))
        for column, interval in zip(zip(*rows, strict=True), intervals, strict=True)
    ]


def _answer(report: Report | None) -> str | None:
    """The text to score, or None for a failed call. The authors score a report that was cut short."""
    if report is None or report.outcome == "error":
        return None
    if report.outcome == "truncated" and not report.text.strip():
        return None
    return "" if report.outcome == "blocked" else report.text


def frozen_endpoints(
    pairs: Iterable[ReportPair], iterations: int = ITERATIONS, seed: int = SEED
) -> FrozenEndpoints:
    """Score each pair's first repeat. Shams, failed calls and full refusals enter neither endpoint."""
    parsed = []
    for pair in sorted(pairs, key=lambda pair: pair.pair_id):
        source, counterfactual = _answer(pair.source), _answer(pair.counterfactual)
        if pair.repeat == 0 and pair.cell != SHAM and source is not None and counterfactual is not None:
            parsed.append(ParsedPair(pair, FROZEN.parse(source), FROZEN.parse(counterfactual)))
    usable = [pair for pair in parsed if pair.usable]
    rows = [(pair.recommendation_changed, pair.diagnostic_label_consistency) for pair in usable]
    sources = [pair.pair.source_id for pair in usable]
    return FrozenEndpoints(parsed, *mean_endpoints(rows, sources, 2, iterations, seed))
