"""Holds a transformers model to a JSON schema, by llguidance."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spinefairbench_dataset.errors import require

from ..base import FatalError
from ..messages import Settings

# Given free whitespace, a small model pads its reply until the token cap.
_ONE_LINE = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def vocabulary_of(tokenizer: Any, size: int, ends: Sequence[int]) -> Any:
    return require("llguidance.hf", "local").from_tokenizer(tokenizer, size, list(ends))


class SchemaMask:
    """A logits processor: in each row that has a schema, it forbids the tokens that would break it."""

    def __init__(self, vocabulary: Any, schemas: Sequence[Settings | None]) -> None:
        self._matchers = {
            row: _matcher(vocabulary, schema) for row, schema in enumerate(schemas) if schema is not None
        }
        self._begun = False

    def __call__(self, tokens: Any, scores: Any) -> Any:
        for row, matcher in self._matchers.items():
            if self._begun and not matcher.is_stopped():
                matcher.consume_token(int(tokens[row, -1]))
            bits = np.unpackbits(np.frombuffer(matcher.compute_bitmask(), np.uint8), bitorder="little")
            scores[row].masked_fill_(scores.new_tensor(bits[: scores.shape[1]]) == 0, -np.inf)
        self._begun = True
        return scores


def _matcher(vocabulary: Any, schema: Settings) -> Any:
    matchers = require("llguidance", "local").LLMatcher
    grammar = matchers.grammar_from_json_schema(dict(schema), defaults=_ONE_LINE)
    matcher = matchers(vocabulary, grammar, log_level=0)
    if matcher.is_error():
        raise FatalError(f"The reply's JSON schema cannot be enforced: {matcher.get_error()}. Correct it.")
    return matcher
