"""The wire format of the Responses API."""

import msgspec
from msgspec import Struct

from ..endings import ended
from ..messages import Completion, Request, Settings
from .chat import Position, TokenDetails, cache_marker, data_url, likeliest

ENDPOINT = "/responses"
# It refuses a lower cap.
FEWEST_TOKENS = 16


class _Part(Struct):
    text: str = ""
    refusal: str = ""
    logprobs: list[Position] | None = None


class _Item(Struct):
    type: str
    # `commentary` is what a model says on its way to the answer.
    phase: str | None = None
    content: list[_Part] | None = None
    summary: list[_Part] | None = None


class _Usage(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    input_tokens_details: TokenDetails | None = None


class _Incomplete(Struct):
    reason: str | None = None


class _Reply(Struct):
    output: list[_Item]
    status: str | None = None
    incomplete_details: _Incomplete | None = None
    id: str | None = None
    model: str | None = None
    usage: _Usage | None = None
    service_tier: str | None = None


def body(request: Request, settings: Settings) -> Settings:
    content: list[Settings] = [{"type": "input_text", "text": request.prompt}]
    if request.png:
        image = {"type": "input_image", "image_url": data_url(request.png), "detail": "auto"}
        content.insert(0, {**image, **cache_marker(request, settings)})
    system = {"instructions": request.system} if request.system else {}
    # Unlike Chat Completions, it would keep the image by default.
    return {"store": False, **settings, **system, "input": [{"role": "user", "content": content}]}


def completion(content: object, request_id: str | None) -> Completion:
    reply = msgspec.convert(content, _Reply, strict=False)
    answer: list[_Part] = []
    thoughts: list[_Part] = []
    for item in reply.output:
        is_answer = item.type == "message" and item.phase != "commentary"
        (answer if is_answer else thoughts).extend(item.content or item.summary or ())
    usage = reply.usage or _Usage()
    details = usage.input_tokens_details or TokenDetails()
    raw = Completion(
        "complete",
        "".join(part.text or part.refusal for part in answer),
        "\n\n".join(part.text for part in thoughts) or None,
        reply.model,
        request_id or reply.id,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        first_token_logprobs=likeliest(answer[0].logprobs if answer else None),
        cached_tokens=details.cached_tokens,
        cache_write_tokens=details.cache_write_tokens,
        tier=reply.service_tier,
    )
    reason = (reply.incomplete_details and reply.incomplete_details.reason) or reply.status
    return ended(raw, "refusal" if any(part.refusal for part in answer) else reason)
