"""An optional second model that says whether a fabrication's prose admits to guessing."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.files import sha256_text
from spinefairbench_metric.probes.answers import parse_answer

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


def judge_prose(texts: Iterable[str], options: RunOptions) -> tuple[dict[str, bool | None], RunStatus]:
    """Whether each text admits to guessing; None where the judge said neither Yes nor No."""
    keys = {text: CallKey(sha256_text(text)[:16], _FOLDER) for text in sorted(set(texts))}
    template = PROMPTS["hearsay"]["judge"]
    calls = (Call(key, template.format(notes=json.dumps(text))) for text, key in keys.items())
    replies = collect(Plan(_FOLDER, calls, temperature=0.0), options)
    said = {
        text: parse_answer(replies[key].completion.text) if key in replies else None
        for text, key in keys.items()
    }
    return said, replies.status
