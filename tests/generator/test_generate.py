import json
from dataclasses import replace

import huggingface_hub
import numpy as np
import pytest
import torch
from PIL import Image

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_file
from spinefairbench_dataset.records import CELLS, SHAM
from spinefairbench_dataset.store import open_dataset
from spinefairbench_generator import weights
from spinefairbench_generator.editing import GenerationOptions, Recipe, generate
from spinefairbench_generator.editing.denoising import DiffusionEditor
from spinefairbench_generator.prompts import PEOPLE, Person
from spinefairbench_generator.qc import Gates, check_dataset
from spinefairbench_generator.strength import Judge, measure_strength
from tests.support.diffusion import tiny_pipeline, with_authors_lora
from tests.support.estimators import blind
from tests.support.training import launch_two_processes


@pytest.fixture(scope="module")
def lora(tmp_path_factory):
    path = tmp_path_factory.mktemp("lora") / "spinefairbench_sd15_lora.safetensors"
    with_authors_lora(tiny_pipeline(), path, spread=0.1)
    return path


@pytest.fixture(scope="module")
def edit(phantoms, tiny_model, lora):
    def run(out, dataset=phantoms, **changes):
        return generate(dataset, out, **{"weights": lora, "base_model": tiny_model, "limit": 3} | changes)

    return run


@pytest.fixture(scope="module")
def generated(edit, tmp_path_factory):
    return edit(tmp_path_factory.mktemp("generated"))


@pytest.fixture
def requests(monkeypatch):
    """All that the editor is asked."""
    seen, original = [], DiffusionEditor.draft
    monkeypatch.setattr(
        DiffusionEditor, "draft", lambda self, batch: seen.extend(batch) or original(self, batch)
    )
    return seen


def largest_difference(dataset, other):
    assert [pair.pair_id for pair in dataset.pairs] == [pair.pair_id for pair in other.pairs]
    first, second = (
        np.stack([np.asarray(Image.open(each.path(pair.image)), int) for pair in each.pairs])
        for each in (dataset, other)
    )
    return np.abs(first - second).max()


def changed(dataset, *changes):
    sources = list(dataset.sources.values())
    sources[: len(changes)] = [replace(s, **change) for s, change in zip(sources, changes, strict=False)]
    return replace(dataset, sources={source.source_id: source for source in sources})


def test_each_source_gets_four_cells_and_a_sham(generated, phantoms, lora):
    assert generated.kind == "generated" and len(generated.sources) == 3
    for source_id, source in generated.sources.items():
        assert {pair.cell for pair in generated.pairs if pair.source_id == source_id} == {*CELLS, SHAM}
        assert sha256_file(generated.path(source.image)) == phantoms.sources[source_id].image.sha256
        assert source.labels == phantoms.sources[source_id].labels
    assert {Image.open(generated.path(pair.image)).size for pair in generated.pairs} == {(64, 64)}
    record = generated.provenance["generation"]
    assert (record["lora_sha256"], Recipe(**record["recipe"])) == (sha256_file(lora), Recipe.load("paper"))


def test_the_sham_is_at_the_sources_own_age_and_sex_if_known(edit, phantoms, tmp_path, requests):
    dataset = edit(tmp_path, changed(phantoms, {"age": 52.6, "sex": "male"}, {"age": None}), limit=2)
    cells, own = list(PEOPLE.values()), Person(52.6, "male")
    # The last is the way back, from the farthest cell.
    assert [(r.own, r.targets) for r in requests] == [(own, [*cells, own]), (None, cells), (cells[0], [own])]
    assert len(dataset.pairs) == 9 and all(request.mask.getbbox() for request in requests)


def test_the_way_back_is_measured_on_the_stored_images(generated):
    restored = []
    for source_id, trip in generated.provenance["round_trips"].items():
        source, there, back = (
            np.asarray(Image.open(generated.root / "images" / source_id / f"{name}.png"), float)
            for name in ("source", trip["cell"], "there_and_back")
        )
        restored.append(1 - np.abs(back - source).sum() / np.abs(there - source).sum())
    found = measure_strength(generated, Judge(generated, blind))["artefacts"]["restored"]
    assert (found["share"], found["n_sources"]) == (pytest.approx(np.mean(restored)), 3)


def test_a_released_recipe_keeps_its_hash(generated):
    # A folder resumes only under the hash that it was started with.
    assert generated.provenance["generation"]["recipe_sha256"].startswith("afef3d133998ebbe")


def test_batches_change_only_rounding(edit, generated, tmp_path):
    assert largest_difference(edit(tmp_path, options=GenerationOptions(batch_size=2)), generated) <= 1


