"""Google's Gemini API."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from spinefairbench_dataset.errors import require

from .base import FatalError, TransientError
from .failures import Failure
from .hosted import TIMEOUT_SECONDS, HostedProvider
from .messages import Completion, Request
from .text import Ending, completion_from

# Every other reason is one of the API's many filters.
_ENDINGS: Mapping[str, Ending] = {"STOP": "complete", "MAX_TOKENS": "truncated", "CONTINUATION": "truncated"}
_UNFINISHED = (None, "FINISH_REASON_UNSPECIFIED", "MALFORMED_RESPONSE", "MALFORMED_FUNCTION_CALL")
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"')


class GoogleProvider(HostedProvider):
    """`body` holds fields of the SDK's `GenerateContentConfig`."""

    default_url = "https://generativelanguage.googleapis.com"
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    negotiable = ("temperature", "logprobs")
    schema_setting = "response_json_schema"
    libraries = ("google-genai",)
    max_side = 3072

    def connect(self, key: str, http_client: Any) -> None:
        self._sdk = require("google.genai", "api")
        try:
            self._sdk.types.GenerateContentConfig(**self.body)
        except ValueError as error:
            raise FatalError(f"--model-option body is not a valid GenerateContentConfig: {error}") from None
        options = {"base_url": self.url, "httpx_client": http_client, "timeout": TIMEOUT_SECONDS * 1000}
        self._client = self._sdk.Client(vertexai=False, api_key=key, http_options=options)

    def image_tokens(self, width: int, height: int) -> int:
        return max(1120, 258 * -(-width // 768) * -(-height // 768))

    def wanted_settings(self, request: Request) -> dict[str, Any]:
        top, schema = self.top_logprobs(request), self.wanted(self.schema_setting, request.schema)
        return {
            "max_output_tokens": self.token_cap(request),
            "temperature": self.wanted("temperature", request.temperature),
            "response_logprobs": top and True,
            "logprobs": top,
            "response_mime_type": "application/json" if schema else None,
            "response_json_schema": schema or None,
        }

    def ask(self, request: Request, settings: Mapping[str, Any]) -> Completion:
        # Left on, these two let the SDK make further paid requests of its own.
        one_request = {"automatic_function_calling": {"disable": True}, "automatic_continuation": False}
        image = (
            [self._sdk.types.Part.from_bytes(data=request.png, mime_type="image/png")] if request.png else []
        )
        config = {**settings, **one_request, "system_instruction": request.system}
        reply = self._client.models.generate_content(
            model=self.name, contents=[*image, request.prompt], config=config
        )
        return _completion(reply.model_dump(mode="json", exclude_none=True))

    def failure_of(self, error: Exception) -> Failure | None:
        failure = super().failure_of(error)
        # Gemini puts the wait in the body.
        delay = failure and _RETRY_DELAY.search(failure.detail)
        return replace(failure, retry_after=float(delay[1])) if failure and delay else failure


def _completion(reply: Mapping[str, Any]) -> Completion:
    candidate = (reply.get("candidates") or [{}])[0]
    reason = reply.get("prompt_feedback", {}).get("block_reason") or candidate.get("finish_reason")
    if reason in _UNFINISHED:
        raise TransientError(f"the reply holds no finished candidate (reason: {reason})", may_be_billed=True)
    ending = _ENDINGS.get(reason, "blocked")
    parts = candidate.get("content", {}).get("parts", [])
    usage = reply.get("usage_metadata", {})
    # Thoughts are billed as output, but counted apart.
    output_tokens = usage.get("candidates_token_count", 0) + usage.get("thoughts_token_count", 0)
    first = (candidate.get("logprobs_result", {}).get("top_candidates") or [{}])[0].get("candidates", [])
    return completion_from(
        "".join(part.get("text", "") for part in parts if not part.get("thought")),
        ending,
        "".join(part.get("text", "") for part in parts if part.get("thought")),
        served_model=reply.get("model_version"),
        request_id=reply.get("response_id"),
        input_tokens=usage.get("prompt_token_count"),
        output_tokens=output_tokens if usage else None,
        first_token_logprobs={top["token"]: top.get("log_probability", 0.0) for top in first} or None,
        error=reason if ending == "blocked" else None,
    )
