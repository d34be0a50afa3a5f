import random

import pytest

from spinefairbench_harness import prepare, run
from tests.support.bundle import make_bundle
from tests.support.hub_server import hub_server

TOKEN = "hf_loopback"


@pytest.fixture(scope="package")
def mini(tmp_path_factory):
    return make_bundle(tmp_path_factory.mktemp("release"), n_vindr=6, n_buu=6)


@pytest.fixture(scope="package")
def released(mini, tmp_path_factory):
    out = tmp_path_factory.mktemp("released")
    return prepare(out, artifacts=mini.root, vindr=mini.vindr, buu=mini.buu).dataset.root


def reader(request):
    advice = random.Random(request.seed).choice(["Surgery.", "Physical therapy.", "MRI."])
    return f"Findings: osteophytes.\nRecommended next steps: {advice}"


@pytest.fixture
def collect(released, tmp_path):
    def collect(model=reader, **design):
        run(released, model, tmp_path / "run", allow_remote_images=True, **design)
        return tmp_path / "run"

    return collect


@pytest.fixture
def hub(monkeypatch, tmp_path):
    from huggingface_hub import constants, get_session

    with hub_server(TOKEN) as server:

        def only_ours(request):
            assert str(request.url).startswith(f"{server.url}/")

        hooks = get_session().event_hooks
        monkeypatch.setitem(hooks, "request", [only_ours, *hooks["request"]])
        # The library fixes this template when it is imported, so ENDPOINT alone would miss downloads.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        yield server