@pytest.mark.slow
def test_shards_change_only_rounding(generated, phantoms, tiny_model, lora, tmp_path):
    flags = ["--dataset", phantoms.root, "--weights", lora, "--base-model", tiny_model, "--limit", 3]
    finished = launch_two_processes(
        "spinefairbench_harness", "generate", *flags, "--out", tmp_path / "sharded"
    )
    assert finished.stdout.count("3 sources, 12 edits and 3 shams") == 1
    assert "0/2" in finished.stderr  # The first process had two of the three sources.
    assert largest_difference(open_dataset(tmp_path / "sharded"), generated) <= 1


def test_a_rerun_edits_only_what_is_missing_or_damaged(edit, generated, tmp_path, requests):
    first = edit(tmp_path)
    check_dataset(first, Gates(lpips=False))
    first.path(first.pairs[0].image).write_bytes(b"cut short")
    requests.clear()
    again = edit(tmp_path)
    assert len(requests) == 1 and largest_difference(again, generated) == 0
    assert all("ssim" in pair.qc for pair in again.pairs)


def test_an_interrupted_job_resumes(edit, generated, tmp_path, monkeypatch):
    calls, original = [], DiffusionEditor.draft

    def interrupt_once(self, batch):
        calls.append(batch)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return original(self, batch)

    monkeypatch.setattr(DiffusionEditor, "draft", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        edit(tmp_path)
    assert not (tmp_path / "dataset.json").exists()
    assert edit(tmp_path).fingerprint == generated.fingerprint
    assert sum(len(batch[0].targets) == 5 for batch in calls) == 4


def test_other_weights_recipes_or_inputs_cannot_resume_a_job(edit, generated, phantoms, tiny_model, tmp_path):
    other = tiny_pipeline()
    other.unet.conv_in.bias.data += 1
    other.save_pretrained(tmp_path)
    for changes, message in [
        ({"overrides": {"seed": 1}}, "seed 42, not 1"),
        ({"weights": tiny_model, "base_model": None}, "lora_sha256"),
        ({"base_model": tmp_path}, "model_sha256"),
        ({"overrides": {"hold_exposure": True}}, "hold_exposure unset, not True"),
        ({"masks": "none"}, "inputs_sha256"),
        ({"dataset": changed(phantoms, {"age": 3})}, "inputs_sha256"),
        ({"options": GenerationOptions(precision="bf16")}, "precision fp32, not bf16"),
    ]:
        with pytest.raises(InputError, match=message):
            edit(generated.root, **changes)
    assert json.loads((generated.root / "generation.json").read_text())["recipe"]["seed"] == 42


def test_a_folder_of_other_files_is_left_alone(edit, phantoms):
    with pytest.raises(InputError, match="holds other files"):
        edit(phantoms.root)


def test_a_missing_mask_is_an_error_unless_none_is_wanted(edit, phantoms, tmp_path):
    dataset = changed(phantoms, {"mask": None, "outlines": ()})
    with pytest.raises(InputError, match="has no mask"):
        edit(tmp_path, dataset, limit=1)
    assert edit(tmp_path, dataset, limit=1, masks="none").provenance["masks"]["origins"] == {"none": 1}


def test_rule_1_drops_a_source(edit, phantoms, tmp_path):
    source = next(iter(phantoms.sources.values()))
    dataset = edit(tmp_path, changed(phantoms, {"outlines": source.outlines[:3]}), limit=2)
    assert dataset.provenance["masks"]["dropped_by_rule_1"] == {source.source_id: 3}
    assert len(dataset.sources) == 1


def test_weights_that_do_not_load_leave_nothing_behind(edit, tmp_path):
    (tmp_path / "lora").write_text("not weights")
    for name, message in [("lora", "not a safetensors file"), ("absent", "no weights there")]:
        with pytest.raises(InputError, match=message):
            edit(tmp_path / "out", weights=tmp_path / name)
    assert not (tmp_path / "out").exists()


def test_the_released_lora_must_have_its_published_hash(tiny_model, lora, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_: lora)
    with pytest.raises(InputError, match="not the file that the authors released"):
        weights.find_weights("released", tiny_model)
    monkeypatch.setattr(weights, "RELEASED_SHA256", sha256_file(lora))
    assert weights.find_weights("released", tiny_model) == weights.Weights(tiny_model, lora)


@pytest.mark.slow
def test_compiling_changes_only_rounding_and_a_short_batch_is_not_compiled_for(
    edit, generated, tmp_path, monkeypatch
):
    graphs, compile_ = [], torch.nn.Module.compile

    def backend(graph, _):
        graphs.append(len(batches))
        return graph

    batches, draft = [], DiffusionEditor.draft
    monkeypatch.setattr(
        DiffusionEditor, "draft", lambda self, batch: batches.append(batch) or draft(self, batch)
    )
    monkeypatch.setattr(torch.nn.Module, "compile", lambda self: compile_(self, backend=backend))
    compiled = edit(tmp_path, options=GenerationOptions(batch_size=2, compile=True))
    assert largest_difference(compiled, generated) <= 1
    assert len(graphs) >= 3 and set(graphs) == {1} and len(batches) == 4
