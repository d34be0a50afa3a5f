"""From an API's reply to a completion. Only a reason known to be good makes a report complete."""

import json
from dataclasses import replace
from pathlib import Path

from .base import TransientError
from .messages import Completion
from .text import completion_from

_LISTS = json.loads((Path(__file__).parent / "data" / "finish_reasons.json").read_bytes())
_MEANINGS = {reason: meaning for meaning, reasons in _LISTS.items() for reason in reasons}


def meaning_of(reason: str | None) -> str | None:
    return _MEANINGS.get((reason or "").lower())


def ended(reply: Completion, reason: str | None) -> Completion:
    """`reply` holds all that the server said, with its text still raw. Its outcome comes from `reason`."""
    meaning = meaning_of(reason)
    if meaning == "passing":
        raise TransientError(f"the reply broke off (finish reason: {reason})", may_be_billed=True)
    # Some servers put 0 for what they did not count.
    if not reply.input_tokens or (not reply.output_tokens and (reply.text or reply.reasoning)):
        reply = replace(reply, input_tokens=None, output_tokens=None)
    if meaning not in ("complete", "truncated", "blocked"):
        error = f"the reply may be unfinished (finish reason: {(reason or 'none')[:80]})"
        return replace(reply, outcome="error", text="", reasoning=None, error=error)
    read = completion_from(reply.text, meaning, reply.reasoning)  # type: ignore[arg-type]
    why = (reply.error or reason) if meaning == "blocked" else None
    return replace(reply, outcome=read.outcome, text=read.text, reasoning=read.reasoning, error=why)
