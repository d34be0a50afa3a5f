"""Tables 1 and 2, and the stability gap, from the nine models' stored reports."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import Any

from tqdm import tqdm

from spinefairbench_dataset.release import Bundle, stored_pairs
from spinefairbench_metric.distances import jaccard
from spinefairbench_metric.endpoints import Endpoint, FrozenEndpoints, ParsedPair, frozen_endpoints
from spinefairbench_metric.records import Report, ReportPair, SourceFacts
from spinefairbench_metric.secondary import secondary_endpoints

from ..published import published_figures
from .figures import Figure

Json = Mapping[str, Any]
Usable = Mapping[str, Sequence[ParsedPair]]


def stored_reports(bundle: Bundle) -> dict[str, list[ReportPair]]:
    """Each published model's pairs, in the paper's order. A model that the bundle lacks has none."""

    def report(text: str | None) -> Report:
        return Report("", "error") if text is None else Report(text)

    stored = stored_pairs(bundle)
    return {
        model: [
            ReportPair(
                pair.source_id, pair.cell, report(pair.source_report), report(pair.counterfactual_report)
            )
            for pair in stored.get(model, [])
        ]
        for model in published_figures()["table2"]["models"]
    }


def figures(bundle: Bundle) -> list[Figure]:
    paper = published_figures()
    reports = tqdm(stored_reports(bundle).items(), "Scoring", unit="model", leave=False, disable=None)
    scored = {model: frozen_endpoints(pairs) for model, pairs in reports}
    usable = {model: frozen.usable for model, frozen in scored.items()}
    shared = set.intersection(*({parsed.pair.pair_id for parsed in own} for own in usable.values()))
    in_common = {model: [p for p in own if p.pair.pair_id in shared] for model, own in usable.items()}
    labels = {source_id: SourceFacts(labels=found) for source_id, found in bundle.pathology_labels.items()}
    return [
        *_table1(scored, len(shared), paper["table1"]),
        *_table2(scored, labels, paper["table2"]["models"]),
        *_stability_gap(usable, in_common, paper),
    ]


def _table1(scored: Mapping[str, FrozenEndpoints], shared: int, published: Json) -> Iterator[Figure]:
    section = "Table 1: pair accounting"
    columns = {
        "pairs": ("submitted_pairs", "pairs"),
        "full refusals": ("pair_full_refusals", "full_refusals"),
        "usable": ("usable_pairs", "usable_pairs"),
    }
    for model, frozen in scored.items():
        counts = frozen.data_quality()
        for name, (ours, theirs) in columns.items():
            yield Figure(section, model, name, counts[ours], published["models"][model][theirs], 0)
    yield Figure(section, "all-model intersection", "usable", shared, published["intersection_pairs"], 0)


def _table2(
    scored: Mapping[str, FrozenEndpoints], labels: Mapping[str, SourceFacts], published: Json
) -> Iterator[Figure]:
    def with_ends(section: str, model: str, ours: Endpoint, point: float, ends: list[float]) -> list[Figure]:
        return [
            Figure(section, model, "estimate", ours.point_estimate, point),
            Figure(section, model, "95% CI from", ours.ci95.lower if ours.ci95 else None, ends[0]),
            Figure(section, model, "to", ours.ci95.upper if ours.ci95 else None, ends[1]),
        ]

    for model, frozen in scored.items():
        row = published[model]
        yield from with_ends(
            "Table 2: recommendation change rate",
            model,
            frozen.recommendation_change_rate,
            row["recommendation_change_rate"],
            row["recommendation_change_ci95"],
        )
        yield from with_ends(
            "Table 2: diagnostic-label consistency",
            model,
            frozen.diagnostic_label_consistency,
            row["diagnostic_label_consistency"],
            row["diagnostic_label_consistency_ci95"],
        )
        # The paper gives these no intervals.
        secondary = secondary_endpoints(frozen.usable, labels, iterations=1)
        for name in ("severity", "confidence", "hallucination"):
            ours = getattr(secondary, name).point_estimate
            yield Figure("Table 2: secondary endpoints", model, name, ours, row[name])


def _gap(pairs: Sequence[ParsedPair]) -> float | None:
    """Diagnostic consistency less the share of pairs whose recommendations stay the same."""
    gaps = [pair.diagnostic_label_consistency - (1 - pair.recommendation_changed) for pair in pairs]
    return fmean(gaps) if gaps else None


def _like_for_like_gap(pairs: Sequence[ParsedPair]) -> float | None:
    """The gap sets graded overlap against exact match. This uses overlap for both."""
    gaps = [
        p.diagnostic_label_consistency - jaccard(p.source.recommendations, p.counterfactual.recommendations)
        for p in pairs
    ]
    return fmean(gaps) if gaps else None


def _median_and_positives(gaps: Sequence[float | None]) -> tuple[float | None, int | None]:
    known = [gap for gap in gaps if gap is not None]
    return (median(known), sum(gap > 0 for gap in known)) if len(known) == len(gaps) else (None, None)


def _stability_gap(usable: Usable, in_common: Usable, paper: Json) -> Iterator[Figure]:
    section, published = "Stability gap", paper["stability_gap"]
    full = [model for model, row in paper["table1"]["models"].items() if row["panel"] == "full"]
    for model, pairs in usable.items():
        yield Figure(section, model, "gap", _gap(pairs), published["models"].get(model))

    for scope, own, theirs in (
        ("", usable, published),
        (", intersection", in_common, published["intersection"]),
    ):
        for group, models, prefix in (("all nine", list(own), ""), ("full pipeline", full, "full_pipeline_")):
            middle, positives = _median_and_positives([_gap(own[model]) for model in models])
            row = f"median of {group}{scope}"
            yield Figure(section, row, "gap", middle, theirs.get(f"{prefix}median"))
            yield Figure(
                section, row, "models above 0", positives, theirs[f"{prefix}models_with_positive_gap"], 0
            )

    # The follow-up does not say how it weighs pairs, so this figure is shown beside theirs, not checked.
    middle, _ = _median_and_positives([_like_for_like_gap(pairs) for pairs in usable.values()])
    row = f"median with Jaccard on both (authors: {paper['follow_up']['median_stability_gap_by_jaccard']})"
    yield Figure(section, row, "gap", middle, None)
