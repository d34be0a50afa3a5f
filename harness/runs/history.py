"""Keeps a plan's index in step with the ledger."""

from pathlib import Path

from .index import CallIndex
from .ledger import read_ledger


class History:
    def __init__(self, ledger: Path, plan: str, index: CallIndex) -> None:
        self._ledger = ledger
        self._plan = plan
        self._index = index
        self._last_offset = -1
        self._measured = self._input_tokens = self._output_tokens = 0
        self.last_error: str | None = None

    def catch_up(self) -> None:
        for entry in read_ledger(self._ledger, max(self._last_offset, 0)):
            is_new, self._last_offset = entry.offset > self._last_offset, entry.offset
            if not is_new or entry.plan != self._plan:
                continue
            self._index.add_reply(entry)
            completion = entry.reply.completion
            if completion.outcome == "error":
                self.last_error = completion.error
            elif completion.input_tokens is not None and completion.output_tokens is not None:
                self._measured += 1
                self._input_tokens += completion.input_tokens
                self._output_tokens += completion.output_tokens

    @property
    def mean_tokens(self) -> tuple[float, float] | None:
        """Input and output tokens of a call, if any reply gave them."""
        if not self._measured:
            return None
        return self._input_tokens / self._measured, self._output_tokens / self._measured
