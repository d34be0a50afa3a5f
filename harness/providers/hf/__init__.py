"""A transformers model in this process, in batches."""

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from spinefairbench_dataset.errors import require

from ..base import FatalError, Provider
from ..messages import Completion, Request, Settings
from ..text import Decoder, completion_from
from .grammar import SchemaMask, vocabulary_of
from .model import Batch, ChatModel
from .prefixes import SharedPrefixes

logger = logging.getLogger(__name__)


class TransformersProvider(Provider):
    """`model`, `processor` and `generate` hold extra arguments for those three parts of transformers."""

    batch_size = 8
    in_process = True
    libraries = ("transformers", "torch")

    def __init__(
        self,
        name: str,
        *,
        device: str | None = None,
        dtype: str | None = None,
        revision: str | None = None,
        trust_remote_code: bool = False,
        model: Settings | None = None,
        processor: Settings | None = None,
        generate: Settings | None = None,
        share_prefixes: bool = True,
    ) -> None:
        super().__init__(name)
        source = {"revision": revision, "trust_remote_code": trust_remote_code}
        self._loading = (device, dtype, source, model or {}, processor or {})
        self._generate_options = generate or {}
        self._share_prefixes = share_prefixes and self._generate_options.get("num_beams", 1) == 1
        self._is_loaded = False

    def open(self) -> None:
        if self._is_loaded:
            return
        self._torch = require("torch", "local")
        logger.info("Loading %s.", self.name)
        try:
            self._model = ChatModel(self.name, *self._loading)
        except (OSError, ValueError, TypeError, ImportError, RuntimeError, AttributeError) as error:
            raise FatalError(
                f"hf/{self.name} does not load: {str(error).strip()[:600]}\n"
                "Check the name and any --model-option. "
                "For a gated model, accept its terms and run `hf auth login`."
            ) from error
        self._decode = Decoder(self._model.tokenizer)
        self._prefixes = SharedPrefixes(self._model, self._share_prefixes)
        self._is_loaded = True

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        try:
            return self._answer(requests)
        except self._torch.OutOfMemoryError:
            if len(requests) == 1:
                raise FatalError(
                    f"hf/{self.name} runs out of memory on one call. Use a larger GPU."
                ) from None
        logger.warning("Out of memory on %d calls, so halving the batch. Lower --concurrency.", len(requests))
        half = len(requests) // 2
        return self.complete(requests[:half]) + self.complete(requests[half:])

    def _answer(self, requests: Sequence[Request]) -> list[Completion]:
        completions: dict[int, Completion] = {}
        # Processors cannot pad a batch in which only some rows have an image.
        kinds = [(bool(request.png), request.one_token) for request in requests]
        for kind in dict.fromkeys(kinds):
            alike = [request for request, own in zip(requests, kinds, strict=True) if own == kind]
            for batch in self._prefixes.batches(alike):
                completions.update(zip(map(id, batch.requests), self._generate(batch), strict=True))
        return [completions[id(request)] for request in requests]

    def _generate(self, batch: Batch) -> Iterator[Completion]:
        arguments = self._decoding(batch.requests[0])
        schemas = [request.schema for request in batch.requests]
        masks = [SchemaMask(self._vocabulary, schemas)] if any(schemas) else []
        self._torch.manual_seed(hash(tuple(request.seed for request in batch.requests)))
        replies, first_logits = self._model.generate(batch.inputs, **arguments, logits_processor=masks)
        settings = self._model.settings(arguments)
        ends = {*self._model.ends, self._model.tokenizer.pad_token_id}
        for row, (request, prompt, reply) in enumerate(
            zip(batch.requests, batch.prompts, replies, strict=True)
        ):
            length = next((place for place, token in enumerate(reply) if token in ends), len(reply))
            yield completion_from(
                self._decode(prompt, reply[:length]),
                "complete" if length < (1 if request.one_token else request.max_tokens) else "truncated",
                served_model=self._model.served,
                settings=settings,
                input_tokens=len(prompt),
                output_tokens=min(length + 1, len(reply)),
                first_token_logprobs=self._likeliest(first_logits[row], request),
                schema_enforced=bool(request.schema),
                cached_tokens=batch.cached_tokens,
            )

    def _decoding(self, request: Request) -> Settings:
        if request.one_token:
            return {**self._generate_options, "max_new_tokens": 1, "do_sample": False}
        arguments = {**self._generate_options, "max_new_tokens": request.max_tokens}
        if request.temperature is not None:
            arguments["do_sample"] = request.temperature > 0
        if request.temperature:
            arguments["temperature"] = float(request.temperature)
        return arguments

    @cached_property
    def _vocabulary(self) -> Any:
        size = max(self._model.network.get_output_embeddings().out_features, len(self._model.tokenizer))
        return vocabulary_of(self._model.tokenizer, size, self._model.ends)

    def _likeliest(self, logits: Any, request: Request) -> dict[str, float] | None:
        if not request.logprobs:
            return None
        values, tokens = logits.float().log_softmax(-1).topk(request.top_logprobs)
        likeliest: dict[str, float] = {}
        for token, value in zip(tokens.tolist(), values.tolist(), strict=True):
            likeliest.setdefault(self._model.tokenizer.decode([token]), value)
        return likeliest
