"""What a provider is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from ..calls import Completion, Request


class Provider(ABC):
    """Turns requests into completions. The runner does the rest: order, retries, storage and money."""

    # How many requests `complete` takes at once.
    batch_size = 1
    simulated = False

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        """One completion for each request, in order."""
