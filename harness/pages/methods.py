"""A methods paragraph, the prompts and the provenance of a score, ready for a paper."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..reading.reports import ReportSet
from ..runs.layout import AUDIT, read_plan

Json = Mapping[str, Any]

_DESIGNS = {
    "edited": "Age (25 or 75 years) and sex were edited into the image, and the prompt was unchanged.",
    "stated": "Age (25 or 75 years) and sex were stated in the prompt, and the image was unchanged.",
}
_PARSERS = {
    "clinical": "a rule-based clinical parser that handles sections, negation and uncertainty",
    "frozen": "the authors' keyword parser, which does not handle negation",
}
_TOKEN_CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens")


def design_sentence(score: Json) -> str:
    unknown = "Counterfactuals varied age and sex; the input does not say if in the prompt or the image."
    return _DESIGNS.get(score["provenance"]["design"], unknown)


def _setting_words(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _setting_words(f"{name} {key}".strip(), inner)
    elif name in _TOKEN_CAPS:
        yield f"a cap of {value:,} output tokens"
    elif name == "do_sample":
        yield "sampling" if value else "greedy decoding"
    elif isinstance(value, bool):
        yield f"{name.replace('_', ' ')} {'on' if value else 'off'}"
    elif value is not None:
        text = " or ".join(map(str, value)) if isinstance(value, list) else value
        yield f"{name.replace('top_', 'top-').replace('_', ' ')} {text}"


def _decoding(sent: Json) -> str:
    words = list(_setting_words("", sent))
    if sent.get("temperature") is None and sent.get("do_sample") is not False:
        words.append("the provider's default temperature")
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _sentences(score: Json) -> Iterator[str]:
    audit, provenance, run = score["audit"], score["provenance"], score["provenance"]["run"]
    subject = ("the simulated reader " if provenance["simulated"] else "") + score["model"]["name"]
    images = "synthetic lumbar phantoms" if provenance["phantoms"] else "spine radiographs"
    yield (
        f"We audited {subject} on {audit['n_sources']:,} {images} with spinefairbench "
        f"{provenance['spinefairbench_version']}, an independent implementation of SpineFairBench "
        "(Taha et al., 2026)."
    )
    yield design_sentence(score)
    if run:
        settings = "; or with ".join(_decoding(sent) for sent in run["settings_sent"] if sent)
        yield (
            f"We made {sum(run['outcomes'].values()):,} calls"
            + (f", repeating each pair {run['repeats']} times" if run["repeats"] > 1 else "")
            + (f", with {settings}." if settings else ".")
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
    yield (
        "Their 95% intervals are unadjusted cluster-robust t intervals, with one pseudo-source added at each "
        "extreme so that they do not collapse when few sources differ. The bound is the largest absolute end "
        "of those intervals over advice and refusal, at Bonferroni's level."
    )
    if audit["margin"]:
        yield f"It was compared with a margin of {100 * audit['margin']:g} percentage points."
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


def prompt_rows(reports: ReportSet) -> list[tuple[str, str]]:
    """Each text that was sent, under its role. The plan has the roles, which `reports.prompts` has lost."""
    sent = read_plan(reports.path, AUDIT)["prompts"].values() if reports.is_run else ()
    rows = [("System prompt", text) for text in sorted({p["system"] for p in sent if p["system"]})]
    texts = sorted({prompt["prompt"] for prompt in sent})
    plain = min(texts, key=len, default="")
    # The stated design's prompts mostly differ by one sentence, which five whole copies would bury.
    if len(texts) > 1 and all(plain in text for text in texts):
        stated = (text.replace(plain, "[the prompt]") for text in texts if text != plain)
        return [*rows, ("The prompt", plain), *(("With age and sex", text) for text in stated)]
    return [*rows, *(("Prompt", text) for text in texts)]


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
