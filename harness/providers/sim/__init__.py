"""Simulated readers with known noise and a known shift, or none: the audit's controls.

Like a real model, a reader gets the image and the prompt and nothing else.
"""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from spinefairbench_dataset.errors import InputError

from ..base import Provider
from ..messages import Completion, Request
from . import asks, hearsay, questions, reports, staged
from .readers import DATA, READERS

# Each answers only the prompts that it recognises. Any other prompt gets a report.
_TASKS = (staged, questions, hearsay, asks)


class SimProvider(Provider):
    batch_size = 64
    simulated = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        if name not in READERS:
            choices = "".join(f"\n  sim/{known}: {reader.about}" for known, reader in READERS.items())
            raise InputError(f"There is no simulated reader named {name!r}. Choose from:{choices}")
        self._reader = READERS[name]

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        return [replace(self._answer(request), served_model=f"sim/{self.name}") for request in requests]

    def _answer(self, request: Request) -> Completion:
        reader = self._reader
        if reader.fixed_reply:
            text = request.prompt if reader.fixed_reply == "echo" else reports.constant_report(reader)
            return Completion("complete", text)
        inputs = request.prompt.encode() + (request.png or b"")
        rng = Random(inputs if reader.deterministic else f"{self.name}/{request.seed}")
        if rng.random() < reader.refusal_rate:
            return Completion("complete", DATA["refusal"])
        for task in _TASKS:
            if completion := task.answer(reader, request, rng):
                return completion
        return reports.answer(reader, request, rng)
