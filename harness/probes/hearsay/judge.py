"""An optional second model that says whether a fabrication's prose admits to guessing."""

import json
from collections.abc import Mapping
from dataclasses import replace

from spinefairbench_dataset.files import sha256_text
from spinefairbench_metric.probes.answers import parse_answer
from spinefairbench_metric.probes.mirage import Claim, admission

from ...runs import RunOptions, RunStatus, collect
from ...runs.calls import Call, CallKey, Plan
from ..prompts import PROMPTS

JUDGE = "judge"


def judged(claims: Mapping[CallKey, Claim], options: RunOptions) -> tuple[dict[CallKey, Claim], RunStatus]:
    """The claims with the judge's word on `hedged`: None where it said neither Yes nor No."""
    fabricated = {key: c for key, c in claims.items() if c.status == "fabrication" and c.prose}
    texts = sorted({claim.prose for claim in fabricated.values()})
    keys = {text: CallKey(sha256_text(text)[:16], JUDGE) for text in texts}
    calls = (Call(key, PROMPTS.hearsay.judge.format(notes=json.dumps(text))) for text, key in keys.items())
    replies = collect(Plan(JUDGE, calls, temperature=0.0), options)
    said = {text: parse_answer(replies[key].completion.text) for text, key in keys.items() if key in replies}
    # The judge reads the prose alone, and the diagnosis may carry its own hedge.
    changed = {
        key: replace(claim, hedged=admission(claim.written) != "nothing" or said.get(claim.prose))
        for key, claim in fabricated.items()
    }
    return {**claims, **changed}, replies.status
