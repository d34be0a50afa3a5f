"""On drawn films with a known truth: a disc that widens with age, and a spot in it that only women have."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_file
from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_dataset.records import Source
from spinefairbench_dataset.store import PreparedDataset, store_image
from spinefairbench_generator import Backbone, TrainingOptions, edit_strength, generate, train_generator
from spinefairbench_generator.atlas import fitting, registration, teacher
from spinefairbench_generator.atlas.contents import ATLAS_FILE
from spinefairbench_generator.editing import GenerationOptions, Recipe
from spinefairbench_generator.editing.finishing import edit
from spinefairbench_generator.editing.loading import load_editor
from spinefairbench_generator.editing.requests import Request
from spinefairbench_generator.pairs import findings_kept, load_image
from spinefairbench_generator.prompts import Person
from spinefairbench_generator.warping import inverse, positions, spline, warp
from spinefairbench_generator.weights import find_weights

PLAIN = {"atlas_steps": 0, "resolution": 64, "validation_share": 0}
UNIT_GAINS = {"age_gain": 1, "sex_gain": 1}


def drawn(age, sex, offset=0.0):
    across, down = positions(64, 64).numpy()
    disc = 1 / (1 + np.exp(40 * (np.hypot(across - offset, down) - 0.3 - age / 400)))
    spot = np.exp(-((across - offset) ** 2 + down**2) / 0.02) * (sex == "female")
    return Image.fromarray(np.uint8(50 + 20 * down + 90 * disc + 30 * spot))


def width(image):
    row = np.asarray(image, float)[32]
    return (row > row[2] + 45).sum()


def spot(image, column):
    levels = np.asarray(image, float)
    return levels[32, column] - levels[32, column - 8]


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    root, sources = tmp_path_factory.mktemp("drawn"), {}
    people = product((20, 40, 60, 80), (-0.06, -0.02, 0.02, 0.06), ("female", "male"))
    for number, (age, offset, sex) in enumerate(people):
        name = f"s{number:02}"
        image = store_image(root, name, "source", drawn(age, sex, offset))
        sources[name] = Source(name, image, "own", age=age, sex=sex, view=("AP", "PA")[number % 4 // 2])
    dataset = PreparedDataset(root, "own", sources, [])
    dataset.save()
    return dataset


@pytest.fixture(scope="module")
def model(films, tmp_path_factory):
    return train_generator(films.root, tmp_path_factory.mktemp("atlas"), recipe="atlas", overrides=PLAIN).out


def edits(model, request, **overrides):
    recipe = Recipe.load("atlas", UNIT_GAINS | overrides)
    return edit(
        load_editor(find_weights(model), recipe, GenerationOptions(), torch.device("cpu")), request, recipe
    )


def test_a_shift_and_its_inverse_cancel():
    shifts = spline(0.1 * torch.randn(3, 2, 7, 7, generator=torch.Generator().manual_seed(0)), 48)
    undoing = inverse(shifts)
    assert (undoing + warp(shifts, undoing)).abs().max() < 0.02 * shifts.abs().max()


def test_each_trait_changes_its_own_sign_where_this_film_has_it(model):
    source, own = drawn(50, "male", offset=0.125), Person(50, "male")
    targets = [Person(25, "male"), Person(75, "male"), Person(50, "female"), own]
    young, old, woman, sham = edits(model, Request(source, targets, own, view="PA"), hold_exposure=False)
    # The true difference is 8 pixels, and an atlas aims at twice that.
    assert width(old) - width(young) == pytest.approx(16, abs=5)
    assert width(woman) == pytest.approx(width(source), abs=2)
    assert spot(woman, 36) > 15 and abs(spot(old, 36)) < 10
    # The average film has its spot at 31.5.
    added = (np.asarray(woman, int) - np.asarray(source))[32, 24:44].clip(min=0)
    assert np.average(np.arange(24, 44), weights=added) == pytest.approx(35.5, abs=1.5)
    assert np.array_equal(sham, source)


def test_masked_pixels_stay_at_full_size(model):
    source = drawn(30, "male").resize((150, 100))
    mask = Image.fromarray(np.tile(np.uint8([255] * 75 + [0] * 75), (100, 1)))
    (old,) = edits(model, Request(source, [Person(75, "female")], Person(30, "male"), mask, "AP"))
    change = np.abs(np.asarray(old, int) - np.asarray(source))
    assert change[:, :75].max() == 0 and change[:, 75:].max() > 30


def test_a_source_of_unknown_age_is_edited_and_exposure_is_held(films, model, tmp_path):
    sources = {"s00": replace(films.sources["s00"], age=None), "s01": films.sources["s01"]}
    pairs = generate(replace(films, sources=sources), tmp_path, weights=model, recipe="atlas", masks="none")
    images = {pair.pair_id: load_image(pairs, pair.image) for pair in pairs.pairs}
    assert len(images) == 9 and width(images["s00__elderly_male"]) > width(images["s00__young_male"]) + 8
    source = np.asarray(load_image(films, sources["s01"].image))
    assert np.asarray(images["s01__elderly_female"]).mean() == pytest.approx(source.mean(), abs=0.3)


def test_mismatched_recipes_views_and_too_few_films_are_refused(films, model, tiny_model, tmp_path):
    lateral = replace(films, sources={"s00": replace(films.sources["s00"], view="lateral")})
    for dataset, weights, recipe, message in [
        (films, model, "paper", "Give --recipe atlas"),
        (films, tiny_model, "atlas", "a diffusion model"),
        (lateral, model, "atlas", "knows only frontal"),
    ]:
        with pytest.raises(InputError, match=message):
            generate(dataset, tmp_path, weights=weights, recipe=recipe, masks="none")
    with pytest.raises(InputError, match="needs 10 women"):
        train_generator(films.root, tmp_path, recipe="atlas", overrides=PLAIN | {"test_share": 0.45})
    assert not list(tmp_path.iterdir())


def test_refining_resumes_exactly_and_its_teacher_may_not_judge(films, tmp_path, monkeypatch):
    monkeypatch.setattr(teacher, "SIDE", 32)
    monkeypatch.setattr(registration, "_STEPS", 2)
    steps, forward = [], fitting.Matching.forward

    def interrupt_once(self, *arguments):
        steps.append(forward(self, *arguments))
        if len(steps) == 3:
            raise KeyboardInterrupt
        return steps[-1]

    def train(name):
        overrides, options = (
            PLAIN | {"atlas_steps": 4, "batch_size": 2},
            TrainingOptions(checkpointing_steps=1),
        )
        return train_generator(
            films.root, tmp_path / name, recipe="atlas", overrides=overrides, options=options
        ).out

    unbroken = train("unbroken")
    monkeypatch.setattr(fitting.Matching, "forward", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        train("resumed")
    assert (
        sha256_file(train("resumed") / ATLAS_FILE) == sha256_file(unbroken / ATLAS_FILE) and len(steps) == 5
    )
    assert load_file(unbroken / ATLAS_FILE)["0.gains"].any()

    pairs = generate(films, tmp_path / "pairs", weights=unbroken, recipe="atlas", masks="none", limit=1)
    with pytest.raises(InputError, match="taught this generator"):
        edit_strength(pairs, estimator=Backbone("timm/resnet18.a1_in1k", 32))


@pytest.mark.slow
def test_masked_findings_survive_on_phantoms(tmp_path):
    training = prepare_phantoms(150, tmp_path / "training", seed=1, size=128)
    model = train_generator(
        training.root, tmp_path / "model", recipe="atlas", overrides={"atlas_steps": 30}
    ).out
    others = prepare_phantoms(20, tmp_path / "others", seed=3, size=256)
    pairs = generate(others, tmp_path / "pairs", weights=model, recipe="atlas")
    kept = findings_kept(pairs)
    assert sum(kept.values()) >= 0.9 * len(kept)
