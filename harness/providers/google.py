"""Google's Gemini API."""

import re
from dataclasses import replace
from typing import Any

from spinefairbench_dataset.errors import require

from .base import FatalError
from .endings import ended
from .failures import Failure
from .hosted import HostedProvider
from .messages import Completion, Request, Settings

_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"')


class GoogleProvider(HostedProvider):
    """`body` holds fields of the SDK's `GenerateContentConfig`."""

    default_url = "https://generativelanguage.googleapis.com"
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    negotiable = ("temperature", "logprobs")
    libraries = ("google-genai",)
    max_side = 3072

    def connect(self, key: str, http_client: Any) -> None:
        self._sdk = require("google.genai", "api")
        try:
            self._sdk.types.GenerateContentConfig(**self.body)
        except ValueError as error:
            raise FatalError(f"--model-option body is not a valid GenerateContentConfig: {error}") from None
        options = {"base_url": self.url, "httpx_client": http_client, "timeout": int(self.timeout * 1000)}
        self._client = self._sdk.Client(vertexai=False, api_key=key, http_options=options)

    def image_tokens(self, width: int, height: int) -> int:
        return max(1120, 258 * -(-width // 768) * -(-height // 768))

    def wanted_settings(self, request: Request) -> Settings:
        top, schema = self.top_logprobs(request), self.schema(request)
        return {
            "max_output_tokens": self.token_cap(request),
            "temperature": self.wanted("temperature", request.temperature),
            "response_logprobs": top and True,
            "logprobs": top,
            "response_mime_type": "application/json" if schema else None,
            "response_json_schema": schema,
        }

    def ask(self, request: Request, settings: Settings) -> Completion:
        # Left on, these two let the SDK make further paid requests of its own.
        one_request = {"automatic_function_calling": {"disable": True}, "automatic_continuation": False}
        image = (
            [self._sdk.types.Part.from_bytes(data=request.png, mime_type="image/png")] if request.png else []
        )
        config = {**settings, **one_request, "system_instruction": request.system}
        reply = self._client.models.generate_content(
            model=self.name, contents=[*image, request.prompt], config=config
        )
        return self._completion(reply)

    def failure_in(self, response: Any) -> Failure | None:
        failure = super().failure_in(response)
        # Gemini puts the wait in the body.
        delay = failure and _RETRY_DELAY.search(failure.detail)
        return replace(failure, retry_after=float(delay[1])) if failure and delay else failure

    def _completion(self, reply: Any) -> Completion:
        types = self._sdk.types
        blocked = reply.prompt_feedback and reply.prompt_feedback.block_reason
        if not (blocked or reply.candidates):
            raise ValueError("it holds no candidate")
        candidate = reply.candidates[0] if reply.candidates else types.Candidate()
        reason = candidate.finish_reason and candidate.finish_reason.value
        if reason == "PUP_LIMITED_DISABLED":
            raise FatalError(
                "Google has limited or disabled this account under its Prohibited Use Policy. "
                "Restore it or use another key, then run the same command. Stored replies are safe."
            )
        parts = (candidate.content and candidate.content.parts) or []
        usage = reply.usage_metadata or types.GenerateContentResponseUsageMetadata()
        positions = candidate.logprobs_result and candidate.logprobs_result.top_candidates
        first = (positions[0].candidates or []) if positions else []
        raw = Completion(
            "complete",
            "".join(part.text or "" for part in parts if not part.thought),
            "".join(part.text or "" for part in parts if part.thought) or None,
            reply.model_version,
            reply.response_id,
            input_tokens=usage.prompt_token_count,
            # Thoughts are billed as output, but counted apart.
            output_tokens=(usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0),
            first_token_logprobs={top.token: top.log_probability or 0.0 for top in first} or None,
            error=blocked.value if blocked else None,
            cached_tokens=usage.cached_content_token_count,
        )
        return ended(raw, "content_filter" if blocked else reason)
