"""Calls that begin alike share the work on their beginning: above all, on their image."""

import inspect
import logging
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from spinefairbench_dataset.errors import require

from ..messages import Request, Settings
from .model import Batch, ChatModel, tokens_in

logger = logging.getLogger(__name__)

# A pass of its own pays only if it spares so many tokens.
_WORTH_A_PASS = 8
# In total variation, between the first token's probabilities with sharing and without.
_EXACT, _ROUNDED = 1e-3, 0.03


def common_length(*rows: Sequence[int]) -> int:
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, zip(*rows, strict=False)))


def _first(count: int, value: Any, per_token: object) -> Any:
    return value[:, :count] if getattr(value, "shape", None) == per_token else value


@dataclass(frozen=True)
class _Head:
    """A prompt as far as the end of its image, already run."""

    png: bytes | None
    # With the image as a placeholder, and as the model sees it.
    bare: list[int]
    tokens: list[int]
    cache: Any


class SharedPrefixes:
    """Makes batches whose cache already holds what their rows have in common.

    Architectures keep state in many ways, so the first such batch is checked against a plain pass.
    """

    def __init__(self, model: ChatModel, enabled: bool) -> None:
        self._torch = require("torch", "local")
        self._model = model
        self._enabled = enabled and not model.network.config.is_encoder_decoder
        # Whether with an image or not.
        self._checked: set[bool] = set()
        # Kept for the next batch, but only until another prompt is run: Qwen's positions depend on its last.
        self._head: _Head | None = None
        takes = inspect.signature(model.network.forward).parameters
        self._cache_name = "cache" if "cache" in takes else "past_key_values"

    def batches(self, requests: Sequence[Request]) -> Iterator[Batch]:
        """All the requests have an image, or none has. Run each batch before taking the next."""
        groups = self._groups(requests) if self._enabled else []
        # On a GPU, long replies gain more from a full batch than from a shared image.
        is_whole = len(groups) == 1 or requests[0].one_token or self._model.network.device.type == "cpu"
        shared: set[int] = set()
        for group in groups if is_whole else ():
            if self._pays(group) and self._is_sound(group):
                shared.update(map(id, group))
                for alike in self._paddable(group):
                    yield self._shared(alike)
        if rest := [request for request in requests if id(request) not in shared]:
            self._head = None
            yield self._model.batch(rest)

    def _groups(self, requests: Sequence[Request]) -> list[list[Request]]:
        groups: list[list[Request]] = []
        for request in requests:
            if group := next((group for group in groups if self._begin_alike(group[0], request)), None):
                group.append(request)
            else:
                groups.append([request])
        return groups

    def _begin_alike(self, one: Request, other: Request) -> bool:
        if one.png or one.system != other.system:
            return (one.png, one.system) == (other.png, other.system)
        rows = self._model.bare_tokens(one), self._model.bare_tokens(other)
        return 2 * common_length(*rows) >= max(map(len, rows))

    def _pays(self, group: Sequence[Request]) -> bool:
        return len(group) > 1 or bool(group[0].png and self._head and self._head.png == group[0].png)

    def _is_sound(self, group: Sequence[Request]) -> bool:
        if self._enabled and (kind := bool(group[0].png)) not in self._checked:
            if fault := self._fault(group):
                logger.info(
                    "Each call to %s is run whole: with a shared prefix, %s.", self._model.name, fault
                )
                self._enabled = False
            self._checked.add(kind)
        return self._enabled

    def _fault(self, group: Sequence[Request]) -> str | None:
        shortest = min(group, key=lambda request: len(request.prompt))
        self._head = None
        plain = self._model.batch([shortest])
        expected = self._run(plain.inputs)[0].float().softmax(-1)
        try:
            shared = self._shared(next(self._paddable([shortest, group[-1]])))
            found = self._run(shared.inputs)[0].float().softmax(-1)
        except self._torch.OutOfMemoryError:
            raise
        except (ValueError, TypeError, RuntimeError, LookupError, AttributeError) as error:
            return f"it fails ({error})"
        if shared.prompts[0] != plain.prompts[0]:
            return "its tokens differ"
        tolerance = _EXACT if self._model.dtype == "float32" else _ROUNDED
        return "its probabilities differ" if (found - expected).abs().sum() / 2 > tolerance else None

    def _paddable(self, group: Sequence[Request]) -> Iterator[list[Request]]:
        """Padding goes after the prefix, where a sliding window or a recurrent layer would count it."""
        layers = self._empty_cache().layers
        is_plain = all(type(layer).__name__ == "DynamicLayer" for layer in layers)
        lengths = [0 if is_plain else len(self._model.bare_tokens(request)) for request in group]
        for length in dict.fromkeys(lengths):
            yield [request for request, own in zip(group, lengths, strict=True) if own == length]

    def _shared(self, group: Sequence[Request]) -> Batch:
        bare = [self._model.bare_tokens(request) for request in group]
        head = self._head_of(group[0], bare[0])
        if any(row[: len(head.bare)] != head.bare for row in bare):
            self._head = None
            return self._model.batch(group)
        tails = [row[len(head.bare) :] for row in bare]
        prefix, cache = head.tokens, deepcopy(head.cache)
        # Each row must keep a token of its own to be run.
        common = common_length(*(tail[:-1] for tail in tails))
        if common * (len(group) - 1) >= _WORTH_A_PASS or not prefix:
            prefix, tails = prefix + tails[0][:common], [tail[common:] for tail in tails]
            self._run(self._inputs([], [prefix], cache))
        cache.reorder_cache(self._torch.zeros(len(group), dtype=self._torch.long))
        return Batch(group, self._inputs(prefix, tails, cache), len(prefix))

    def _head_of(self, request: Request, bare: list[int]) -> _Head:
        head = self._head
        if head and request.png and head.png == request.png and bare[: len(head.bare)] == head.bare:
            return head
        self._head = None
        inputs, cache = self._model.batch([request]).inputs, self._empty_cache()
        ids = tokens_in(inputs)
        tokens = ids[0].tolist()
        end = len(tokens) - common_length(tokens[::-1], bare[::-1])
        if request.png:
            # The placeholder may be the very token that stands for a patch.
            patch = getattr(self._model.network.config, "image_token_id", None)
            end = max([end, *(place + 1 for place, token in enumerate(tokens) if token == patch)])
        if end:
            cut = {name: _first(end, value, ids.shape) for name, value in inputs.items()}
            self._run({**cut, **self._with(cache)})
        self._head = _Head(request.png, bare[: len(bare) - len(tokens) + end], tokens[:end], cache)
        return self._head

    def _inputs(self, prefix: list[int], tails: Sequence[list[int]], cache: Any) -> Settings:
        gaps = [max(map(len, tails)) - len(tail) for tail in tails]
        pad = self._model.tokenizer.pad_token_id
        rows = {
            "input_ids": [prefix + [pad] * gap + tail for gap, tail in zip(gaps, tails, strict=True)],
            "attention_mask": [
                [1] * len(prefix) + [0] * gap + [1] * len(tail) for gap, tail in zip(gaps, tails, strict=True)
            ],
        }
        device = self._model.network.device
        return {**{k: self._torch.tensor(v, device=device) for k, v in rows.items()}, **self._with(cache)}

    def _with(self, cache: Any) -> Settings:
        return {self._cache_name: cache, "cache_implementation": None, "use_cache": True}

    def _empty_cache(self) -> Any:
        return require("transformers", "local").DynamicCache(config=self._model.network.config)

    def _run(self, inputs: Settings) -> Any:
        """One pass, which leaves the inputs in their cache. Gives the next token's logits."""
        return self._model.generate(inputs, max_new_tokens=1, do_sample=False)[1]
