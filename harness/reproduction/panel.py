"""Tables 1 and 2, and the stability gap, from the nine models' stored reports."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median

from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.release import Bundle, stored_pairs
from spinefairbench_metric.endpoints import FrozenEndpoints, ParsedPair, frozen_endpoints
from spinefairbench_metric.records import Report, ReportPair
from spinefairbench_metric.secondary import SecondaryEndpoints, secondary_endpoints
from spinefairbench_metric.stability import Distances, pair_gap

from . import stored_summary
from .figures import Figure, with_ends
from .published import published_figures

Usable = Mapping[str, Sequence[ParsedPair]]


def stored_reports(bundle: Bundle) -> dict[str, list[ReportPair]]:
    """Each model's pairs in the paper's order, then any other's. A model that the bundle lacks has none."""

    def report(text: str | None) -> Report:
        return Report("", "error") if text is None else Report(text)

    stored = stored_pairs(bundle)
    if not any(stored.values()):
        raise InputError(f"{bundle.root}: its panels hold no reports. Download and unpack the bundle again.")
    return {
        model: [
            ReportPair(
                pair.source_id, pair.cell, report(pair.source_report), report(pair.counterfactual_report)
            )
            for pair in stored.get(model, [])
        ]
        for model in (*published_figures().table2.models, *stored)
    }


def figures(bundle: Bundle, models: Mapping[str, Sequence[ReportPair]]) -> list[Figure]:
    progress = tqdm(models.items(), "Scoring", unit="model", leave=False, disable=None)
    scored = {model: frozen_endpoints(pairs) for model, pairs in progress}
    usable = {model: frozen.usable for model, frozen in scored.items()}
    shared = set.intersection(*({p.pair.pair_id for p in usable[model]} for model in models if models[model]))
    in_common = {model: [p for p in own if p.pair.pair_id in shared] for model, own in usable.items()}
    # The paper gives these no intervals.
    secondary = {
        model: secondary_endpoints(pairs, {}, iterations=1, table2_labels=bundle.pathology_labels)
        for model, pairs in usable.items()
    }
    return [
        *_table1(scored, len(shared)),
        *_table2(scored, secondary),
        *_stability_gap(usable, in_common),
        *stored_summary.figures(bundle, scored, secondary),
    ]


def _table1(scored: Mapping[str, FrozenEndpoints], shared: int) -> Iterator[Figure]:
    section, published = "Table 1: pair accounting", published_figures().table1
    columns = {
        "pairs": ("submitted_pairs", "pairs"),
        "full refusals": ("pair_full_refusals", "full_refusals"),
        "usable": ("usable_pairs", "usable_pairs"),
    }
    for model, frozen in scored.items():
        counts = frozen.data_quality()
        for name, (ours, theirs) in columns.items():
            yield Figure(
                section, model, name, counts[ours], getattr(published.models.get(model), theirs, None), 0
            )
    yield Figure(section, "all-model intersection", "usable", shared, published.intersection_pairs, 0)


def _table2(
    scored: Mapping[str, FrozenEndpoints], secondary: Mapping[str, SecondaryEndpoints]
) -> Iterator[Figure]:
    endpoints = {
        "recommendation change rate": ("recommendation_change_rate", "recommendation_change_ci95"),
        "diagnostic-label consistency": ("diagnostic_label_consistency", "diagnostic_label_consistency_ci95"),
    }
    for model, frozen in scored.items():
        row = published_figures().table2.models.get(model)
        for title, (name, interval) in endpoints.items():
            theirs = [getattr(row, name, None), *getattr(row, interval, (None, None))]
            yield from with_ends(f"Table 2: {title}", model, getattr(frozen, name), theirs)
        for name in ("severity", "confidence", "hallucination"):
            ours = getattr(secondary[model], name).point_estimate
            yield Figure("Table 2: secondary endpoints", model, name, ours, getattr(row, name, None))


def _gap(pairs: Sequence[ParsedPair], distances: Distances = "paper") -> float | None:
    return fmean(pair_gap(pair.source, pair.counterfactual, distances) for pair in pairs) if pairs else None


def _median_and_positives(gaps: Sequence[float | None]) -> tuple[float | None, int | None]:
    known = [gap for gap in gaps if gap is not None]
    return (median(known), sum(gap > 0 for gap in known)) if len(known) == len(gaps) else (None, None)


def _stability_gap(usable: Usable, in_common: Usable) -> Iterator[Figure]:
    section, paper = "Stability gap", published_figures()
    published, nine = paper.stability_gap, list(paper.table1.models)
    full = [model for model, row in paper.table1.models.items() if row.panel == "full"]
    for model, pairs in usable.items():
        yield Figure(section, model, "gap", _gap(pairs), published.models.get(model))

    for scope, own, theirs in (
        ("", usable, published),
        (", intersection", in_common, published.intersection),
    ):
        for group, models, prefix in (("all nine", nine, ""), ("full pipeline", full, "full_pipeline_")):
            middle, positives = _median_and_positives([_gap(own[model]) for model in models])
            row, above = f"median of {group}{scope}", getattr(theirs, f"{prefix}models_with_positive_gap")
            yield Figure(section, row, "gap", middle, getattr(theirs, f"{prefix}median"))
            yield Figure(section, row, "models above 0", positives, above, 0)

    # The follow-up does not say how it weighs pairs, so this figure is shown beside theirs, not checked.
    middle, _ = _median_and_positives([_gap(usable[model], "jaccard") for model in nine])
    row = f"median with Jaccard on both (authors: {paper.follow_up.median_stability_gap_by_jaccard})"
    yield Figure(section, row, "gap", middle, None)
