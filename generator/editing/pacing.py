"""Keep the device at full speed: the largest batch that fits, and compiling where it repays its time."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from time import perf_counter
from typing import Literal, TypeVar

import torch

from spinefairbench_dataset.errors import InputError

from .recipe import GenerationOptions
from .requests import Draft, Editor, Request

logger = logging.getLogger(__name__)
Tag = TypeVar("Tag")

# Measured on an H100, with Stable Diffusion 1.5's architecture at 512 pixels.
GPU_BATCH = 4
COMPILING_SECONDS = 160
COMPILING_SAVES = 0.44


class Pacer:
    """Feeds an editor `sources` requests in all, and chooses what the options leave open."""

    def __init__(self, editor: Editor, options: GenerationOptions, sources: int, gpu: bool) -> None:
        self.editor = editor
        self.batch_size = options.batch_size or (GPU_BATCH if gpu else 1)
        self._options, self._left, self._batches = options, sources, 0
        self._may_compile = gpu and options.compile is None
        # One of `torch.compiler`'s stances, once the editor is compiled.
        self._stance: Literal["default", "eager_on_recompile", "force_eager"] | None = None
        if options.compile:
            self._compile()

    def drafts(self, tagged: Iterator[tuple[Tag, Request]]) -> Iterator[tuple[Tag, list[Draft]]]:
        """Each request's drafts, in order, with the tag that it came with."""
        while batch := list(islice(tagged, self.batch_size)):
            tags, requests = zip(*batch, strict=True)
            started = perf_counter()
            drafts = self._fitting(requests)
            seconds = perf_counter() - started
            yield from zip(tags, drafts, strict=True)
            self._after_batch(len(batch), seconds)

    def _after_batch(self, sources: int, seconds: float) -> None:
        self._left -= sources
        self._batches += 1
        if self._stance == "default":
            # A batch of another shape, such as the last, is not worth compiling for.
            self._stance = "eager_on_recompile"
        # The first batches warm the device up and find the batch size, so their time says little.
        if self._may_compile and self._batches == 3:
            saved = COMPILING_SAVES * self._left * seconds / sources
            if saved > COMPILING_SECONDS:
                logger.info("Compiling takes a few minutes, and should then save %.0f minutes.", saved / 60)
                self._compile()

    def _compile(self) -> None:
        self.editor.compile()
        self._stance = "default"

    def _fitting(self, requests: Sequence[Request]) -> list[list[Draft]]:
        """In as many parts as the memory asks for."""
        drafts: list[list[Draft]] = []
        while part := requests[len(drafts) : len(drafts) + self.batch_size]:
            try:
                drafts += self._draft(part)
            except torch.OutOfMemoryError:
                if len(part) == 1 or self._options.batch_size:
                    raise InputError(
                        f"A batch of {len(part)} source(s) does not fit the GPU's memory. Free some, or "
                        "leave out --batch-size. The same command resumes."
                    ) from None
                self.batch_size = len(part) // 2
                logger.info("The GPU's memory is short: editing %d source(s) at a time.", self.batch_size)
        return drafts

    def _draft(self, requests: Sequence[Request]) -> list[list[Draft]]:
        if self._stance is None:
            return self.editor.draft(requests)
        try:
            with torch.compiler.set_stance(self._stance):
                return self.editor.draft(requests)
        except torch._dynamo.exc.TorchDynamoException as error:
            logger.warning("Compiling failed, so editing goes on without it: %s", str(error).splitlines()[0])
            self._stance = "force_eager"
        with torch.compiler.set_stance(self._stance):
            return self.editor.draft(requests)
