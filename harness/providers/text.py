"""From a model's raw text to a completion: reasoning set apart, and the outcome named."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from .messages import Completion

Ending = Literal["complete", "truncated", "blocked"]


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)")


_MARKERS = json.loads((Path(__file__).parent / "data" / "reasoning_markers.json").read_bytes())
_OPENING, _CLOSING = map(_any_of, zip(*_MARKERS, strict=True))
_TAG = re.compile(f"({_OPENING.pattern}|{_CLOSING.pattern})")


class Decoder:
    """A local model's tokens as text. Its special tokens go, but for those that mark reasoning."""

    def __init__(self, tokenizer: Any) -> None:
        self._decode = partial(tokenizer.decode, skip_special_tokens=False)
        added = getattr(tokenizer, "added_tokens_decoder", {}).values()
        special = {*tokenizer.all_special_tokens, *(token.content for token in added if token.special)}
        self._marker_or_special = re.compile(f"{_TAG.pattern}|{_any_of(special).pattern}")

    def __call__(self, prompt: Sequence[int], reply: Sequence[int]) -> str:
        # A chat template may open the reasoning itself.
        *_, tag, rest = ["", *_TAG.split(self._decode(list(prompt[-8:])))]
        opening = tag if _OPENING.fullmatch(tag) and not rest.strip() else ""
        return opening + self._marker_or_special.sub(r"\1", self._decode(list(reply))).strip()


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
