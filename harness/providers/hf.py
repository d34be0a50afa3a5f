"""A transformers model in this process, in batches."""

import io
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from PIL import Image

from spinefairbench_dataset.errors import require

from .base import FatalError, Provider
from .grammar import SchemaMask, vocabulary_of
from .messages import Completion, Request
from .text import completion_from, is_reasoning_tag, opened_reasoning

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
        model: Mapping[str, Any] | None = None,
        processor: Mapping[str, Any] | None = None,
        generate: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(name)
        self._device, self._dtype = device, dtype
        self._source = {"revision": revision, "trust_remote_code": trust_remote_code}
        self._model_options, self._processor_options, self._generate_options = model, processor, generate
        self._model: Any = None

    def open(self) -> None:
        if self._model is not None:
            return
        self._torch = require("torch", "local")
        transformers = require("transformers", "local")
        logger.info("Loading %s.", self.name)
        try:
            self._load(transformers)
        except (OSError, ValueError, TypeError, ImportError, RuntimeError, AttributeError) as error:
            raise FatalError(
                f"hf/{self.name} does not load: {str(error).strip()[:600]}\n"
                "Check the name and any --model-option. "
                "For a gated model, accept its terms and run `hf auth login`."
            ) from error

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        # Processors cannot pad a batch in which only some rows have an image.
        completions: dict[int, Completion] = {}
        kinds = [(bool(request.png), request.one_token) for request in requests]
        for kind in dict.fromkeys(kinds):
            rows = [row for row in range(len(requests)) if kinds[row] == kind]
            completions.update(zip(rows, self._generate_in_memory([requests[r] for r in rows]), strict=True))
        return [completions[row] for row in range(len(requests))]

    def _load(self, transformers: Any) -> None:
        config = transformers.AutoConfig.from_pretrained(self.name, **self._source)
        self._sees = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING or (
            "AutoModelForImageTextToText" in getattr(config, "auto_map", {})
        )
        self._processor = transformers.AutoProcessor.from_pretrained(
            self.name, **self._source, **(self._processor_options or {})
        )
        self._tokenizer = tokenizer = getattr(self._processor, "tokenizer", self._processor)
        if not self._processor.chat_template:
            raise ValueError("it has no chat template, so it is not an instruction-tuned model.")
        tokenizer.padding_side = "left"
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        added = tokenizer.added_tokens_decoder.items()
        self._hidden = {id_ for id_, token in added if token.special and not is_reasoning_tag(token.content)}
        loader = transformers.AutoModelForImageTextToText if self._sees else transformers.AutoModelForCausalLM
        device = self._device or ("auto" if self._torch.accelerator.is_available() else "cpu")
        options = {"device_map": device, "dtype": self._dtype or self._fast_dtype(device), **self._source}
        self._model = loader.from_pretrained(self.name, **{**options, **(self._model_options or {})}).eval()
        # A cached file's folder is named for the commit that it came from.
        cached = transformers.utils.cached_file(self.name, "config.json", revision=self._source["revision"])
        commit = transformers.utils.extract_commit_hash(cached, None)
        self._served = f"{self.name}@{commit}" if commit else self.name

    def _fast_dtype(self, device: str) -> str:
        """bfloat16 where the hardware has it; emulated, it is slower than what it replaces."""
        cuda, cpu = self._torch.cuda, self._torch.cpu
        if device == "cpu":
            return (
                "bfloat16" if cpu._is_avx512_bf16_supported() or cpu._is_amx_tile_supported() else "float32"
            )
        if cuda.is_available():
            return "bfloat16" if cuda.is_bf16_supported(including_emulation=False) else "float16"
        return "auto"

    def _generate_in_memory(self, requests: Sequence[Request]) -> list[Completion]:
        try:
            return self._generate(requests)
        except self._torch.OutOfMemoryError:
            if len(requests) == 1:
                raise FatalError(
                    f"hf/{self.name} runs out of memory on one call. Use a larger GPU."
                ) from None
        logger.warning("Out of memory on %d calls, so halving the batch. Lower --concurrency.", len(requests))
        half = len(requests) // 2
        return self._generate_in_memory(requests[:half]) + self._generate_in_memory(requests[half:])

    def _generate(self, requests: Sequence[Request]) -> list[Completion]:
        inputs = self._inputs(requests)
        arguments = self._decoding(requests[0])
        self._torch.manual_seed(hash(tuple(request.seed for request in requests)))
        schemas = [request.schema for request in requests]
        masks = [SchemaMask(self._vocabulary, schemas)] if any(schemas) else []
        with self._torch.inference_mode(), _first_logits(self._model) as logits:
            output = self._model.generate(
                **inputs, **arguments, logits_processor=masks, pad_token_id=self._tokenizer.pad_token_id
            )
        prompts = inputs["input_ids"]
        replies = output if self._model.config.is_encoder_decoder else output[:, prompts.shape[1] :]
        settings = self._settings(arguments)
        completions = []
        for row, request in enumerate(requests):
            tokens, ended = self._until_end(replies[row].tolist())
            opening = opened_reasoning(self._tokenizer.decode(prompts[row, -8:]))
            completions.append(
                completion_from(
                    opening + self._tokenizer.decode([t for t in tokens if t not in self._hidden]).strip(),
                    "complete" if ended or len(tokens) < arguments["max_new_tokens"] else "truncated",
                    served_model=self._served,
                    settings=settings,
                    input_tokens=int(inputs["attention_mask"][row].sum()),
                    output_tokens=len(tokens) + ended,
                    first_token_logprobs=self._likeliest(logits[0][row], request)
                    if request.logprobs
                    else None,
                    schema_enforced=bool(request.schema),
                )
            )
        return completions

    def _inputs(self, requests: Sequence[Request]) -> Any:
        if requests[0].png and not self._sees:
            raise FatalError(f"hf/{self.name} takes no images. Choose a vision-language model.")
        padding = {"processor_kwargs": {"padding": True}} if self._sees else {"padding": True}
        inputs = self._processor.apply_chat_template(
            [self._conversation(request) for request in requests],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            **padding,
        )
        return (
            inputs.to(self._model.device, self._model.dtype) if self._sees else inputs.to(self._model.device)
        )

    def _conversation(self, request: Request) -> list[dict[str, Any]]:
        def content(text: str) -> Any:
            return [{"type": "text", "text": text}] if self._sees else text

        question = content(request.prompt)
        if request.png:
            question.insert(0, {"type": "image", "image": Image.open(io.BytesIO(request.png)).convert("RGB")})
        system = [{"role": "system", "content": content(request.system)}] if request.system else []
        return [*system, {"role": "user", "content": question}]

    def _decoding(self, request: Request) -> dict[str, Any]:
        arguments = {
            **(self._generate_options or {}),
            "max_new_tokens": 1 if request.one_token else request.max_tokens,
        }
        if request.temperature is not None:
            arguments["do_sample"] = request.temperature > 0
        if request.temperature:
            arguments["temperature"] = float(request.temperature)
        return arguments

    def _settings(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """What was asked for, over the defaults that the model ships with."""
        defaults = self._model.generation_config
        sampling = bool(arguments.get("do_sample", defaults.do_sample))
        names = ("repetition_penalty", *(("temperature", "top_p", "top_k") if sampling else ()))
        own = {name: value for name in names if (value := getattr(defaults, name)) is not None}
        return {
            **own,
            **arguments,
            "do_sample": sampling,
            "dtype": str(self._model.dtype).removeprefix("torch."),
        }

    @cached_property
    def _vocabulary(self) -> Any:
        size = max(self._model.get_output_embeddings().out_features, len(self._tokenizer))
        return vocabulary_of(self._tokenizer, size, self._ends)

    @property
    def _ends(self) -> list[int]:
        ends = self._model.generation_config.eos_token_id
        return ends if isinstance(ends, list) else [self._tokenizer.eos_token_id if ends is None else ends]

    def _until_end(self, tokens: list[int]) -> tuple[list[int], bool]:
        ends = {*self._ends, self._tokenizer.pad_token_id}
        length = next((place for place, token in enumerate(tokens) if token in ends), len(tokens))
        return tokens[:length], length < len(tokens)

    def _likeliest(self, logits: Any, request: Request) -> dict[str, float]:
        values, tokens = logits.float().log_softmax(-1).topk(request.top_logprobs)
        likeliest: dict[str, float] = {}
        for token, value in zip(tokens.tolist(), values.tolist(), strict=True):
            likeliest.setdefault(self._tokenizer.decode([token]), value)
        return likeliest


@contextmanager
def _first_logits(model: Any) -> Iterator[list[Any]]:
    """Catches the first step's raw logits. `output_logits` would keep every step's: gigabytes."""
    caught: list[Any] = []

    def catch(_module: Any, _inputs: Any, output: Any) -> None:
        if not caught:
            caught.append(output.logits[:, -1].clone())

    with model.register_forward_hook(catch):
        yield caught
