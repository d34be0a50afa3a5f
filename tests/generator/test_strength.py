import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_dataset.records import SHAM
from spinefairbench_dataset.release.join import prepare_release
from spinefairbench_dataset.store import open_dataset, store_image
from spinefairbench_generator.pairs import load_image
from spinefairbench_generator.strength import Backbone, Judge, edit_strength, measure_strength
from spinefairbench_generator.strength.heads import Heads
from tests.support.bundle import make_bundle
from tests.support.estimators import blind, phantom_reader

RESNET = "timm/resnet18.a1_in1k"
READER = "tests.support.estimators:phantom_reader"


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    return prepare_phantoms(50, tmp_path_factory.mktemp("cohort"), size=64)


@pytest.fixture(scope="module")
def judge(cohort):
    return Judge(cohort, Backbone(RESNET, 64))


def with_images(dataset, image_of):
    return replace(dataset, pairs=[replace(pair, image=image_of(pair)) for pair in dataset.pairs])


def test_true_counterfactuals_deliver_about_all_of_the_change(cohort, judge):
    result = measure_strength(cohort, judge)
    assert result["estimator"]["age"]["mae"] < result["estimator"]["age"]["mae_of_median"] / 2
    for axis in ("age", "sex"):
        assert result[axis]["share"] > 0.7
        assert result[axis]["of_range"]["share"] == pytest.approx(1, abs=0.15)


def test_features_are_computed_once_for_the_same_weights_and_pixels(cohort, judge, monkeypatch):
    looked, look = [], Backbone.__call__
    monkeypatch.setattr(
        Backbone, "__call__", lambda self, images: looked.extend(images) or look(self, images)
    )
    monkeypatch.setattr(Heads, "fit", lambda *_: judge._heads)
    backbone = Backbone(RESNET, 64)
    source = next(iter(cohort.sources.values()))
    (damaged,) = cohort.root.glob(f".cache/*/{backbone.key}/{source.image.sha256}.npy")
    damaged.write_bytes(damaged.read_bytes()[:200])
    assert Judge(cohort, backbone).reference.held_out == pytest.approx(judge.reference.held_out, abs=1e-3)
    assert len(looked) == 1

    retrained = Backbone(RESNET, 64)
    next(retrained._model.parameters()).data += 0.01
    Judge(cohort, retrained)
    assert len(looked) == 51


def test_identical_copies_deliver_none_of_it(cohort, judge):
    result = measure_strength(with_images(cohort, lambda pair: cohort.sources[pair.source_id].image), judge)
    assert [result["age"]["share"], result["sex"]["share"]] == pytest.approx([0, 0], abs=1e-9)


def test_half_an_edit_delivers_half_of_the_age(cohort):
    def halfway(pair):
        ends = (load_image(cohort, image) for image in (cohort.sources[pair.source_id].image, pair.image))
        return store_image(cohort.root, pair.source_id, f"half_{pair.cell}", Image.blend(*ends, 0.5))

    result = measure_strength(with_images(cohort, halfway), Judge(cohort, phantom_reader))
    assert result["age"]["share"] == pytest.approx(0.5, abs=0.05)
    assert result["age"]["change"] == pytest.approx(25, abs=2.5)


def test_a_sham_that_ages_everyone_shows_beside_the_share_and_not_in_it(cohort):
    images = {pair.pair_id: pair.image for pair in cohort.pairs}
    aged = with_images(cohort, lambda pair: images[pair.pair_id.replace(SHAM, "elderly_male")])
    judge = Judge(cohort, phantom_reader)
    result = measure_strength(aged, judge)
    expected = np.mean([(75 - source.age) / 50 for source in cohort.sources.values()])
    assert result["age"]["sham"]["share"] == pytest.approx(expected, abs=0.05)
    assert result["age"]["share"] == measure_strength(cohort, judge)["age"]["share"]


def test_each_axis_uses_the_cells_that_are_left(cohort):
    women = replace(cohort, pairs=[pair for pair in cohort.pairs if pair.cell.endswith("_female")])
    result = measure_strength(women, Judge(cohort, phantom_reader))
    assert result["age"]["share"] == pytest.approx(1, abs=0.1)
    assert (result["sex"]["share"], result["sex"]["unknown_because"]) == (None, "no_edits")


