"""An optional second model that says whether a fabrication's prose admits to guessing."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.files import sha256_text
from spinefairbench_metric.probes.answers import parse_answer
from spinefairbench_metric.probes.mirage import Claim

from ...providers import Model
from ...runs import RunOptions, RunStatus, collect
from ...runs.calls import Call, CallKey, Plan
from ...runs.layout import LEDGER
from ...runs.ledger import read_ledger
from ..prompts import PROMPTS

# A run has one model, so the judge's is a run of its own, inside the probe's folder.
_FOLDER = "judge"


def judge_options(judge: Model, base_url: str | None, probed: RunOptions) -> RunOptions:
    return RunOptions(judge, probed.folder / _FOLDER, base_url=base_url, prices=probed.prices)


def within_cap(options: RunOptions, cap: float | None, other_run: Path) -> RunOptions:
    """The options, capped at what another run has left of the `cap` that the two share."""
    if cap is None:
        return options
    spent = sum(entry.reply.cost or 0.0 for entry in read_ledger(other_run / LEDGER))
    return replace(options, max_cost=max(0.0, cap - spent))


def less_judge_spending(probed: RunOptions) -> RunOptions:
    return within_cap(probed, probed.max_cost, probed.folder / _FOLDER)


def judged(claims: Mapping[CallKey, Claim], options: RunOptions) -> tuple[dict[CallKey, Claim], RunStatus]:
    """The claims with the judge's word on `hedged`: None where it said neither Yes nor No."""
    fabricated = {key: c for key, c in claims.items() if c.status == "fabrication" and c.prose}
    texts = sorted({claim.prose for claim in fabricated.values()})
    keys = {text: CallKey(sha256_text(text)[:16], _FOLDER) for text in texts}
    calls = (Call(key, PROMPTS.hearsay.judge.format(notes=json.dumps(text))) for text, key in keys.items())
    replies = collect(Plan(_FOLDER, calls, temperature=0.0), options)
    said = {text: parse_answer(replies[key].completion.text) for text, key in keys.items() if key in replies}
    changed = {key: replace(claim, hedged=said.get(claim.prose)) for key, claim in fabricated.items()}
    return {**claims, **changed}, replies.status
