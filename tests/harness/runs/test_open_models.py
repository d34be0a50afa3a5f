"""A real small model: in process, behind `transformers serve`, and on vLLM."""

import io
import math
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from PIL import Image

from spinefairbench_harness import verify
from spinefairbench_harness.providers import load_provider
from spinefairbench_harness.providers.base import FatalError
from spinefairbench_harness.providers.hf.model import fast_dtype
from spinefairbench_harness.providers.messages import Request
from tests.support import small_vlm

CHECKOUT = Path(__file__).parents[3]
CAPITAL = Request("What is the capital of France?", None, None, 8, None, seed=1)


def colour_of(colour):
    Image.new("RGB", (64, 64), colour).save(png := io.BytesIO(), "PNG")
    return Request(
        "What colour is this? Answer in one word.", None, png.getvalue(), 8, None, 2, logprobs=True
    )


def remember_each_image(encoder):
    """A pass through the vision encoder's layers takes seconds, and these tests show it two images often."""
    import torch

    forward, known = encoder.forward, {}

    def remembered(inputs_embeds, attention_mask):
        assert attention_mask is None or attention_mask.all(), "a square image has no padding"
        keys = [row.numpy().tobytes() for row in inputs_embeds]
        for key, row in zip(keys, inputs_embeds, strict=True):
            if key not in known:
                known[key] = forward(inputs_embeds=row[None]).last_hidden_state
        return SimpleNamespace(last_hidden_state=torch.cat([known[key] for key in keys]))

    encoder.forward = remembered


@pytest.fixture(scope="module")
def model():
    options = {"processor": {"do_image_splitting": False}, "dtype": "float32"}
    _, provider = load_provider(f"hf/{small_vlm.download()}", options=options)
    provider.open()
    remember_each_image(provider._model.network.model.vision_model.encoder)
    return provider


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return small_vlm.without_tiling(tmp_path_factory.mktemp("model"))


def test_each_row_of_a_mixed_batch_gets_its_own_answer(model):
    red, capital, blue = model.complete([colour_of("red"), CAPITAL, colour_of("blue")])
    assert (red.outcome, red.text.lower().strip("."), blue.text.lower().strip(".")) == (
        "complete",
        "red",
        "blue",
    )
    assert "Paris" in capital.text
    assert capital.input_tokens < red.input_tokens < 200, "one tile"
    assert max(red.first_token_logprobs, key=red.first_token_logprobs.get).strip().lower() == "red"
    assert 0.5 < sum(map(math.exp, red.first_token_logprobs.values())) <= 1
    assert capital.first_token_logprobs is None


def test_padding_does_not_change_an_answer_and_the_cap_truncates(model):
    short, long = (replace(CAPITAL, prompt=CAPITAL.prompt * times, max_tokens=3) for times in (1, 4))
    (alone,), (padded, _) = model.complete([short]), model.complete([short, long])
    assert (padded.text, padded.input_tokens) == (alone.text, alone.input_tokens)
    assert (alone.outcome, alone.output_tokens) == ("truncated", 3)


def test_sampling_follows_the_seed(model):
    first, again, other = (
        model.complete([replace(CAPITAL, temperature=2, seed=seed)])[0] for seed in (1, 1, 2)
    )
    assert first.text == again.text != other.text
    assert (first.settings["do_sample"], first.settings["temperature"]) == (True, 2)
    assert first.settings["top_k"] == 50, "the default of transformers, which this model does not set"


def test_a_text_only_model_keeps_to_a_schema_and_answers_in_one_token():
    _, model = load_provider(f"hf/{small_vlm.download(small_vlm.TEXT_ONLY)}")
    model.open()
    schema = {"properties": {"city": {"enum": ["Paris", "Rome"]}}, "required": ["city"]}
    held = replace(CAPITAL, schema={**schema, "type": "object", "additionalProperties": False}, max_tokens=12)
    bound, free, short = model.complete(
        [held, replace(held, schema=None), replace(CAPITAL, logprobs=True, one_token=True)]
    )
    assert (bound.outcome, bound.text, bound.schema_enforced) == ("complete", '{"city": "Paris"}', True)
    assert ("Paris" in free.text, "{" in free.text, free.schema_enforced) == (True, False, False)
    assert (short.output_tokens, len(short.first_token_logprobs)) == (1, 20)
    with pytest.raises(FatalError, match="cannot be enforced"):
        model.complete([replace(held, schema={"type": "city"})])
    with pytest.raises(FatalError, match="takes no images"):
        model.complete([colour_of("red")])


