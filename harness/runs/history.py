"""What the ledger holds. Each record is decoded once, however much depends on it."""

from collections.abc import Callable
from pathlib import Path

from .calls import Reply
from .index import CallIndex
from .ledger import read_ledger


class History:
    """Keeps a plan's index in step with the ledger. `earlier` is told of each reply that is there already."""

    def __init__(
        self, ledger: Path, plan: str, index: CallIndex, earlier: Callable[[Reply], None] | None = None
    ) -> None:
        self._ledger = ledger
        self._plan = plan
        self._index = index
        self._end = 0
        self._measured = self._input_tokens = self._output_tokens = 0
        self.last_error: str | None = None
        self.answered_plans: set[str] = set()
        self.catch_up(earlier)

    def catch_up(self, each: Callable[[Reply], None] | None = None) -> None:
        for entry in read_ledger(self._ledger, self._end):
            self._end, completion = entry.end, entry.reply.completion
            if each:
                each(entry.reply)
            if completion.outcome != "error":
                self.answered_plans.add(entry.plan)
            if entry.plan != self._plan:
                continue
            self._index.add_reply(entry)
            if completion.outcome == "error":
                self.last_error = completion.error
            elif completion.input_tokens and completion.output_tokens is not None:
                self._measured += 1
                self._input_tokens += completion.input_tokens
                self._output_tokens += completion.output_tokens

    @property
    def mean_tokens(self) -> tuple[float, float] | None:
        """Input and output tokens of a call, if any reply gave them."""
        if not self._measured:
            return None
        return self._input_tokens / self._measured, self._output_tokens / self._measured
