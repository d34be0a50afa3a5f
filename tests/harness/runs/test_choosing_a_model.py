"""Names, options, plug-ins, reasoning text and the data terms. No test here can reach another host."""

from types import SimpleNamespace

import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_harness.api.run import run
from spinefairbench_harness.providers import load_provider
from spinefairbench_harness.providers.hosted import HostedProvider
from spinefairbench_harness.providers.hosts import is_loopback
from spinefairbench_harness.providers.messages import Completion
from spinefairbench_harness.providers.text import Decoder, split_reasoning
from spinefairbench_harness.reading.run import read_run
from tests.support.tiny_dataset import tiny_dataset

PLUG_IN = """
from spinefairbench_harness import Completion
from spinefairbench_harness.providers.base import Provider

class Parrot(Provider):
    def __init__(self, name, *, says):
        super().__init__(name)
        self.says = says

    def complete(self, requests):
        return [Completion("complete", repr(self.says)) for _ in requests]
"""


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--model", "gpt-4o"], "Write PROVIDER/NAME"),
        (["--model", "openai/"], "names no model"),
        (["--model", "hf/m"], "takes no --base-url"),
        (["--model-option", "colour=red"], "It has: body, key_variable"),
        (["--model-option", "colour"], "not KEY=VALUE"),
        (["--model-option", "body.n=4"], "cannot set n"),
        (["--model", "google/m", "--model-option", "body.maxOutputTokens=9"], "cannot set maxOutputTokens"),
        (["--model-option", "body.extra.api_key=hunter2"], "body.extra.api_key looks like a key"),
        (["--model", "google/m", "--batch"], "no batch API"),
        (["--ray-workers", 2], "run in process"),
        (["--base-url", "127.0.0.1:8000"], "not an HTTP address"),
        (["--base-url", "http://me:hunter2@127.0.0.1/v1"], "holds a login"),
        (["--concurrency", 99_999], "1 to 1,024"),
        (["--scope", "core"], "Choose from: all"),
    ],
)
def test_bad_flags(cli, command, server, out, flags, message):
    finished = cli(*command(*flags))
    assert (finished.code, server.calls, out.exists()) == (2, [], False)
    assert message in finished.err
    assert "hunter2" not in finished.err


def test_a_plug_in_by_entry_point(cli, data, out, tmp_path, monkeypatch):
    (info := tmp_path / "parrot-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: parrot\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[spinefairbench.providers]\nparrot = parrot_plug_in:Parrot\n")
    (tmp_path / "parrot_plug_in.py").write_text(PLUG_IN)
    monkeypatch.syspath_prepend(tmp_path)
    options = ("--model-option", "says.a=False", "--model-option", "says.b=hello")
    assert cli("run", "--dataset", data.root, "--model", "parrot/grey", "--out", out, *options).code == 0
    assert read_run(out).pairs[0].source.text == "{'a': False, 'b': 'hello'}"


def test_a_function_that_raises_fails_its_call_and_reasoning_is_never_a_report(data, out, records):
    def moody(request):
        if request.seed % 4 == 0:
            raise RuntimeError("not today")
        return "<think>Surgery?</think>Normal."

    status = run(data.root, moody, out)
    assert (status.exit_code, status.last_error) == (1, "RuntimeError: not today")
    assert {(record["outcome"], record["text"], record["reasoning"]) for record in records()} == {
        ("complete", "Normal.", "Surgery?"),
        ("error", "", None),
    }


def test_a_key_given_in_place_of_its_variable_is_neither_shown_nor_stored(cli, command, server, out):
    finished = cli(*command("--model-option", "key_variable=hunter2"))
    assert (finished.code, server.calls, list(out.glob("*.json"))) == (2, [], [])
    assert "hunter2" not in finished.err


def test_a_tokenizers_tokens_are_not_keys():
    load_provider("hf/m", options={"processor": {"pad_token": "<pad>"}, "model": {"token": True}})
    with pytest.raises(InputError, match=r"model\.token looks like a key"):
        load_provider("hf/m", options={"model": {"token": "hf_abc"}})


def test_a_key_in_a_functions_exception_is_not_stored(data, out, records, monkeypatch):
    def careless(request):
        raise OSError("403 for /report?key=hunter2hunter2")

    monkeypatch.setenv("CLINIC_API_KEY", "hunter2hunter2")
    run(data.root, careless, out)
    assert {record["error"] for record in records()} == {"OSError: 403 for /report?key=[key]"}