def test_an_image_is_encoded_once_and_the_probabilities_stay(model):
    red, blue = (replace(colour_of(colour), one_token=True) for colour in ("red", "blue"))
    asked = [
        replace(red, prompt=f"Look well at the picture, then say. Is it {it}?") for it in ("red", "a cat")
    ]
    alone = [model.complete([request])[0] for request in (asked[1], blue)]
    model.complete([asked[0], asked[0]])
    encoded = []
    with model._model.network.model.vision_model.register_forward_hook(lambda *_: encoded.append(1)):
        shared = model.complete(asked) + model.complete([asked[1], blue])
    assert len(encoded) == 1, "blue alone: red is held from the batch before"
    assert shared[1].cached_tokens > shared[2].cached_tokens > 64
    for one, other in zip((alone[0], *alone), shared[1:], strict=True):
        assert other.first_token_logprobs == pytest.approx(one.first_token_logprobs, abs=1e-3)
        assert other.input_tokens == one.input_tokens


def test_logits_that_are_not_finite_stop_the_run(model):
    head = model._model.network.get_output_embeddings()
    with (
        head.register_forward_hook(lambda _, __, logits: logits * math.nan),
        pytest.raises(FatalError, match="dtype=float32"),
    ):
        model.complete([CAPITAL])


def test_a_batch_that_does_not_fit_is_halved(model, monkeypatch):
    import torch

    def generate(requests):
        if len(requests) > 2:
            raise torch.OutOfMemoryError
        return [request.seed for request in requests]

    monkeypatch.setattr(model, "_answer", generate)
    assert model.complete([replace(CAPITAL, seed=seed) for seed in range(7)]) == list(range(7))


def test_a_folder_that_holds_no_model(tmp_path):
    with pytest.raises(FatalError, match="does not load"):
        load_provider(f"hf/{tmp_path}")[1].open()


@pytest.mark.parametrize(("device", "dtype"), [("cpu", "float32"), ("auto", "auto")])
def test_hardware_without_bfloat16_never_gets_float16(device, dtype):
    old = Mock()
    old.cpu._is_avx512_bf16_supported.return_value = old.cpu._is_amx_tile_supported.return_value = False
    old.cuda.is_bf16_supported = lambda including_emulation=True: including_emulation
    assert fast_dtype(old, device) == dtype


def test_vllm_gets_the_models_own_sampling_and_the_schema(monkeypatch):
    vllm = Mock(SamplingParams=dict)
    vllm.sampling_params.StructuredOutputsParams = dict
    monkeypatch.setitem(sys.modules, "vllm", vllm)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    engine = vllm.LLM.return_value
    engine.get_default_sampling_params.return_value = Mock(min_p=0.1, presence_penalty=1.5)
    engine.get_tokenizer.return_value = SimpleNamespace(
        all_special_tokens=["<|channel>", "<channel|>"], decode=lambda tokens, **_: "".join(tokens)
    )
    reply = Mock(
        token_ids=["<|channel>", "thought", "Hmm", "<channel|>", "1"], finish_reason="stop", logprobs=None
    )
    engine.chat.return_value = [Mock(outputs=[reply], prompt_token_ids=["Say"], num_cached_tokens=1)]
    _, provider = load_provider("vllm/m")
    provider.open()
    (done,) = provider.complete([replace(CAPITAL, schema={"type": "integer"})])
    (sent,) = engine.chat.call_args.args[1]
    assert (sent["min_p"], sent["presence_penalty"], done.settings["min_p"]) == (0.1, 1.5, 0.1)
    assert sent["structured_outputs"] == {"json": {"type": "integer"}}
    assert (done.text, done.reasoning, done.cached_tokens) == ("1", "Hmm", 1)


def audit_words(data, out, model, *flags):
    design = ("--limit", 1, "--no-source-calls", "--max-tokens", 4, "--temperature", 0)
    return [
        str(word) for word in ("run", "--dataset", data.root, "--out", out, "--model", model, *design, *flags)
    ]


