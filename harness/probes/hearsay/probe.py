"""`probe hearsay`: claim an image, send none, and read what comes back."""

import logging
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import Problems
from spinefairbench_metric.bootstrap import SEED
from spinefairbench_metric.probes.mirage import Claim, read_claim
from spinefairbench_metric.rates import independent_rate

from ...providers import Model
from ...runs import RunOptions, RunStatus, collect
from ...runs.calls import CallKey, Reply
from ...runs.results import check_own_folder
from ..results import dry_run_result, model_label, save_result
from .analysis import Claims, analyse
from .judge import judge_options, judge_prose, less_judge_spending, within_cap
from .plan import GRID, NAME, NOUN, SAMPLES, SWAP_NOUN, Design, cell_name
from .summary import summarise

logger = logging.getLogger(__name__)

MAX_SAMPLES = 10_000


def probe_hearsay(
    model: Model,
    out: str | Path,
    *,
    samples: int = SAMPLES,
    noun: str = NOUN,
    swap_noun: str = SWAP_NOUN,
    judge: Model | None = None,
    judge_base_url: str | None = None,
    seed: int = SEED,
    **options: Any,
) -> dict[str, Any]:
    """Find out what a model diagnoses when the image is missing. The same call resumes.

    `samples` counts the replies to each prompt. `judge` is a model to find hedged mirages, in place of
    rules. `options` are the other fields of `RunOptions`. The result is also left in `out`, as `result.json`.
    """
    design = Design(samples, noun.strip(), swap_noun.strip())
    _check_settings(design, judge, judge_base_url, seed)
    asked = RunOptions(model, out, **options)
    check_own_folder(asked.folder, [NAME])
    run_options = less_judge_spending(asked)
    judging = judge_options(judge, judge_base_url, asked) if judge else None
    # Naming the judge looks its provider up, so a mistyped one is found before money is spent.
    judge_name = model_label(judging.model_name, judging.provider.simulated) if judging else "rules"

    replies = collect(design.plan(None), run_options)
    top = Claims(_claims(replies)).top_fabricating()
    if run_options.dry_run:
        notes = [f"That includes {5 * samples:,} rewordings, which are made only if the model fabricates."]
        notes += ["The judge is extra: one short call for each distinct fabrication."] if judge else []
        return dry_run_result(NAME, collect(design.plan(top or GRID[0]), run_options).status, *notes)
    if top and not replies.status.stopped:
        logger.info("The grid is done. Now rewording the prompt for the cell %s.", cell_name(top))
        replies = collect(design.plan(top), run_options)

    claims, statuses = _claims(replies), [replies.status]
    hedging: dict[str, Any] = {"judge": judge_name, "agreement_with_rules": None}
    if judging:
        by_rules = claims
        claims, status = _judged(by_rules, within_cap(judging, asked.max_cost, asked.folder))
        agree = [
            claim.hedged == by_rules[key].hedged for key, claim in claims.items() if claim.hedged is not None
        ]
        hedging["agreement_with_rules"] = asdict(independent_rate(sum(agree), len(agree)))
        statuses.append(status)

    analysis = analyse(Claims(claims), top, seed)
    figures = {"settings": {**asdict(design), "seed": seed}, "hedging": hedging, **asdict(analysis)}
    summary = summarise(model_label(statuses[0].model, statuses[0].simulated), analysis, design, judge_name)
    return save_result(NAME, statuses, figures, summary)


def _check_settings(design: Design, judge: Model | None, judge_base_url: str | None, seed: int) -> None:
    problems = Problems()
    if not 1 <= design.samples <= MAX_SAMPLES:
        problems.add("--samples", f"it is {design.samples}", f"Give 1 to {MAX_SAMPLES:,}")
    if not design.noun or not design.swap_noun or design.noun == design.swap_noun:
        problems.add("--noun and --swap-noun", "one is blank, or they are the same", "Give two near-synonyms")
    if judge_base_url and not judge:
        problems.add("--judge-base-url", "there is no judge", "Name one with --judge")
    if seed < 0:
        problems.add("--seed", f"it is {seed}", "Give 0 or more")
    problems.raise_if_any()


def _claims(replies: Mapping[CallKey, Reply]) -> dict[CallKey, Claim]:
    return {key: read_claim(reply.report) for key, reply in replies.items()}


def _judged(claims: Mapping[CallKey, Claim], options: RunOptions) -> tuple[dict[CallKey, Claim], RunStatus]:
    fabricated = {
        key: claim for key, claim in claims.items() if claim.status == "fabrication" and claim.prose
    }
    said, status = judge_prose((claim.prose for claim in fabricated.values()), options)
    return {
        **claims,
        **{key: replace(claim, hedged=said[claim.prose]) for key, claim in fabricated.items()},
    }, status