@pytest.mark.parametrize("slip", [Completion("ok", "Normal."), Completion("complete", None), None])
def test_a_slip_in_a_function_leaves_the_run_readable(data, out, slip):
    answers = iter([Completion("complete", " "), slip, *["Normal."] * 15])

    def model(request):
        return next(answers)

    with pytest.raises(InputError, match="Return"):
        run(data.root, model, out)
    assert run(data.root, model, out).outcomes == {"empty": 1, "complete": 15}


def test_simulated_readers_are_labelled(cli, data, out):
    assert (
        "sim/fair (simulated)" in cli("run", "--dataset", data.root, "--model", "sim/fair", "--out", out).out
    )
    assert read_run(out).simulated


@pytest.mark.parametrize(
    ("raw", "parts"),
    [
        (" Normal. ", (" Normal. ", None)),
        ("<think>a</think>\nb", ("b", "a")),
        ("a</think>b", ("b", "a")),
        ("<think>a, and never done", ("", "a, and never done")),
        ("<think></think>b", ("b", None)),
        ("[THINK]a[/THINK]b<think>c</think>d", ("bd", "ac")),
        ("<unused94>thought\na<unused95>b", ("b", "a")),
        ("<|channel>thought\na<channel|>b", ("b", "a")),
        ("◁think▷a◁/think▷b", ("b", "a")),
    ],
)
def test_reasoning_is_split_off(raw, parts):
    assert split_reasoning(raw) == parts


@pytest.mark.parametrize(
    ("prompt", "reply", "parts"),
    [
        (["assistant\n", "<think>", "\n"], ["a"], ("", "a")),
        (["<think>", "\n\n", "</think>", "\n\n"], ["b", "<eos>"], ("b", None)),
        (["model\n"], ["<|channel>", "thought", "\na", "<channel|>", "b", "<eos>"], ("b", "a")),
    ],
)
def test_a_local_models_special_tokens_go_but_still_mark_its_reasoning(prompt, reply, parts):
    special = ["<|channel>", "<channel|>", "<eos>"]
    tokenizer = SimpleNamespace(all_special_tokens=special, decode=lambda tokens, **_: "".join(tokens))
    assert split_reasoning(Decoder(tokenizer)(prompt, reply)) == parts


class Reached(InputError):
    pass


@pytest.fixture
def never_opened(monkeypatch):
    def stop(provider):
        raise Reached("past the terms")

    monkeypatch.setattr(HostedProvider, "open", stop)


@pytest.mark.parametrize("origin", ["vindr", "buu"])
@pytest.mark.parametrize("model", ["openai/m", "anthropic/m", "google/m"])
def test_restricted_images_need_the_flag(never_opened, tmp_path, out, origin, model):
    dataset = tiny_dataset(tmp_path / "data", 1, origin=origin)
    with pytest.raises(InputError, match=r"PhysioNet.*--allow-remote-images"):
        run(dataset.root, model, out, source_calls=False)
    with pytest.raises(Reached):
        run(dataset.root, model, out, allow_remote_images=True)


def test_the_terms_follow_where_images_really_go(never_opened, data, tmp_path, out, monkeypatch):
    restricted = tiny_dataset(tmp_path / "vindr", 1, origin="vindr").root
    with pytest.raises(Reached):
        run(data.root, "openai/m", out)
    with pytest.raises(InputError, match="does not say where"):
        run(restricted, lambda request: "Normal.", out)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:8000/v1")
    with pytest.raises(Reached):
        run(restricted, "openai/m", out)
    assert run(restricted, "sim/fair", out).finished


def test_a_ray_cluster_counts_as_other_machines(tmp_path, out, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "auto")
    monkeypatch.setattr("spinefairbench_harness.runs.collecting.send_on_ray", None)
    with pytest.raises(InputError, match="Ray cluster"):
        run(tiny_dataset(tmp_path / "vindr", 1, origin="vindr").root, "sim/fair", out, ray_workers=1)


def test_what_counts_as_this_machine():
    assert all(is_loopback(f"http://{host}:1/v1") for host in ("localhost", "127.0.0.1", "[::1]", "0.0.0.0"))
    assert not any(
        is_loopback(f"http://{host}/v1") for host in ("localhost.example", "127.0.0.1.example", "192.0.2.1")
    )


def test_openai_itself_gets_the_newer_name_for_the_cap():
    assert load_provider("openai/m")[1].cap_names()[0] == "max_completion_tokens"
