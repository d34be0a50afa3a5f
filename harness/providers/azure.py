"""Azure OpenAI. The model's name is that of your deployment."""

import os
from typing import Any

from spinefairbench_dataset.errors import InputError, require

from .hosted import TIMEOUT_SECONDS
from .messages import Settings
from .openai import OpenAIProvider


class AzureProvider(OpenAIProvider):
    """Uses Azure's v1 API, unless `api_version` names a dated one."""

    url_variable = "AZURE_OPENAI_ENDPOINT"
    key_variables = ("AZURE_OPENAI_API_KEY",)
    no_batches = "Azure's batches need a deployment and an endpoint of their own, which are not supported"

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        api_version: str | None = None,
        body: Settings | None = None,
        key_variable: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
        api: str | None = None,
    ) -> None:
        if not (base_url or os.environ.get(self.url_variable)):
            raise InputError(
                f"azure needs your resource's address. Give --base-url, or set {self.url_variable}."
            )
        super().__init__(
            name, base_url=base_url, body=body, key_variable=key_variable, timeout=timeout, api=api
        )
        self.url = self.url.removesuffix("/v1").removesuffix("/openai")
        self._api_version = api_version

    @property
    def needs_key(self) -> bool:
        return True

    def cap_names(self) -> list[str]:
        return ["max_completion_tokens", "max_tokens"]

    def post(self, endpoint: str, body: Settings) -> Any:
        # A dated API's address holds the deployment, which the SDK takes from the body.
        return self.client.post(endpoint, body=body, cast_to=self._httpx.Response)

    def connect(self, key: str, http_client: Any) -> None:
        sdk = require("openai", "api")
        shared = {"api_key": key, "http_client": http_client, "max_retries": 0}
        if self._api_version:
            self.client = sdk.AzureOpenAI(azure_endpoint=self.url, api_version=self._api_version, **shared)
        else:
            self.client = sdk.OpenAI(base_url=f"{self.url}/openai/v1", **shared)
