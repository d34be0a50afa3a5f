"""From a model's raw text to a completion: reasoning set apart, and the outcome named."""

import re
from typing import Any, Literal

from .messages import Completion

Ending = Literal["complete", "truncated", "blocked"]

_OPENING = re.compile(r"<(?:think|thinking|reasoning)>|\[THINK\]|<unused94>(?:thought)?")
_CLOSING = re.compile(r"</(?:think|thinking|reasoning)>|\[/THINK\]|<unused95>")
_TAG = re.compile(f"({_OPENING.pattern}|{_CLOSING.pattern})")


def is_reasoning_tag(token: str) -> bool:
    return bool(_TAG.fullmatch(token))


def opened_reasoning(prompt_end: str) -> str:
    """The opening tag with which a chat template starts the reply, if it does; else nothing."""
    *_, tag, rest = ["", *_TAG.split(prompt_end)]
    return tag if _OPENING.fullmatch(tag) and not rest.strip() else ""


def split_reasoning(raw: str) -> tuple[str, str | None]:
    """The answer and the reasoning. A chat template may supply the opening tag; a cap may cut the closing."""
    pieces = _TAG.split(raw)
    if len(pieces) == 1:
        return raw, None
    answer: list[str] = []
    reasoning: list[str] = []
    thinking = bool(_CLOSING.fullmatch(pieces[1]))
    for position, piece in enumerate(pieces):
        if position % 2:
            thinking = bool(_OPENING.fullmatch(piece))
        else:
            (reasoning if thinking else answer).append(piece)
    return "".join(answer).strip(), "".join(reasoning).strip() or None


def completion_from(
    raw: str | None, ending: Ending, reasoning: str | None = None, **fields: Any
) -> Completion:
    """A blank reply is `empty`, unless the token cap or a filter is why."""
    text, inline = split_reasoning(raw or "")
    thoughts = "\n\n".join(part for part in (reasoning, inline) if part) or None
    if ending == "complete" and not text.strip():
        return Completion("empty", text, thoughts, **fields)
    return Completion(ending, text, thoughts, **fields)
