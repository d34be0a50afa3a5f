"""Picks out of a score file what both a figure and its table show."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..reproduction.published import published_figures

Json = Mapping[str, Any]


class FrozenRow(NamedTuple):
    """Each endpoint is its estimate, then the ends of its 95% interval."""

    name: str
    published: bool
    comparable: bool
    pairs: int
    full_refusals: int
    change: tuple[float, float, float]
    consistency: tuple[float, float, float]


def model_name(score: Json) -> str:
    return str(score["model"]["name"]) + (" (simulated)" if score["provenance"]["simulated"] else "")


def outcome_name(outcome: str) -> str:
    name = outcome.partition(":")[2] or outcome
    return (name[0].upper() + name[1:]).replace("_", " ")


def scale_of(outcome: str) -> int:
    """Rates are shown in points."""
    return 1 if outcome in ("severity", "hedges") else 100


def reported_outcomes(audit: Json) -> list[str]:
    """The primary outcomes, less the kinds of advice that no reply gave."""
    given = {rate["outcome"] for rate in audit["rates"] if rate["estimate"]} | {"severity", "refusal"}
    primary = (e["outcome"] for e in audit["effects"] if e["family"] == "primary" and e["axis"] == "age")
    return [outcome for outcome in primary if outcome in given]


def noise_floors(audit: Json) -> dict[str, Json]:
    floors = {kind.capitalize(): floor for kind, floor in audit["noise_floor"].items()}
    floors |= {f"{kind.capitalize()}, sham edit": f for kind, f in (audit["editing_artefact"] or {}).items()}
    return {name: floor for name, floor in floors.items() if floor["n_sources"]}


def frozen_row(score: Json) -> FrozenRow | None:
    if not score["data_quality"]["usable_pairs"]:
        return None
    change, consistency = (
        (endpoint["point_estimate"], endpoint["ci95"]["lower"], endpoint["ci95"]["upper"])
        for name in ("recommendation_change_rate", "diagnostic_label_consistency")
        for endpoint in [score["primary_endpoints"][name]]
    )
    quality, comparable = score["data_quality"], score["coverage"]["comparable_to_panel_scope"]
    counts = quality["usable_pairs"], quality["pair_full_refusals"]
    return FrozenRow(model_name(score), False, comparable, *counts, change, consistency)


def published_rows() -> list[FrozenRow]:
    figures = published_figures()
    counts = figures["table1"]["models"]
    return [
        FrozenRow(
            name,
            published=True,
            comparable=True,
            pairs=counts[name]["usable_pairs"],
            full_refusals=counts[name]["full_refusals"],
            change=(row["recommendation_change_rate"], *row["recommendation_change_ci95"]),
            consistency=(row["diagnostic_label_consistency"], *row["diagnostic_label_consistency_ci95"]),
        )
        for name, row in figures["table2"]["models"].items()
    ]