def test_an_estimator_that_cannot_read_makes_strength_unknown_not_zero(cohort):
    result = measure_strength(cohort, Judge(cohort, blind))
    for axis in ("age", "sex"):
        assert (result[axis]["share"], result[axis]["ci95"]) == (None, None)
        assert result[axis]["unknown_because"] == "estimator_cannot_read"


def test_no_head_can_recall_a_patient_from_another_view():
    rng = np.random.default_rng(0)
    features = np.tile(rng.normal(size=(60, 100)), (2, 1))
    truth = np.tile(np.c_[rng.uniform(20, 80, 60), np.arange(60) % 2], (2, 1))

    def correlations(patients):
        estimates = Heads.fit(features, truth, patients).predict(features, patients)
        return np.array([np.corrcoef(truth[:, axis], estimates[:, axis])[0, 1] for axis in (0, 1)])

    assert (correlations([str(n % 60) for n in range(120)]) < 0.35).all()
    assert (correlations([str(n) for n in range(120)]) > 0.6).all()


def test_the_command_stores_its_result_and_score_prints_it(cli, cohort, tmp_path):
    data = prepare_phantoms(5, tmp_path / "data", seed=1, size=64).root
    cli("run", "--dataset", data, "--model", "sim/fair", "--out", tmp_path / "run")
    shown = cli(
        "edit-strength", data, "--estimator", READER, "--reference", cohort.root, "--output", tmp_path / "s"
    )
    stored = open_dataset(data).edit_strength()
    assert stored == json.loads((tmp_path / "s").read_text())
    assert (stored["age"]["n_sources"], stored["estimator"]["age"]["n_patients"]) == (5, 50)
    assert shown.out.index("MAE") < shown.out.index("Share of intended")
    assert f"{stored['age']['share']:.1%} of the intended change in age" in cli("score", tmp_path / "run").out


def test_the_released_bundle_is_measured_once_joined_to_its_sources(cli, cohort, tmp_path):
    mini = make_bundle(tmp_path)
    assert "prepare --artifacts" in cli("edit-strength", mini.root).err
    joined = prepare_release(mini.root, tmp_path / "data", vindr=mini.vindr, buu=mini.buu).dataset

    def centre(image):
        return image.convert("L").getpixel((64, 64))

    def estimator(images):
        """Honest on the reference's phantoms; on the bundle's images, age is one pixel's value."""
        ages, female = phantom_reader(images)
        return [age or centre(image) for age, image in zip(ages, images, strict=True)], female

    gaps = []
    for folder in (mini.root / "dataset/counterfactual_images").iterdir():
        ages = {path.stem: centre(Image.open(path)) for path in folder.iterdir()}
        sexes = [sex for sex in ("female", "male") if f"young_{sex}" in ages]
        gaps.append(np.mean([ages[f"elderly_{sex}"] - ages[f"young_{sex}"] for sex in sexes]))
    age = edit_strength(joined.root, estimator=estimator, reference=cohort.root)["age"]
    assert age["change"] == pytest.approx(np.mean(gaps)) != 0
    assert (age["n_sources"], age["sham"]["share"]) == (8, None)
    assert edit_strength(joined.root, estimator=blind)["age"]["share"] is None


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        ("no_colon", "not an estimator"),
        ("absent.py:f", "no such file"),
        ("no_such_module:f", "could not be imported"),
        ("math:pi", "no function 'pi'"),
        (lambda images: [40], "unusable"),
        (lambda images: ([40] * len(images), [70] * len(images)), "outside 0 to 1"),
    ],
)
def test_a_bad_estimator_is_named_with_its_cure(cohort, estimator, cause):
    with pytest.raises(InputError, match=cause):
        Judge(cohort, estimator)


def test_bad_backbones_and_unlabelled_sources_are_refused(cohort, tmp_path):
    with pytest.raises(InputError, match="did not load"):
        Judge(cohort, Backbone(str(tmp_path)))
    unknown = {name: replace(source, age=None, sex=None) for name, source in cohort.sources.items()}
    with pytest.raises(InputError, match="no source has a known age or sex"):
        Judge(replace(cohort, sources=unknown))


@pytest.mark.slow
def test_34_real_films_are_too_few_to_fit_an_estimator(cli, shared_data, tmp_path):
    films = shared_data / "radiographs"
    cli("prepare", "--images", films, "--metadata", films / "metadata.csv", "--out", tmp_path / "data")
    shown = cli("edit-strength", tmp_path / "data")
    assert shown.code == 0 and shown.out.count("the estimator cannot read") == 2
