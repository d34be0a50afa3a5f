import json
from dataclasses import replace

import pytest
from PIL import ImageFilter

from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_dataset.store import store_image
from spinefairbench_generator.pairs import load_image
from spinefairbench_generator.strength import Judge, edit_strength, measure_strength
from spinefairbench_generator.strength.estimates import FILE
from spinefairbench_generator.strength.measure import strength_of_subset
from tests.support.estimators import blind, phantom_reader


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    return prepare_phantoms(24, tmp_path_factory.mktemp("cohort"), size=64)


def copies(dataset, name, change, cells):
    """Each edit is its source, with `change` made to it in the cells whose name holds `cells`."""

    def image(pair):
        source = dataset.sources[pair.source_id].image
        if cells not in pair.cell:
            return source
        return store_image(dataset.root, pair.source_id, name, change(load_image(dataset, source)))

    return replace(dataset, pairs=[replace(pair, image=image(pair)) for pair in dataset.pairs])


def darker(image):
    return image.point(lambda level: round(0.8 * level))


def test_darker_elderly_cells_are_found_though_the_estimator_is_blind(cohort):
    found = measure_strength(copies(cohort, "dark", darker, "elderly"), Judge(cohort, blind))["artefacts"]
    for quality in ("exposure", "contrast"):
        assert found[quality]["age"]["share"] == pytest.approx(-0.2, abs=0.005)
        assert found[quality]["sex"]["share"] == found[quality]["cells"]["young_male"] == 0
    assert found["warnings"] == [
        "Exposure is 20% lower in the elderly cells than in the young.",
        "Contrast is 20% lower in the elderly cells than in the young.",
    ]
    assert found["crosstalk"]["age"]["share"] is None and found["restored"]["share"] is None


def test_blur_is_a_warning_in_some_cells_and_none_in_all(cohort):
    def blurred(cells):
        dataset = copies(cohort, "blur", lambda image: image.filter(ImageFilter.GaussianBlur(0.6)), cells)
        return measure_strength(dataset, Judge(cohort, blind))["artefacts"]

    (warning,) = blurred("female")["warnings"]
    assert warning.startswith("Sharpness") and "lower in the female cells" in warning
    everywhere = blurred("male")
    assert everywhere["warnings"] == [] and everywhere["sharpness"]["cells"]["young_male"] < -0.2


def test_ageing_that_turns_women_into_men_is_crosstalk(cohort):
    images = {pair.pair_id: pair.image for pair in cohort.pairs}
    pairs = [
        replace(p, image=images[p.pair_id.replace("elderly_female", "elderly_male")]) for p in cohort.pairs
    ]
    found = measure_strength(replace(cohort, pairs=pairs), Judge(cohort, phantom_reader))["artefacts"]
    assert found["crosstalk"]["age"]["share"] == pytest.approx(-0.5, abs=0.03)
    assert found["crosstalk"]["sex"]["share"] == pytest.approx(0, abs=0.05)
    assert "The elderly cells also look more male than the young, by 50%" in found["warnings"][-1]


def test_the_verdict_warns_and_estimates_stored_without_artefacts_still_serve(cli, cohort, tmp_path):
    dataset = copies(cohort, "dark", darker, "elderly")
    dataset.save()
    edit_strength(dataset, estimator=blind)
    cli("run", "--dataset", dataset.root, "--model", "sim/fair", "--out", tmp_path, "--limit", 3)
    assert "Exposure is 20% lower" in cli("score", tmp_path, "--bootstrap-iterations", 100).out

    stored = json.loads((dataset.root / FILE).read_text())
    del stored["qualities"]
    (dataset.root / FILE).write_text(json.dumps(stored))
    assert strength_of_subset(dataset, dataset)["artefacts"]["exposure"]["age"]["share"] is None
