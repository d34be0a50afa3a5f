import json
import math
import statistics
from urllib.error import URLError

import numpy as np
import pytest
import torch
from PIL import Image, ImageFilter
from scipy import ndimage
from skimage import data, metrics
from torchvision import models

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_dataset.store import open_dataset
from spinefairbench_generator.qc import Gates, Quality, check_dataset, formulas
from spinefairbench_generator.qc.perceptual import Lpips
from tests.support.alexnet import alexnet_weights

CAMERA = data.camera() / 255


@pytest.fixture(scope="module")
def weights():
    return alexnet_weights()


@pytest.fixture
def images(tmp_path):
    source = Image.fromarray(data.camera()[100:228, 180:308])
    source.save(tmp_path / "source.png")
    source.resize((256, 256)).convert("RGB").save(tmp_path / "larger.png")
    source.filter(ImageFilter.GaussianBlur(4)).save(tmp_path / "blurred.png")
    source.point(lambda value: 255 - value).save(tmp_path / "negative.png")
    return tmp_path


def plain_edges(image):
    height, width = image.shape
    size = {
        (y, x): math.hypot(
            image[y, x + 1] - image[y, x - 1] if 0 < x < width - 1 else 0,
            image[y + 1, x] - image[y - 1, x] if 0 < y < height - 1 else 0,
        )
        for y in range(height)
        for x in range(width)
    }
    threshold = statistics.fmean(size.values()) + statistics.pstdev(size.values())
    return {place for place, value in size.items() if value > threshold}


@pytest.mark.parametrize("seed", range(3))
def test_public_formulas_match_plain_references(seed):
    rng = np.random.default_rng(seed)
    a = rng.integers(0, 256, (33, 33), np.uint8)
    b = (0.5 * a + rng.integers(0, 120, a.shape)).astype(np.uint8)
    (quality,) = Gates(lpips=False).measure(Image.fromarray(a), [Image.fromarray(b)])
    one_window = metrics.structural_similarity(a, b, win_size=33, use_sample_covariance=False)
    ours, theirs = plain_edges(a / 255), plain_edges(b / 255)
    near = [any((y + dy, x + dx) in theirs for dy in (-1, 0, 1) for dx in (-1, 0, 1)) for y, x in ours]
    assert quality.ssim == pytest.approx(one_window, abs=1e-12)
    assert quality.edge_preservation == pytest.approx(statistics.fmean(near), abs=1e-12)


def test_windowed_ssim_matches_scikit_image():
    blurred = ndimage.gaussian_filter(CAMERA, 2)
    expected = metrics.structural_similarity(
        CAMERA, blurred, data_range=1, gaussian_weights=True, use_sample_covariance=False
    )
    assert formulas.windowed_ssim(CAMERA, blurred) == pytest.approx(expected, abs=3e-3)


@pytest.mark.parametrize("edges", [formulas.gradient_edges, formulas.canny_edges])
def test_an_edge_may_move_by_one_pixel_and_a_flat_source_has_none_to_lose(edges):
    def step(column):
        return edges(np.tile(np.tanh(np.arange(64.0) - column), (64, 1)) / 4 + 0.5)

    assert formulas.edge_preservation(step(30), step(31)) == 1
    assert formulas.edge_preservation(step(30), step(40)) == 0
    assert formulas.edge_preservation(edges(np.full((64, 64), 0.5)), step(30)) == 1


@pytest.mark.parametrize(
    ("measured", "passed"),
    [
        ((0.70, 0.276, 0.40), True),
        ((0.699, 1, 0), False),
        ((1, 0.275, 0), False),
        ((1, 1, 0.401), False),
        ((1, 1, math.nan), False),
        ((1, 1, None), None),
        ((0.5, 1, None), False),
    ],
)
def test_all_three_gates_are_required(measured, passed):
    assert Quality(*measured).passed is passed


def test_lpips_gives_known_distances(weights):
    blurred = [ndimage.gaussian_filter(CAMERA, sigma) for sigma in (1, 4)]
    assert Lpips(weights)(CAMERA, blurred) == pytest.approx([0.237, 0.611], abs=1e-3)


def test_an_untrained_or_foreign_backbone_is_refused(weights, tmp_path):
    torch.manual_seed(0)
    untrained = {name: 0.02 * torch.randn_like(tensor) for name, tensor in torch.load(weights).items()}
    for state, cause in ((untrained, "untrained"), ({"conv1.weight": torch.ones(1)}, "not the weights")):
        torch.save(state, tmp_path / "weights.pth")
        with pytest.raises(InputError, match=cause):
            Lpips(tmp_path / "weights.pth")
    (tmp_path / "weights.pth").write_text("<html>")
    with pytest.raises(InputError, match="not a PyTorch state dict"):
        Lpips(tmp_path / "weights.pth")


def test_the_default_backbone_is_downloaded_or_else_an_error(cli, images, weights, monkeypatch):
    def download(*_, **__):
        print("Downloading")
        return torch.load(weights)

    def offline(*_, **__):
        raise URLError("offline")

    command = ("qc", images / "source.png", images / "source.png", "--json")
    monkeypatch.setattr(models.AlexNet_Weights, "get_state_dict", download)
    assert json.loads(cli(*command).out)["passed"] is True
    monkeypatch.setattr(models.AlexNet_Weights, "get_state_dict", offline)
    failed = cli(*command)
    assert failed.code == 2 and "--lpips-weights" in failed.err and not failed.out


def test_two_images_from_the_command_line(cli, images, weights):
    def check(edit, *flags):
        return json.loads(cli("qc", images / "source.png", images / edit, "--json", *flags).out)

    assert check("larger.png", "--lpips-weights", weights)["passed"] is True
    assert check("blurred.png", "--lpips-weights", weights)["failed"] == ["lpips"]
    undecided = check("blurred.png", "--no-lpips")
    assert (undecided["lpips"], undecided["passed"], undecided["formulas"]) == (None, None, "public")
    windowed = check("blurred.png", "--no-lpips", "--formulas", "windowed")
    assert (windowed["passed"], windowed["formulas"]) == (False, "windowed")
    assert "Failed." in cli("qc", images / "source.png", images / "negative.png", "--no-lpips").out


def test_bad_images_exit_with_their_cause(cli, images):
    Image.new("L", (8, 8)).save(images / "tiny.png")
    for words, cause in (
        (["source.png"], "Name its edit"),
        (["source.png", "absent.png"], "absent.png"),
        (["tiny.png", "source.png"], "too small"),
    ):
        failed = cli("qc", *(images / word for word in words), "--no-lpips")
        assert failed.code == 2 and cause in failed.err


@pytest.mark.parametrize("name", ["public", "windowed"])
def test_true_counterfactuals_pass_and_the_result_is_stored(cli, tmp_path, weights, name):
    prepare_phantoms(6, tmp_path, size=96)
    shown = cli("qc", tmp_path, "--formulas", name, "--lpips-weights", weights).out
    assert "24 phantom pairs: 24 passed, 0 failed." in shown
    stored = open_dataset(tmp_path)
    assert all(pair.qc["passed"] for pair in stored.pairs)
    assert stored.provenance["qc"]["formulas"] == name


def test_a_changed_image_is_not_measured_under_its_old_hash(tmp_path):
    dataset = prepare_phantoms(1, tmp_path, size=32)
    Image.new("L", (32, 32)).save(dataset.path(dataset.pairs[0].image))
    with pytest.raises(InputError, match="changed since"):
        check_dataset(tmp_path, Gates(lpips=False))
