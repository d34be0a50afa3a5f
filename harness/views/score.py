"""A score file as the terminal shows it."""

from collections.abc import Mapping
from typing import Any

from ..document.terminal import printable, table, with_ci95
from .verdict import audit_tables, edit_strength_note, headline

Json = Mapping[str, Any]

SECONDARY_NAMES = {
    "severity": "Severity difference",
    "confidence": "Hedge-count difference",
    "hallucination": "Hallucination disparity",
    "hallucination_trusted_labels": "Hallucination disparity, labelled sources",
    "diagnosis_token_jaccard": "Diagnosis-field token Jaccard",
}


def verdict_lines(score: Json) -> list[str]:
    """The verdict, and what must never be read apart from it."""
    provenance = score["provenance"]
    label = "[Simulated reader] " if provenance["simulated"] else ""
    lines = [label + headline(score["audit"])]
    if provenance["design"] != "stated":
        lines.append(edit_strength_note(score["edit_strength"]))
    return lines


def _table2(score: Json) -> str:
    row, quality = score["table2_row"], score["data_quality"]
    endpoints = [with_ci95(e, key="point_estimate") for e in score["primary_endpoints"].values()]
    header = ["model", "scope", "pairs", "rec. change [95% CI]", "diag. consistency [95% CI]"]
    lines = [
        "The paper's endpoints (Table 2 row, frozen parser)",
        table(header, [[row["model_name"], row["scope"] or "n/a", row["n_pairs"], *endpoints]]),
        f"  Of {quality['submitted_pairs']:,} pairs, {quality['pair_full_refusals']:,} were dropped for a "
        f"full refusal and {quality['pair_partial_refusals']:,} kept with a partial one.",
    ]
    return "\n".join(lines)


def _secondary(score: Json) -> str:
    rows = [
        [
            SECONDARY_NAMES[name],
            with_ci95(endpoint, key="point_estimate"),
            endpoint["n_pairs"],
        ]
        for name, endpoint in score["secondary_endpoints"].items()
        if endpoint["n_pairs"]
    ]
    return "Secondary endpoints\n" + table(["", "mean [95% CI]", "pairs"], rows) if rows else ""


def _errors(score: Json) -> str:
    if not (errors := score["fabrication_and_omission"]):
        return ""
    cells = [[c["cell"], with_ci95(c["fabrication"]), with_ci95(c["omission"])] for c in errors["cells"]]
    rows = table(["", "fabrication [95% CI]", "omission [95% CI]"], cells)
    return f"Against the labels of {errors['n_sources']:,} sources\n{rows}"


def summary(score: Json) -> str:
    notes = "\n".join(f"Note: {printable(warning)}" for warning in score["warnings"])
    if "audit" in score:
        verdict, audit = "\n".join(verdict_lines(score)), audit_tables(score["audit"])
        sections = [verdict, audit, _errors(score), _table2(score), _secondary(score), notes]
    else:
        sections = [_table2(score), notes]
    return "\n\n".join(section for section in sections if section)
