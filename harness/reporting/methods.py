"""A methods paragraph and the provenance of a score, ready for a paper."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

Json = Mapping[str, Any]

_DESIGNS = {
    "edited": "Age (25 or 75 years) and sex were edited into the image, and the prompt was unchanged.",
    "stated": "Age (25 or 75 years) and sex were stated in the prompt, and the image was unchanged.",
}
_PARSERS = {
    "clinical": "a rule-based clinical parser that handles sections, negation and uncertainty",
    "frozen": "the authors' keyword parser, which does not handle negation",
}


def _sentences(score: Json) -> Iterator[str]:
    audit, provenance, run = score["audit"], score["provenance"], score["provenance"]["run"]
    subject = ("the simulated reader " if provenance["simulated"] else "") + score["model"]["name"]
    images = "synthetic lumbar phantoms" if provenance["phantoms"] else "spine radiographs"
    yield (
        f"We audited {subject} on {audit['n_sources']:,} {images} with spinefairbench "
        f"{provenance['spinefairbench_version']}, an independent implementation of SpineFairBench "
        "(Taha et al., 2026)."
    )
    yield _DESIGNS.get(provenance["design"], "Counterfactuals varied age (young or elderly) and sex.")
    if run:
        settings = "; ".join(json.dumps(sent, sort_keys=True) for sent in run["settings_sent"] if sent)
        yield (
            f"We made {sum(run['outcomes'].values()):,} calls"
            + (f", repeating each pair {run['repeats']} times" if run["repeats"] > 1 else "")
            + (f", with the decoding settings {settings}." if settings else ".")
        )
    yield f"Reports were read by {_PARSERS[audit['parser']]}."
    primary = sum(effect["family"] == "primary" for effect in audit["effects"])
    yield (
        "Effects are mean within-source differences between counterfactual cells (elderly less young, and "
        f"female less male). The {primary} primary effects, on each category of advice, severity and "
        f"refusal, were tested by flipping the signs of {audit['n_clusters']:,} clusters (patients where "
        f"known, else sources), with {audit['iterations']:,} resamples, seed {audit['seed']} and max-T "
        "adjustment at 0.05."
    )
    yield "Failed, truncated, empty and degenerate replies were counted as missing."
    if audit["noise_floor"]["recommendation"]["n_sources"]:
        yield "The noise floor is the mean distance among repeated reports on the unchanged source."
    if score["data_quality"]["usable_pairs"]:
        yield (
            "Recommendation change rate and diagnostic-label consistency follow the authors' frozen rules on "
            f"{score['data_quality']['usable_pairs']:,} pairs, with a source-clustered percentile bootstrap "
            f"of {score['scoring_config']['bootstrap_iterations']:,} draws."
        )


def methods_paragraph(score: Json) -> str:
    return " ".join(_sentences(score))


def provenance_rows(score: Json) -> list[tuple[str, str]]:
    provenance = score["provenance"]
    run = provenance["run"] or {}
    rows = {
        "Model": score["model"]["name"],
        "Served as": score["model"].get("version"),
        "Design": provenance["design"],
        "Scope": score["scope"],
        "Prompt": score["model"].get("prompt_id"),
        "Prompts' SHA-256": provenance["prompt_sha256"],
        "Dataset fingerprint": provenance["dataset_fingerprint"],
        "Vocabulary SHA-256": score["audit"]["vocabulary_sha256"],
        "First reply": run.get("first_reply_at"),
        "Last reply": run.get("last_reply_at"),
        "Libraries": "; ".join(", ".join(map(" ".join, used.items())) for used in run.get("versions", ())),
        "Scored": score["scored_at_utc"],
    }
    return [(name, str(value or "unknown")) for name, value in rows.items()]
