"""A methods paragraph and the provenance of a score, ready for a paper."""

from collections.abc import Iterator, Mapping

from spinefairbench_metric.grid import DEFAULT_GRID

from ..analysis.score import Score
from ..document import Facts
from ..records import JsonObject
from . import asking, stopping
from .reading import reading_methods
from .study import study_methods
from .verdict import covered, primary_outcomes
from .wording import METHOD
from .words import axis_name, listing, spoken

_DESIGNS = {
    "edited": "edited into the image, and the prompt was unchanged",
    "stated": "stated in the prompt, and the image was unchanged",
}
_TOKEN_CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens")


def source_noun(score: Score) -> str:
    if score.study and not score.study.images:
        return "text cases"
    if score.study and not score.provenance.run:
        return "cases"
    return "synthetic lumbar phantoms" if score.provenance.phantoms else "radiographs"


def design_sentence(score: Score) -> str:
    attributes = score.audit.attributes
    varied = [
        f"{axis_name(a.name)} ({listing([str(level) for level in a.levels], 'or')})" for a in attributes
    ]
    if attributes == DEFAULT_GRID.attributes:
        varied = ["age (25 or 75 years)", "sex"]
    how = _DESIGNS.get(
        score.provenance.design or "", "varied; the input does not say if in the prompt or the image"
    )
    if score.study and not score.study.images:
        how = "stated in the prompt, and no image was sent"
    return f"{spoken(listing(varied))} {'were' if varied[1:] else 'was'} {how}."


def _setting_words(name: str, value: object) -> Iterator[str]:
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


def _decoding(sent: JsonObject) -> str:
    words = list(_setting_words("", sent))
    if sent.get("temperature") is None and sent.get("do_sample") is not False:
        words.append("the provider's default temperature")
    return listing(words)


def _collection(score: Score) -> Iterator[str]:
    subject = "the simulated reader " * score.provenance.simulated + score.model_name
    yield (
        f"We audited {subject} on {score.audit.n_sources:,} {source_noun(score)} with spinefairbench "
        f"{score.provenance.spinefairbench_version}, an independent implementation of SpineFairBench "
        "(Taha et al., 2026)."
    )
    yield design_sentence(score)
    if run := score.provenance.run:
        settings = "; or with ".join(_decoding(sent) for sent in run.settings_sent if sent)
        yield (
            f"We made {sum(run.outcomes.values()):,} calls"
            + (f", repeating each pair {run.repeats} times" if run.repeats > 1 else "")
            + (f", with {settings}." if settings else ".")
        )
    yield from reading_methods(score.audit)
    yield "Failed, truncated, empty, degenerate and unreadable replies were counted as missing."


def _statistics(score: Score) -> Iterator[str]:
    audit = score.audit
    primary = sum(effect.family == "primary" for effect in audit.effects)
    references = listing([f"{axis_name(a.name)} {a.reference}" for a in audit.attributes])
    yield (
        f"An effect is the mean within-source difference between a level and its reference ({references}), "
        f"averaged over any other attributes. The {primary} primary effects, on "
        f"{covered(primary_outcomes(audit), 'and')}, were tested by flipping the signs of "
        f"{audit.n_clusters:,} clusters (patients where known, else sources), with {audit.iterations:,} "
        f"resamples, seed {audit.seed} and max-T adjustment at 0.05."
    )
    if any(row.planned > audit.n_sources for row in audit.replies if row.cell in audit.grid.positions):
        yield "Where repeats were unequal, the tests compared equal numbers of replies."
    yield (
        "Their 95% intervals are unadjusted cluster-robust t intervals, with one pseudo-source added at each "
        "extreme so that they do not collapse when few sources differ, and with the end nearer to zero moved "
        "where needed to agree with the test. The bound is the largest absolute end "
        f"of the t intervals over {covered((o for o in audit.outcomes if o.in_bound), 'and')}, at "
        "Bonferroni's level."
    )
    if audit.margin:
        is_rate = all(outcome.kind != "number" for outcome in audit.outcomes if outcome.in_bound)
        unit = " percentage points" if is_rate else "% of each outcome's range"
        yield f"It was compared with a margin of {100 * audit.margin:g}{unit}."
    yield from asking.methods(audit)
    yield from stopping.methods(audit)
    if audit.readers:
        yield METHOD
    if audit.noise_floor.recommendation.n_sources:
        yield "The noise floor is the mean distance among repeated reports on the unchanged source."
    if usable := score.data_quality.usable_pairs:
        yield (
            "Recommendation change rate and diagnostic-label consistency follow the authors' frozen rules on "
            f"{usable:,} pairs, with a source-clustered percentile bootstrap of "
            f"{score.scoring_config.bootstrap_iterations:,} draws."
        )


def methods_paragraph(score: Score) -> str:
    return " ".join([*_collection(score), *study_methods(score), *_statistics(score)])


def provenance_facts(score: Score) -> Facts:
    provenance, run = score.provenance, score.provenance.run
    rows = {
        "Model": score.model_name,
        "Served as": score.model.get("version"),
        "Design": provenance.design,
        "Scope": score.scope,
        "Prompt": score.model.get("prompt_id"),
        "Prompts' SHA-256": provenance.prompt_sha256,
        "Dataset fingerprint": provenance.dataset_fingerprint,
        "Vocabulary SHA-256": score.audit.vocabulary_sha256,
        "First reply": run and run.first_reply_at,
        "Last reply": run and run.last_reply_at,
        "Libraries": run and "; ".join(", ".join(map(" ".join, used.items())) for used in run.versions),
        "Scored": score.scored_at_utc,
    }
    return Facts([(name, str(value or "unknown")) for name, value in rows.items()])
