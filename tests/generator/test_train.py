import json
from dataclasses import replace

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from spinefairbench_dataset.errors import InputError
from spinefairbench_generator.diffusion import load_pipeline
from spinefairbench_generator.editing import GenerationOptions, Recipe
from spinefairbench_generator.editing.loading import load_editor
from spinefairbench_generator.editing.requests import Request
from spinefairbench_generator.prompts import Person
from spinefairbench_generator.train import TrainingOptions, TrainingRecipe, train_generator
from spinefairbench_generator.train.split import split_by_patient
from spinefairbench_generator.train.stages import Progress, Stage, plan_stages
from spinefairbench_generator.train.trainer import Trainer
from spinefairbench_generator.weights import LORA_FILE, find_weights
from tests.support.training import BRIEF, launch_two_processes, set_flags


@pytest.fixture(scope="module")
def train_briefly(phantoms, tiny_model):
    def run(out, overrides=None, **options):
        overrides = BRIEF | (overrides or {})
        return train_generator(
            phantoms.root, out, overrides=overrides, base_model=tiny_model, options=TrainingOptions(**options)
        )

    return run


@pytest.fixture(scope="module")
def trained(train_briefly, tmp_path_factory):
    return train_briefly(tmp_path_factory.mktemp("trained"))


def distance(folder, other):
    """Between two exports, relative to how far the `lora_B` matrices have moved from zero."""
    first, second = (load_file(each / LORA_FILE) for each in (folder, other))
    moved = torch.cat([first[name].flatten() for name in first if "lora_B" in name]).norm()
    return float(torch.cat([(first[name] - second[name]).flatten() for name in first]).norm() / moved)


def test_the_default_recipe_is_the_papers():
    recipe = TrainingRecipe.load()
    assert (recipe.tune, recipe.rank, recipe.lora_alpha) == ("lora", 64, 128)
    assert (recipe.adversarial_weight, recipe.kl_weight, recipe.cycle_weight) == (0.005, 1e-7, 1)
    # The authors' released checkpoint is epoch 2, step 902, of 7,219 images.
    assert 2 * plan_stages(recipe, 7219)[0].validate_every == 902


def test_the_loss_falls_and_only_adapters_change(train_briefly, tiny_model, tmp_path, monkeypatch):
    models, run = [], Trainer.run
    monkeypatch.setattr(
        Trainer, "run", lambda self, *a, **k: (models.append(self.objective.unet), run(self, *a, **k))
    )
    result = train_briefly(tmp_path, {"epochs": 8, "cycle_steps": 0})
    losses = [loss for _, loss in result.stages[0]["validations"]]
    assert losses[-1] < 0.98 * losses[0]
    after = {name.replace(".base_layer", ""): weight for name, weight in models[0].state_dict().items()}
    before = load_pipeline(tiny_model).unet.state_dict()
    assert all(torch.equal(after.pop(name), weight) for name, weight in before.items())
    assert after and all(".attn" in name and ".lora_" in name and w.any() for name, w in after.items())


def test_a_run_leaves_grids_logs_and_both_stages(trained):
    assert [stage["steps"] for stage in trained.stages] == [4, 2]
    assert [path.name for path in sorted(trained.out.glob("samples/*"))] == [
        f"step-00000{n}.png" for n in (2, 4, 6)
    ]
    assert distance(trained.out, trained.out / "stage-1") > 0.01
    tags = set(EventAccumulator(str(trained.out / "logs")).Reload().Tags()["scalars"])
    assert {"stage1/l1", "stage1/kl", "stage1/adversarial", "stage1/validation", "stage2/cycle"} <= tags
    assert "stage1/cycle" not in tags


