"""The wire format of Chat Completions."""

from dataclasses import replace

import msgspec
from msgspec import Struct, field

from ..endings import ended, meaning_of
from ..hosted import base64_of
from ..messages import Completion, Request, Settings
from ..schemas import closed

ENDPOINT = "/chat/completions"


class TokenDetails(Struct):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class _Likely(Struct):
    token: str
    logprob: float | None


class Position(Struct):
    top_logprobs: list[_Likely] | None = None


class _Logprobs(Struct):
    content: list[Position] | None = None


class _Part(Struct):
    type: str = ""
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: object = None
    reasoning_content: object = None


class _Choice(Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    # A router's record of what the model behind it said.
    native_finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: TokenDetails | None = None


class _Reply(Struct):
    choices: list[_Choice] = field(default_factory=list)
    id: str | int | None = None
    model: str | None = None
    usage: _Usage | None = None
    service_tier: str | None = None


def strict(schema: Settings) -> Settings:
    return {"name": "reply", "strict": True, "schema": closed(schema, all_required=True)}


def data_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64_of(png)}"


def cache_marker(request: Request, settings: Settings) -> Settings:
    marked = request.cache_image and "prompt_cache_options" in settings
    return {"prompt_cache_breakpoint": {"mode": "explicit"}} if marked else {}


def likeliest(positions: list[Position] | None) -> dict[str, float] | None:
    first = (positions[0].top_logprobs or []) if positions else []
    return {top.token: top.logprob for top in reversed(first) if top.logprob is not None} or None


def body(request: Request, settings: Settings) -> Settings:
    content: object = request.prompt
    if request.png:
        image = {"type": "image_url", "image_url": {"url": data_url(request.png)}}
        content = [{**image, **cache_marker(request, settings)}, {"type": "text", "text": request.prompt}]
    system = [{"role": "system", "content": request.system}] if request.system else []
    return {**settings, "messages": [*system, {"role": "user", "content": content}]}


def completion(content: object, request_id: str | None) -> Completion:
    reply = msgspec.convert(content, _Reply, strict=False)
    if not reply.choices:
        raise ValueError("it holds no choice")
    choice, usage = reply.choices[0], reply.usage or _Usage()
    message, details = choice.message or _Message(), usage.prompt_tokens_details or TokenDetails()
    text = message.content
    if isinstance(text, list):
        text = "".join(part.text for part in text if part.type == "text")
    reasoning = message.reasoning or message.reasoning_content
    raw = Completion(
        "complete",
        text or message.refusal or "",
        reasoning if isinstance(reasoning, str) else None,
        reply.model,
        request_id or (str(reply.id) if reply.id else None),
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.completion_tokens,
        first_token_logprobs=likeliest(choice.logprobs.content if choice.logprobs else None),
        cached_tokens=details.cached_tokens,
        cache_write_tokens=details.cache_write_tokens,
        tier=reply.service_tier,
    )
    if usage.prompt_tokens and usage.total_tokens and usage.completion_tokens is not None:
        # Some servers bill reasoning, but count it in the total alone.
        billed = max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens)
        raw = replace(raw, output_tokens=billed)
    native = choice.native_finish_reason
    reason = choice.finish_reason if meaning_of(native) in (None, "complete") else native
    return ended(raw, "refusal" if message.refusal else reason)
