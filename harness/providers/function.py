"""A plain Python callable as a model."""

from collections.abc import Callable, Sequence

from .base import FatalError, Provider
from .messages import Completion, Request
from .text import completion_from


class FunctionProvider(Provider):
    """Calls `function(request)`, which returns the report's text or a whole `Completion`."""

    def __init__(self, function: Callable[[Request], str | Completion], name: str | None = None) -> None:
        super().__init__(name or str(getattr(function, "__name__", type(function).__name__)))
        self._function = function

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        return [self._answer(request) for request in requests]

    def _answer(self, request: Request) -> Completion:
        answer = self._function(request)
        if isinstance(answer, Completion):
            return answer
        if not isinstance(answer, str):
            raise FatalError(f"{self.name} returned {type(answer).__name__}. Return a str or a Completion.")
        return completion_from(answer, "complete")
