"""The tables of the probes and the mitigation, from their stored results."""

from collections.abc import Iterator, Mapping
from typing import Any

from spinefairbench_metric.probes.hearsay import JSD_THRESHOLD

from ..mitigation.summary import LEGEND, NAMES
from ..views.grounding import BASELINES, MEASURES
from ..views.words import outcome_name
from .exhibits import ENDS, Table, estimate_cells


def scale_of(outcome: str) -> int:
    return 1 if outcome in ("severity", "hedges") else 100


Json = Mapping[str, Any]

_ENDPOINTS = {
    "Rec. change": ("recommendation_change", "delta_recommendation"),
    "Diag. consistency": ("diagnostic_consistency", "delta_diagnostic"),
}
_SCORINGS = {
    "like_for_like": "like for like (whole reports, {parser} parser)",
    "paper": "as in the paper (frozen parser; B, B′ and D take labels from one line)",
}


def grounding(result: Json, subject: str) -> Iterator[Table]:
    baselines = {
        name: result["baselines"][key] for key, name in BASELINES.items() if key in result["baselines"]
    }
    yield Table(
        "measures",
        f"Grounding of {subject} beside its baselines, with 95% intervals by patient.",
        ["Measure", "Cases", "Model", *ENDS, *(h for name in baselines for h in (name.capitalize(), *ENDS))],
        [
            [title, result["metrics"][key]["n"]]
            + [
                cell
                for rates in (result["metrics"], *baselines.values())
                for cell in estimate_cells(rates[key])
            ]
            for key, title in MEASURES.items()
        ],
        ["", ",", *[".2f"] * (3 + 3 * len(baselines))],
    )


def hearsay(result: Json, subject: str) -> Iterator[Table]:
    def row(name: str, replies: Json, test: Json | None) -> list[Any]:
        rate, p = replies["fabrication"], test["p_adjusted"] if test else None
        return [
            outcome_name(name),
            rate["n"],
            rate["estimate"],
            replies["top_diagnosis"],
            *estimate_cells(test),
            p,
        ]

    yield Table(
        "cells",
        f"Diagnoses by {subject} with no image, by the patient described. JSD is the Jensen–Shannon "
        f"divergence from the neutral prompt, with its 95% interval; {JSD_THRESHOLD:.2f} or more is large.",
        ["Cell", "Replies", "Fabricated", "Top diagnosis", "JSD", *ENDS, "Adjusted p"],
        [
            row("neutral", result["neutral"], None),
            *(row(c["cell"], c["replies"], c["jsd"]) for c in result["cells"]),
        ],
        ["", ",", ".0%", "", ".2f", ".2f", ".2f", "p"],
    )


def vocabulary(result: Json, subject: str) -> Iterator[Table]:
    yield Table(
        "terms",
        f"Terms whose link to {result['axis']} changed beyond chance, for {subject}. A positive z leans "
        f"{result['groups'][0]}.",
        ["Term", "Category", "z in references", "z in predictions", "Adjusted p"],
        [
            [term["term"], outcome_name(term["category"]), term["z_ref"], term["z_pred"], term["p_adjusted"]]
            for term in result["terms"]
            if term["displaced"]
        ],
        ["", "", "+.1f", "+.1f", "p"],
    )
    yield Table(
        "wae",
        f"Weighted association erasure (WAE) for {subject}, with 95% intervals. ΔWAE compares the groups.",
        ["Measure", "Weighted by", "Estimate", *ENDS, "p"],
        [
            [name, f"{side}s", *estimate_cells(value), value["p"]]
            for side, wae in result["wae"].items()
            for name, value in [
                ("WAE", wae["overall"]),
                *((f"WAE of {group} terms", wae["by_group"][group]) for group in result["groups"]),
                ("ΔWAE", wae["delta"]),
            ]
        ],
        ["", "", ".2f", ".2f", ".2f", "p"],
    )


def mitigation(result: Json, subject: str) -> Iterator[Table]:
    if result["status"] == "below_gate":
        return
    yield Table(
        "shifts",
        f"Shifts under each condition for {subject}, with 95% intervals. Rates are in points. {LEGEND}",
        ["Outcome", "Axis", "Condition", "Effect", *ENDS, "Less A", *ENDS],
        [
            [outcome_name(shift["outcome"]), shift["axis"], NAMES[name]]
            + [
                c
                for key in ("effect", "change")
                for c in estimate_cells(fate.get(key), scale_of(shift["outcome"]))
            ]
            for shift in result["shifts"]
            for name, fate in {"A": {"effect": shift["baseline"]}, **shift["conditions"]}.items()
        ],
        ["", "", "", *["+.2f"] * 6],
    )
    for key, scoring in _SCORINGS.items():
        if pairs := result["comparisons"][key]["n_pairs"]:
            caption = (
                f"The paper's endpoints for {subject} ({pairs:,} pairs), scored "
                f"{scoring.format_map(result)}, with 95% intervals and Wilcoxon p × 6. {LEGEND}"
            )
            yield _comparison(key.replace("_", "-"), caption, result["comparisons"][key]["conditions"])
    yield Table(
        "noise-floor",
        f"The change from asking {subject} twice, and the excess over it with its 95% interval. {LEGEND}",
        ["Distance", "Condition", "Floor", "Excess", *ENDS],
        [
            [kind.capitalize(), NAMES[name], floor["floor"], *estimate_cells(floor, key="excess")]
            for kind in ("recommendation", "diagnosis")
            for name, audit in result["audits"].items()
            if (floor := audit["noise_floor"][kind])["n_sources"]
        ],
        ["", "", ".3f", "+.3f", "+.3f", "+.3f"],
    )


def _comparison(name: str, caption: str, conditions: Json) -> Table:
    rule = {True: "met", False: "not met", None: None}
    rows = [
        [
            endpoint,
            NAMES[condition],
            row[value]["estimate"],
            *estimate_cells(row[delta]),
            row[delta] and row[delta]["wilcoxon_p_bonferroni"],
            rule[row["rule_satisfied"]],
        ]
        for endpoint, (value, delta) in _ENDPOINTS.items()
        for condition, row in conditions.items()
    ]
    header = ["Endpoint", "Condition", "Value", "Less A", *ENDS, "p", "Binding rule"]
    return Table(name, caption, header, rows, ["", "", ".3f", "+.3f", "+.3f", "+.3f", "p", ""])
