"""The commands in the order that a user runs them."""

import json

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_dataset.store import open_dataset
from spinefairbench_generator.editing import Recipe
from spinefairbench_generator.editing.denoising import DiffusionEditor
from spinefairbench_generator.editing.finishing import edit
from spinefairbench_generator.editing.requests import Request
from spinefairbench_generator.lora import merge_lora
from spinefairbench_generator.prompts import Person
from spinefairbench_generator.train import TrainingOptions, train_generator
from spinefairbench_generator.weights import LORA_FILE
from tests.support.diffusion import stable_diffusion_architecture
from tests.support.training import BRIEF, set_flags


def test_train_generate_qc_freeze_run_score(cli, phantoms, tiny_model, tmp_path):
    model, pairs, frozen, run, scores = (
        tmp_path / name for name in ("model", "pairs", "frozen", "run", "s.json")
    )
    # A random autoencoder destroys an image, so only an edit that keeps the source's detail can pass QC.
    recipe = set_flags({"keep_detail": True, "strength": 0.06})
    commands = [
        ["train", "--dataset", phantoms.root, "--out", model, "--base-model", tiny_model, *set_flags(BRIEF)],
        [
            "generate",
            "--dataset",
            phantoms.root,
            "--out",
            pairs,
            "--weights",
            model,
            "--batch-size",
            6,
            *recipe,
        ],
        ["qc", pairs, "--no-lpips"],
        ["freeze", pairs, "--out", frozen, "--allow-no-lpips"],
        ["run", "--dataset", frozen, "--model", "sim/fair", "--out", run],
        ["score", run, "--output", scores, "--bootstrap-iterations", 200],
    ]
    for command in commands:
        finished = cli(*command)
        assert finished.code == 0, finished.err

    generated = open_dataset(pairs)
    trained_on = json.loads((model / "training.json").read_text())["split"]["train"]
    assert {pair.source_id for pair in generated.pairs if "trained_on" in pair.flags} == set(trained_on)
    assert len({pair.image.sha256 for pair in generated.pairs if pair.cell != "sham"}) == 48
    passed = {pair.pair_id for pair in generated.pairs if pair.qc["passed"] is not False}
    assert {pair.pair_id for pair in open_dataset(frozen).pairs} == passed
    assert (frozen / "croissant.json").is_file()
    effects = json.loads(scores.read_text())["audit"]["effects"]
    assert max(effect["n_sources"] for effect in effects) == 12


@pytest.mark.slow
def test_one_training_step_and_one_edit_on_the_real_architecture(tmp_path):
    pipeline = stable_diffusion_architecture()
    assert sum(weight.numel() for weight in pipeline.unet.parameters()) == 859_520_964
    pipeline.save_pretrained(tmp_path / "base")
    phantoms = prepare_phantoms(2, tmp_path / "phantoms", size=512)
    # The step's sample grid is five more edits, so they are kept to one denoising step each.
    (tmp_path / "samples.yaml").write_text("strength: 0.02\nguidance: 1")
    overrides = {
        "batch_size": 1,
        "epochs": 1,
        "cycle_steps": 0,
        "sample_recipe": str(tmp_path / "samples.yaml"),
    }
    options = TrainingOptions(gradient_checkpointing=True, report_to="none")
    train_generator(
        phantoms.root, tmp_path / "out", overrides=overrides, base_model=tmp_path / "base", options=options
    )

    # The authors' file has the same 256 tensors: 51 MB in fp32.
    tensors = load_file(tmp_path / "out" / LORA_FILE)
    assert len(tensors) == 256 and all(tensor.any() for tensor in tensors.values())
    assert 4 * sum(map(torch.numel, tensors.values())) == pytest.approx(51_063_160, rel=0.001)

    source = next(iter(phantoms.sources.values()))
    image, mask = (Image.open(phantoms.path(file)) for file in (source.image, source.mask))
    merge_lora(pipeline.unet, tmp_path / "out" / LORA_FILE)
    request, recipe = Request(image, [Person(75, "female")], mask=mask.convert("L")), Recipe.load()
    (edited,) = edit(DiffusionEditor(pipeline, recipe), request, recipe)
    assert edited.size == (512, 512) and np.asarray(edited).std() > 1
