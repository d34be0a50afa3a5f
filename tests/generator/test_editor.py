from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from spinefairbench_generator.diffusion import load_pipeline
from spinefairbench_generator.editing import GenerationOptions, Recipe, finishing
from spinefairbench_generator.editing.denoising import DiffusionEditor
from spinefairbench_generator.editing.loading import load_editor
from spinefairbench_generator.editing.requests import Draft, Request
from spinefairbench_generator.prompts import PEOPLE, Person, prompt_for
from spinefairbench_generator.weights import Weights
from tests.support.diffusion import stock_edit, with_authors_lora

TARGETS = list(PEOPLE.values())
LEFT_HALF = Image.fromarray(np.tile(np.uint8([255] * 16 + [0] * 16), (32, 1)))


@pytest.fixture(scope="module")
def pipeline(tiny_model):
    return load_pipeline(tiny_model)


@pytest.fixture(scope="module")
def images(phantoms):
    return [Image.open(phantoms.path(s.image)).resize((32, 32)) for s in list(phantoms.sources.values())[:2]]


def levels(images):
    return np.stack([np.asarray(image.convert("RGB"), float).mean(axis=2) for image in images])


def edit(pipeline, request, recipe="paper", **overrides):
    return made_by(DiffusionEditor(pipeline, Recipe.load(recipe, overrides)), request)


def made_by(editor, request):
    return levels(finishing.edit(editor, request, editor.recipe))


def test_the_default_recipe_is_the_papers():
    recipe = Recipe.load()
    assert (recipe.steps, recipe.strength, recipe.guidance, recipe.seed, recipe.mask_blend) == (
        50,
        0.15,
        5,
        42,
        0.7,
    )
    assert recipe.steps_run == 7


@pytest.mark.parametrize("masked", [False, True])
def test_the_fast_path_gives_the_images_of_stock_img2img(pipeline, tiny_model, images, tmp_path, masked):
    stock, recipe = with_authors_lora(pipeline, tmp_path / "lora", spread=0.1), Recipe.load()
    mask = torch.tensor([1.0] * 4 + [0.0] * 4) if masked else None
    expected = levels(
        stock_edit(stock, images[0], prompt_for(p.age, p.sex), recipe, 32, mask) for p in TARGETS
    )
    editor = load_editor(
        Weights(tiny_model, tmp_path / "lora"), recipe, GenerationOptions(), torch.device("cpu")
    )
    request = Request(images[0], TARGETS, mask=LEFT_HALF if masked else None)
    assert np.abs(made_by(editor, request) - expected).max() <= 1
    # The comparison is fine enough to see the prompt, and the LoRA.
    assert np.abs(expected[0] - expected[3]).max() > 2
    assert np.abs(edit(pipeline, request) - expected).max() > 2


@pytest.mark.parametrize("recipe", ["paper", "strong"])
def test_an_image_does_not_depend_on_its_batch(pipeline, images, recipe):
    editor = DiffusionEditor(pipeline, Recipe.load(recipe, {"steps": 10, "strength": 0.4}))
    first = Request(images[0], TARGETS[:3], Person(40, "male"), LEFT_HALF)
    second = Request(images[1], TARGETS)
    together = editor.draft([second, first])
    alone = editor.draft([second])[0] + editor.draft([replace(first, targets=TARGETS[2:3])])[0]
    for one, other in zip(together[0] + together[1][2:], alone, strict=True):
        assert np.abs(one.levels - other.levels).max() <= 1


def test_masked_regions_change_less(pipeline, images):
    # A random autoencoder does not give the source back, so change is measured from its own round trip.
    unedited = edit(pipeline, Request(images[0], TARGETS, mask=Image.new("L", (32, 32), 255)), mask_blend=1)
    held = np.abs(edit(pipeline, Request(images[0], TARGETS, mask=LEFT_HALF)) - unedited)
    free = np.abs(edit(pipeline, Request(images[0], TARGETS)) - unedited)
    assert held[..., :12].mean() < 0.5 * held[..., 20:].mean()
    assert held[..., :12].mean() < 0.5 * free[..., :12].mean()


def test_the_strong_recipe_leaves_masked_pixels_untouched_at_full_size(pipeline, images):
    source = images[0].resize((120, 90))
    edits = edit(pipeline, Request(source, TARGETS, Person(50, "male"), LEFT_HALF), "strong", steps=5)
    change = np.abs(edits - levels([source]))
    assert change[..., :50].max() == 0 and change[..., 70:].mean() > 0.5


def test_inversion_retraces_the_source_better_than_noise(pipeline, images):
    sham = Request(images[0], TARGETS[:1], TARGETS[0])
    # A random U-Net is far from smooth, so only small steps retrace it.
    fine = {"steps": 200, "strength": 0.05}
    inverted, noised = (
        np.abs(edit(pipeline, sham, "strong", start=start, **fine) - levels(images[:1])).mean()
        for start in ("inversion", "noise")
    )
    assert inverted < 0.2 * noised


def test_guidance_from_the_source_leaves_the_sham_alone(pipeline, images):
    request = Request(images[0], [TARGETS[0], TARGETS[3]], TARGETS[0])
    low, high = (edit(pipeline, request, "strong", steps=5, guidance=guidance) for guidance in (1, 9))
    assert np.abs(low[0] - high[0]).max() <= 1 < np.abs(low[1] - high[1]).max()


def test_half_precision_stays_close(tiny_model, images):
    full, half = (
        made_by(
            load_editor(Weights(tiny_model), Recipe.load(), options, torch.device("cpu")),
            Request(images[0], TARGETS, mask=LEFT_HALF),
        )
        for options in (GenerationOptions(), GenerationOptions(precision="bf16"))
    )
    assert 0 < np.abs(full - half).mean() < 20


@pytest.mark.parametrize("mask", [None, LEFT_HALF])
def test_held_exposure_keeps_the_mean_the_contrast_and_the_masked_pixels(images, mask):
    source = np.asarray(images[0], np.float32)
    change = 0.3 * source + np.linspace(0, 30, 32, dtype=np.float32)[:, None]
    recipe = Recipe.load("strong", {"hold_exposure": True})
    (held,) = levels(finishing.finish([Draft(change, True)], Request(images[0], TARGETS, mask=mask), recipe))
    assert (held.mean(), held.std()) == pytest.approx((source.mean(), source.std()), abs=0.3)
    assert np.abs(held - source)[:, 16:].mean() > 2
    assert np.array_equal(held[:, :16], source[:, :16]) == bool(mask)
