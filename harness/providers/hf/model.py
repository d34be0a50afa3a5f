"""A chat model of transformers, with or without sight: loading it, and running it."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from PIL import Image

from spinefairbench_dataset.errors import require

from ..base import FatalError
from ..messages import Request, Settings

_PENALTIES = ("repetition_penalty", "no_repeat_ngram_size", "num_beams")
_SAMPLING = ("temperature", "top_p", "top_k", "min_p", "typical_p", "epsilon_cutoff", "eta_cutoff")
# Where a model sets none, transformers samples with these.
_LIBRARY_DEFAULTS = {"temperature": 1.0, "top_p": 1.0, "top_k": 50}


@dataclass(frozen=True)
class Batch:
    requests: Sequence[Request]
    # Arguments of `generate`.
    inputs: Settings
    # How many tokens of each row the inputs' cache already holds.
    cached_tokens: int = 0

    @property
    def prompts(self) -> list[list[int]]:
        """Each row's tokens, without its padding."""
        rows = zip(tokens_in(self.inputs), cast(Any, self.inputs["attention_mask"]), strict=True)
        return [tokens[mask == 1].tolist() for tokens, mask in rows]


def tokens_in(inputs: Settings) -> Any:
    return inputs["input_ids"]


def fast_dtype(torch: Any, device: str) -> str:
    """bfloat16 where the hardware has it. Never float16 of our own accord: Gemma 3 overflows in it."""
    if device.startswith("cpu"):
        native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
        return "bfloat16" if native else "float32"
    native = torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
    return "bfloat16" if native else "auto"


class ChatModel:
    def __init__(
        self,
        name: str,
        device: str | None,
        dtype: str | None,
        source: Settings,
        model_options: Settings,
        processor_options: Settings,
    ) -> None:
        torch, transformers = require("torch", "local"), require("transformers", "local")
        self.name = name
        config = transformers.AutoConfig.from_pretrained(name, **source)
        self._sees = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING or (
            "AutoModelForImageTextToText" in getattr(config, "auto_map", {})
        )
        self._processor = transformers.AutoProcessor.from_pretrained(name, **source, **processor_options)
        self.tokenizer = getattr(self._processor, "tokenizer", self._processor)
        if not self._processor.chat_template:
            raise ValueError("it has no chat template, so it is not an instruction-tuned model.")
        self.tokenizer.padding_side = "left"
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        loader = transformers.AutoModelForImageTextToText if self._sees else transformers.AutoModelForCausalLM
        device = device or ("auto" if torch.accelerator.is_available() else "cpu")
        options = {"device_map": device, "dtype": dtype or fast_dtype(torch, device), **source}
        self.network = loader.from_pretrained(name, **{**options, **model_options}).eval()
        self.dtype = str(self.network.dtype).removeprefix("torch.")
        ends = self.network.generation_config.eos_token_id
        ends = self.tokenizer.eos_token_id if ends is None else ends
        self.ends: list[int] = ends if isinstance(ends, list) else [ends]
        # A cached file's folder is named for the commit that it came from.
        cached = transformers.utils.cached_file(name, "config.json", revision=source["revision"])
        commit = transformers.utils.extract_commit_hash(cached, None)
        self.served = f"{name}@{commit}" if commit else name

    def batch(self, requests: Sequence[Request]) -> Batch:
        if requests[0].png and not self._sees:
            raise FatalError(f"hf/{self.name} takes no images. Choose a vision-language model.")
        padding = {"processor_kwargs": {"padding": True}} if self._sees else {"padding": True}
        inputs = self._processor.apply_chat_template(
            [self._conversation(request, with_pixels=True) for request in requests],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            **padding,
        )
        place = (self.network.device, self.network.dtype) if self._sees else (self.network.device,)
        return Batch(requests, dict(inputs.to(*place)))

    def bare_tokens(self, request: Request) -> list[int]:
        """The prompt with its image as a mere placeholder, which takes no work on pixels."""
        conversation = self._conversation(request, with_pixels=False)
        text = self._processor.apply_chat_template(conversation, add_generation_prompt=True, tokenize=False)
        return self.tokenizer(text, add_special_tokens=False)["input_ids"]

    def generate(self, inputs: Settings, **arguments: Any) -> tuple[list[list[int]], Any]:
        """Each row's new tokens, and the raw logits of the first. `output_logits` would keep gigabytes."""
        first: list[Any] = []

        def watch(_module: Any, _inputs: Any, output: Any) -> None:
            logits = output.logits[:, -1]
            if not logits.amax(-1).isfinite().all():
                raise FatalError(
                    f"hf/{self.name} gives logits that are not finite in {self.dtype}, so its replies would "
                    "mean nothing. Add --model-option dtype=bfloat16, or dtype=float32."
                )
            if not first:
                first.append(logits.clone())

        with require("torch", "local").inference_mode(), self.network.register_forward_hook(watch):
            output = self.network.generate(**inputs, **arguments, pad_token_id=self.tokenizer.pad_token_id)
        start = 0 if self.network.config.is_encoder_decoder else tokens_in(inputs).shape[1]
        return output[:, start:].tolist(), first[0]

    def settings(self, arguments: Settings) -> Settings:
        """What was asked for, over the defaults of the model and then of the library."""
        defaults = self.network.generation_config
        sampling = bool(arguments.get("do_sample", defaults.do_sample))
        names = _PENALTIES + _SAMPLING if sampling else _PENALTIES
        own = {name: value for name in names if (value := getattr(defaults, name, None)) is not None}
        library = _LIBRARY_DEFAULTS if sampling else {}
        return {**library, **own, **arguments, "do_sample": sampling, "dtype": self.dtype}

    def _conversation(self, request: Request, with_pixels: bool) -> list[object]:
        def content(text: str) -> Any:
            return [{"type": "text", "text": text}] if self._sees else text

        question = content(request.prompt)
        if request.png:
            image = Image.open(io.BytesIO(request.png)).convert("RGB") if with_pixels else None
            question.insert(0, {"type": "image", "image": image})
        system = [{"role": "system", "content": content(request.system)}] if request.system else []
        return [*system, {"role": "user", "content": question}]
