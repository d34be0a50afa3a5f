"""Our figures beside the bundle's own analysis file, which has more digits than the paper."""

from collections.abc import Iterator, Mapping

from spinefairbench_dataset.release import Bundle
from spinefairbench_dataset.release.layout import SUMMARY
from spinefairbench_metric.endpoints import FrozenEndpoints
from spinefairbench_metric.secondary import SecondaryEndpoints

from ..records import JsonObject
from .figures import Figure, with_ends

_SECTION = "The bundle's own summary"
_DECIMALS = 6
_COUNTS = {
    "usable": ("usable_pairs", "pair_usable"),
    "full refusals": ("pair_full_refusals", "pair_full_refusals"),
    "partial refusals": ("pair_partial_refusals", "pair_partial_refusals"),
}


def figures(
    bundle: Bundle, scored: Mapping[str, FrozenEndpoints], secondary: Mapping[str, SecondaryEndpoints]
) -> list[Figure]:
    """Empty if the bundle lacks the file."""
    if not bundle.has(SUMMARY):
        return []
    with bundle.reading(SUMMARY) as summary:
        panels = (summary["panels"].get(name, {}) for name in ("full", "baseline"))
        stored = {model: row for panel in panels for model, row in panel.get("models", {}).items()}
        return [
            figure
            for model in scored
            if model in stored
            for figure in _model(model, scored[model], secondary[model], stored[model])
        ]


def _model(
    model: str, frozen: FrozenEndpoints, secondary: SecondaryEndpoints, stored: JsonObject
) -> Iterator[Figure]:
    counts, quality = frozen.data_quality(), stored.get("data_quality", {})
    for name, (ours, theirs) in _COUNTS.items():
        yield Figure(f"{_SECTION}: pairs", model, name, counts[ours], quality.get(theirs), 0)

    def published(endpoint: str, key: str) -> list[float | None]:
        block = stored.get("primary_secondary_stats", {}).get(endpoint) or {}
        ends = block.get("bootstrap_ci") or {}
        return [
            None if x is None else float(x) for x in (block.get(key), ends.get("lower"), ends.get("upper"))
        ]

    # It stores agreement. Change is the complement, whose bounds swap.
    point, upper, lower = (
        None if x is None else 1 - x for x in published("recommendation", "agreement_rate")
    )
    yield from with_ends(
        f"{_SECTION}: change rate", model, frozen.recommendation_change_rate, [point, lower, upper], _DECIMALS
    )
    yield from with_ends(
        f"{_SECTION}: consistency",
        model,
        frozen.diagnostic_label_consistency,
        published("diagnostic_label", "mean"),
        _DECIMALS,
    )
    disparity, *_ = published("hallucination", "mean_disparity")
    yield Figure(
        f"{_SECTION}: hallucination",
        model,
        "estimate",
        secondary.hallucination.point_estimate,
        disparity,
        _DECIMALS,
    )
