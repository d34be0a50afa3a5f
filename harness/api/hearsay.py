"""`probe hearsay`: claim an image, send none, and read what comes back."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from spinefairbench_dataset.errors import Problems
from spinefairbench_metric.bootstrap import SEED
from spinefairbench_metric.probes.mirage import Claim, read_claim
from spinefairbench_metric.rates import independent_rate

from ..probes.hearsay.analysis import Claims, HearsayResult, Hedging, analyse
from ..probes.hearsay.judge import JUDGE, judged
from ..probes.hearsay.plan import (
    GRID,
    NAME,
    NOUN,
    SAMPLES,
    SWAP_NOUN,
    Design,
    began_without_schema,
    cell_name,
)
from ..probes.results import DryRun
from ..probes.side_runs import label_of, side_options, within_cap
from ..providers import Model
from ..runs import RunOptions, collect
from ..runs.calls import CallKey, Reply
from ..runs.results import check_own_folder
from ..views.hearsay import hearsay_document
from .keywords import RunKeywords, spelled_out
from .result import Result
from .summaries import dry_run, saved

logger = logging.getLogger(__name__)

MAX_SAMPLES = 10_000


@spelled_out(RunOptions)
def probe_hearsay(
    model: Model,
    out: str | Path,
    *,
    samples: int = SAMPLES,
    noun: str = NOUN,
    swap_noun: str = SWAP_NOUN,
    judge: Model | None = None,
    judge_base_url: str | None = None,
    enforce_schema: bool = True,
    seed: int = SEED,
    **options: Unpack[RunKeywords],
) -> Result[HearsayResult] | Result[DryRun]:
    """Find out what a model diagnoses when the image is missing. The same call resumes.

    `samples` counts the replies to each prompt. `judge` is a model to find hedged mirages, in place of
    rules. Without `enforce_schema`, only the prompt asks for JSON. The result is also left in `out`, as
    `result.json`.
    """
    enforce_schema = enforce_schema and not began_without_schema(Path(out))
    design = Design(samples, noun.strip(), swap_noun.strip(), seed, enforce_schema)
    _check_settings(design, judge, judge_base_url)
    asked = RunOptions(model, out, **options)
    check_own_folder(asked.folder, [NAME])
    run_options = within_cap(asked, asked.max_cost, asked.folder / JUDGE)
    judging = side_options(judge, judge_base_url, asked, JUDGE) if judge else None
    judge_name = label_of(judging) if judging else "rules"

    replies = collect(design.plan(None), run_options)
    top = Claims(_claims(replies)).top_fabricating()
    if run_options.dry_run:
        notes = [f"That includes {5 * samples:,} rewordings, which are made only if the model fabricates."]
        notes += ["The judge is extra: one short call for each distinct fabrication."] if judge else []
        status = collect(design.plan(top or GRID[0]), run_options).status
        return dry_run(NAME, HearsayResult.schema_version, status, *notes)
    if top and not replies.status.stopped:
        logger.info("The grid is done. Now rewording the prompt for the cell %s.", cell_name(top))
        replies = collect(design.plan(top), run_options)

    claims, statuses, hedging = _claims(replies), [replies.status], Hedging()
    if judging:
        by_rules = claims
        claims, status = judged(by_rules, within_cap(judging, asked.max_cost, asked.folder))
        agree = [c.hedged == by_rules[key].hedged for key, c in claims.items() if c.hedged is not None]
        hedging = Hedging(judge_name, independent_rate(sum(agree), len(agree)))
        statuses.append(status)
    enforced = sum(bool(reply.completion.schema_enforced) for reply in replies.values())
    record = replace(analyse(Claims(claims), top, design, hedging, statuses), n_schema_enforced=enforced)
    return saved(record, hearsay_document, statuses)


def _check_settings(design: Design, judge: Model | None, judge_base_url: str | None) -> None:
    problems = Problems()
    if not 1 <= design.samples <= MAX_SAMPLES:
        problems.add("--samples", f"it is {design.samples}", f"Give 1 to {MAX_SAMPLES:,}")
    if not design.noun or not design.swap_noun or design.noun == design.swap_noun:
        problems.add("--noun and --swap-noun", "one is blank, or they are the same", "Give two near-synonyms")
    if judge_base_url and not judge:
        problems.add("--judge-base-url", "there is no judge", "Name one with --judge")
    if design.seed < 0:
        problems.add("--seed", f"it is {design.seed}", "Give 0 or more")
    problems.raise_if_any()


def _claims(replies: Mapping[CallKey, Reply]) -> dict[CallKey, Claim]:
    return {key: read_claim(reply.report) for key, reply in replies.items()}