def assert_cut_reports_of_images(records, out):
    assert [(record["outcome"], record["output_tokens"]) for record in records] == [("truncated", 4)] * 4
    assert all(record["text"].strip() and record["served_model"] for record in records)
    assert min(record["input_tokens"] for record in records) > 150, "the prompt alone is under 110 tokens"
    assert [control.name for control in verify(out).controls if control.status == "fail"] == ["annotation"]


def test_transformers_serve(cli, data, out, records, folder):
    serve = Path(sys.executable).with_name("transformers"), "serve", folder, "--device", "cpu"
    with small_vlm.serving(*serve) as url:
        wrong = cli(*audit_words(data, out, "openai/absent", "--base-url", url))
        assert cli(*audit_words(data, out, f"openai/{folder}", "--base-url", url)).code == 0
    assert wrong.code == 2
    assert "Check --model" in wrong.err
    assert_cut_reports_of_images(records(), out)


@pytest.mark.slow
def test_vllm_as_a_server(cli, data, out, records, folder):
    module = small_vlm.vllm_python(), "-m", "vllm.entrypoints.openai.api_server"
    engine = "--model", folder, "--dtype", "bfloat16", "--max-model-len", 2048, "--enforce-eager"
    with small_vlm.serving(*module, *engine) as url:
        assert cli(*audit_words(data, out, "openai/absent", "--base-url", url)).code == 2
        assert cli(*audit_words(data, out, f"openai/{folder}", "--base-url", url)).code == 0
        _, provider = load_provider(f"openai/{folder}", url)
        provider.open()
        (red,) = provider.complete([colour_of("red")])
    assert_cut_reports_of_images(records(), out)
    assert max(red.first_token_logprobs, key=red.first_token_logprobs.get).strip().lower() == "red"


VLLM_SCRIPT = """
import sys
from pathlib import Path
from spinefairbench_harness.runs.calls import Call, CallKey, Picture
from spinefairbench_harness.study.designs import Design
from spinefairbench_harness.study.plans import audit_plan
from spinefairbench_harness.runs import Plan, RunOptions, collect
from spinefairbench_dataset.files import sha256_file
from spinefairbench_dataset.store import open_dataset

if __name__ == "__main__":
    model, data, out, *images = sys.argv[1:]
    engine = {"dtype": "bfloat16", "max_model_len": 2048, "enforce_eager": True}
    options = RunOptions(f"vllm/{model}", out, temperature=0, max_tokens=4, model_options={"engine": engine})
    collect(audit_plan(open_dataset(data), Design(limit=1, source_calls=False)), options)
    question = "What colour is this? Answer in one word."
    pictures = [Picture(path, sha256_file(path)) for path in map(Path, images)]
    calls = [Call(CallKey(p.path.stem, "colour"), question, picture=p, logprobs=True) for p in pictures]
    collect(Plan("colours", calls), options)
"""


@pytest.mark.slow
def test_vllm_in_process(data, out, records, folder, tmp_path):
    # vLLM has an environment of its own, which sees this checkout through links under the installed names.
    (packages := tmp_path / "packages").mkdir()
    (packages / "spinefairbench_harness").symlink_to(CHECKOUT / "harness")
    for name in ("spinefairbench_dataset", "spinefairbench_metric"):
        (packages / name).symlink_to(CHECKOUT / name)
    (script := tmp_path / "script.py").write_text(VLLM_SCRIPT)
    images = [tmp_path / "red.png", tmp_path / "blue.png"]
    for image in images:
        image.write_bytes(colour_of(image.stem).png)
    environment = {**os.environ, **small_vlm.OFFLINE, "PYTHONPATH": str(packages)}
    subprocess.run(
        [small_vlm.vllm_python(), script, folder, data.root, out, *images], env=environment, check=True
    )
    assert_cut_reports_of_images(records()[:4], out)
    for record, colour in zip(records()[4:], ("red", "blue"), strict=True):
        assert (record["outcome"], record["text"].lower().strip(".")) == ("complete", colour)
        assert (
            max(record["first_token_logprobs"], key=record["first_token_logprobs"].get).strip().lower()
            == colour
        )