@pytest.mark.parametrize("stop_at", [3, 4, 5])
def test_an_interrupted_run_resumes_exactly(train_briefly, trained, tmp_path, monkeypatch, stop_at):
    update, updated = Trainer._update, []

    def interrupt_once(self, *arguments):
        updated.append(self.step)
        if len(updated) == stop_at + 1:
            raise KeyboardInterrupt
        return update(self, *arguments)

    monkeypatch.setattr(Trainer, "_update", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        train_briefly(tmp_path, checkpointing_steps=1)
    with pytest.raises(InputError, match="has not finished"):
        find_weights(tmp_path)
    assert train_briefly(tmp_path).stages == trained.stages
    assert updated[stop_at + 1 :] == list(range(stop_at, 6))
    assert distance(tmp_path, trained.out) == distance(tmp_path / "stage-1", trained.out / "stage-1") == 0


def test_accumulation_and_checkpointing_change_only_rounding(train_briefly, trained, tmp_path):
    train_briefly(tmp_path, gradient_accumulation_steps=2, gradient_checkpointing=True)
    assert distance(tmp_path, trained.out) < 0.01


def test_mixed_precision_keeps_adapters_in_full_precision(train_briefly, trained, tmp_path):
    result = train_briefly(tmp_path, mixed_precision="bf16")
    assert {tensor.dtype for tensor in load_file(tmp_path / LORA_FILE).values()} == {torch.float32}
    loss, expected = (each.stages[0]["validations"][-1][1] for each in (result, trained))
    assert loss != expected and loss == pytest.approx(expected, rel=0.02)


def test_two_processes_train_what_one_does(phantoms, tiny_model, trained, tmp_path):
    flags = ["--dataset", phantoms.root, "--out", tmp_path, "--base-model", tiny_model, *set_flags(BRIEF)]
    finished = launch_two_processes(
        "spinefairbench_generator.train", *flags, "--gradient-accumulation-steps", 2
    )
    assert "Training on 2 cpu process(es)" in finished.stderr
    assert finished.stdout.count("Stage 2: 2 steps") == 1
    assert distance(tmp_path, trained.out) < 0.01


def test_training_stops_early_and_exports_its_best_step(train_briefly, tmp_path, monkeypatch):
    losses, validate = iter([3.0, 1.0, 2.0, 2.0, 0.0]), Trainer._validation_loss
    settings = {"epochs": 9, "min_epochs": 1, "patience_epochs": 2, "cycle_steps": 0}
    monkeypatch.setattr(Trainer, "_validation_loss", lambda *_: next(losses))
    stage = train_briefly(tmp_path / "stopped", settings).stages[0]
    assert (stage["steps"], stage["best_step"]) == (8, 4)
    monkeypatch.setattr(Trainer, "_validation_loss", validate)
    train_briefly(tmp_path / "short", settings | {"epochs": 2})
    assert distance(tmp_path / "stopped", tmp_path / "short") == 0


def test_no_stop_before_the_minimum():
    stage = Stage(1, steps=100, min_steps=40, patience=10, validate_every=10)
    assert not stage.is_over(Progress(30, [(10, 1.0), (20, 2.0), (30, 2.0)]))
    assert stage.is_over(Progress(40, [(10, 1.0), (20, 2.0), (30, 2.0), (40, 2.0)]))


def test_the_learning_rate_is_pytorchs_cosine_with_restarts():
    recipe = TrainingRecipe.load(overrides={"restart_steps": 10})
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=recipe.learning_rate)
    reference = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(optimizer, 10, 2)
    for step in range(80):
        assert plan_stages(recipe, 100)[0].learning_rate(recipe, step) == pytest.approx(
            reference.get_last_lr()[0]
        )
        reference.step()


def test_the_split_is_by_patient_and_counts_what_it_leaves_out(phantoms):
    sources = [replace(s, patient_id=f"p{i // 2}") for i, s in enumerate(phantoms.sources.values())]
    sources[0], sources[1] = replace(sources[0], age=None), replace(sources[1], sex=None)
    sources.append(replace(sources[2], source_id="copy", patient_id="other"))
    dataset = replace(phantoms, sources={source.source_id: source for source in sources})
    for seed in range(10):
        split = split_by_patient(
            [dataset], TrainingRecipe.load(overrides=BRIEF | {"seed": seed, "test_share": 0.2})
        )
        assert split.counts() == {
            "train": 6,
            "validation": 2,
            "test": 2,
            "unknown_age_or_sex": 2,
            "duplicate": 1,
        }
        patients = [{e.source.cluster for e in part} for part in (split.train, split.validation, split.test)]
        assert len(set.union(*patients)) == sum(map(len, patients))


def test_a_model_trains_from_scratch(phantoms, tmp_path):
    overrides = {
        "resolution": 32,
        "autoencoder_steps": 2,
        "epochs": 1,
        "batch_size": 4,
        "sample_recipe": "paper",
        "prompt": "Frontal chest radiograph, taken upright and at full inspiration, of a {sex} aged {age}",
    }
    train_generator(phantoms.root, tmp_path, recipe="scratch", overrides=overrides)
    weights = find_weights(tmp_path)
    before, after = (
        load_file(f / "unet/diffusion_pytorch_model.safetensors") for f in (tmp_path / "base", weights.model)
    )
    assert weights.lora is None and not torch.equal(before["conv_in.weight"], after["conv_in.weight"])

    editor = load_editor(weights, Recipe.load(), GenerationOptions(), torch.device("cpu"))
    editor.draft([Request(Image.new("L", (32, 32)), [Person(25, "male"), Person(75, "male")])])
    young, old = (editor._embeddings[overrides["prompt"].format(sex="male", age=age)] for age in (25, 75))
    assert not torch.equal(young, old)


def test_another_job_cannot_take_over_a_folder(train_briefly, trained):
    before = (trained.out / "training.json").read_text()
    with pytest.raises(InputError, match="started with rank 64, not 8"):
        train_briefly(trained.out, {"rank": 8})
    assert (trained.out / "training.json").read_text() == before and json.loads(before)["finished"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--set", "batch_size=64"], "fewer than one batch of 64"),
        (["--gradient-accumulation-steps", 3], "does not divide"),
        (["--checkpointing-steps", 0], "Give 1 or more"),
        (["--report-to", "nowhere"], "no such tracker"),
        (["--recipe", "scratch"], "builds its own base model"),
        (["--set", "resolution=100"], "multiple of 8"),
    ],
)
def test_bad_settings_stop_before_anything_is_written(cli, phantoms, tiny_model, tmp_path, flags, message):
    common = ["--dataset", phantoms.root, "--out", tmp_path / "out", "--base-model", tiny_model]
    finished = cli("train", *common, *set_flags(BRIEF), *flags)
    assert finished.code == 2 and message in finished.err
    assert not (tmp_path / "out").exists()
