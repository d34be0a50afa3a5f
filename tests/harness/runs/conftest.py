import json

import pytest

from spinefairbench_harness.providers import load_provider
from spinefairbench_harness.providers.messages import Request
from spinefairbench_harness.runs import batches, throttle
from tests.support.api_server import KEY, KEY_VARIABLES, PNG, ApiServer
from tests.support.tiny_dataset import tiny_dataset


@pytest.fixture(autouse=True)
def _quick_and_local(monkeypatch):
    """No long waits, and none of the developer's own keys, servers or clusters."""
    monkeypatch.setattr(throttle, "FIRST_BACKOFF", 0.001)
    monkeypatch.setattr(batches, "FIRST_POLL_SECONDS", 0.001)
    for name in KEY_VARIABLES:
        monkeypatch.setenv(name, KEY)
    for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "AZURE_OPENAI_ENDPOINT"):
        monkeypatch.delenv(name, raising=False)
    for name in ("GOOGLE_API_KEY", "RAY_ADDRESS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server():
    with ApiServer() as running:
        yield running


@pytest.fixture
def ask(server):
    opened = {}

    def once(provider, options=None, **fields):
        if provider not in opened:
            opened[provider] = load_provider(f"{provider}/m", server.base_url(provider), options)[1]
            opened[provider].open()
        request = {
            "prompt": "Report.",
            "system": "Be brief.",
            "png": PNG,
            "max_tokens": 99,
            "temperature": None,
        }
        return opened[provider].complete([Request(**{**request, "seed": 1, **fields})])[0]

    yield once
    for provider in opened.values():
        provider.close()


@pytest.fixture
def data(tmp_path):
    """Two sources: 16 calls."""
    return tiny_dataset(tmp_path / "data")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def command(data, server, out):
    """The words of a `run` against the loopback server."""

    def words(*flags, provider="openai"):
        model = ("--model", f"{provider}/m", "--base-url", server.base_url(provider))
        return [str(word) for word in ("run", "--dataset", data.root, "--out", out, *model, *flags)]

    return words


@pytest.fixture
def records(out):
    return lambda: [json.loads(line) for line in (out / "replies.jsonl").read_text().splitlines()]


@pytest.fixture
def prices(tmp_path):
    """The server's usual reply, of 100 tokens in and 50 out, costs $0.20."""
    path = tmp_path / "prices.csv"
    path.write_text("model,input,output\nopenai/m,1000,2000\nanthropic/m,1000,2000\n")
    return path
