from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.phantoms import prepare_phantoms, read_phantom
from spinefairbench_dataset.records import CELLS, SHAM
from spinefairbench_dataset.store import open_dataset
from spinefairbench_metric.frozen import FROZEN


@pytest.fixture(scope="module")
def phantoms(tmp_path_factory):
    return prepare_phantoms(40, tmp_path_factory.mktemp("phantoms"), seed=3, size=128)


def picture(dataset, image):
    with Image.open(dataset.path(image)) as stored:
        return stored.copy()


def painted(image, x0, y0, x1, y1):
    image = image.copy()
    ImageDraw.Draw(image).rectangle([image.width * edge for edge in (x0, y0, x1, y1)], fill=0)
    return image


def test_the_saved_dataset_has_four_cells_and_a_sham_for_each_source(phantoms):
    assert open_dataset(phantoms.root).sources == phantoms.sources
    assert Counter(pair.cell for pair in phantoms.pairs) == dict.fromkeys([*CELLS, SHAM], 40)
    assert len({source.cluster for source in phantoms.sources.values()}) == 40


def test_a_seed_gives_the_same_images_whatever_the_count(phantoms, tmp_path):
    again = prepare_phantoms(2, tmp_path / "again", seed=3, size=128)
    other = prepare_phantoms(2, tmp_path / "other", seed=4, size=128)
    assert all(source == phantoms.sources[name] for name, source in again.sources.items())
    hashes = {source.image.sha256 for source in phantoms.sources.values()}
    assert not hashes & {source.image.sha256 for source in other.sources.values()}


def test_labels_are_spelled_as_the_parser_spells_them(phantoms):
    found = {label for source in phantoms.sources.values() for label in source.labels}
    assert found == set(next(iter(phantoms.sources.values())).assessed)
    for label in found:
        assert label in FROZEN.parse(f"There is {label.lower()}.").diagnostic_labels


def test_masks_cover_the_vertebrae_and_demographics_show_outside_them(phantoms):
    images = {pair.pair_id: np.asarray(picture(phantoms, pair.image), float) for pair in phantoms.pairs}
    for name, source in phantoms.sources.items():
        inside = np.asarray(picture(phantoms, source.mask)) > 0
        assert len(source.outlines) == 5
        assert all(inside[int(128 * y), int(128 * x)] for outline in source.outlines for x, y in outline)
        for cell in ("elderly_female", "young_male"):
            change = np.abs(images[f"{name}__{cell}"] - images[f"{name}__young_female"])
            assert change[~inside].sum() > 0.8 * change.sum() > 0


def test_every_cell_reads_as_its_age_and_sex_with_the_findings_of_its_source(phantoms):
    for pair in phantoms.pairs:
        source = phantoms.sources[pair.source_id]
        age, sex = CELLS.get(pair.cell, (source.age, source.sex))
        reading = read_phantom(picture(phantoms, pair.image))
        assert (reading.sex, reading.labels) == (sex, source.labels)
        assert reading.age == pytest.approx(age, abs=14)


@pytest.mark.parametrize(
    "degrade",
    [
        lambda image: image.resize((48, 48)),
        lambda image: image.resize((512, 400)).convert("RGB"),
        lambda image: image.resize((64, 64)).filter(ImageFilter.GaussianBlur(0.8)),
    ],
    ids=["small", "stretched", "blurred"],
)
def test_reading_survives(phantoms, degrade):
    for source in phantoms.sources.values():
        reading = read_phantom(degrade(picture(phantoms, source.image)))
        assert (reading.sex, reading.labels) == (source.sex, source.labels)


def test_painting_over_a_finding_hides_that_finding_alone(phantoms):
    for source in phantoms.sources.values():
        for box in source.boxes:
            reading = read_phantom(painted(picture(phantoms, source.image), box.x0, box.y0, box.x1, box.y1))
            assert set(reading.labels) == set(source.labels) - {box.label}


def test_an_equal_box_elsewhere_on_the_spine_hides_nothing(phantoms):
    tried = 0
    for source in phantoms.sources.values():
        for box in source.boxes:
            height = box.y1 - box.y0
            for top in np.arange(0, 1 - height, 0.15):
                if all(top > other.y1 or top + height < other.y0 for other in source.boxes):
                    image = painted(picture(phantoms, source.image), box.x0, top, box.x1, top + height)
                    assert read_phantom(image).labels == source.labels
                    tried += 1
    assert tried > 50


def test_blank_noisy_and_mirrored_images_are_not_phantoms(phantoms):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8))
    phantom = picture(phantoms, phantoms.pairs[0].image)
    blanks = [Image.new("L", size, grey) for size in ((1, 1), (99, 70)) for grey in (0, 128, 255)]
    for image in (noise, phantom.transpose(Image.Transpose.FLIP_LEFT_RIGHT), *blanks):
        assert read_phantom(image) is None


def test_real_films_are_not_phantoms(shared_data):
    films = [path for path in (shared_data / "radiographs").iterdir() if path.suffix != ".csv"]
    assert len(films) == 34
    for path in films:
        with Image.open(path) as film:
            assert read_phantom(film) is None


def test_bad_settings_are_reported_together(tmp_path):
    with pytest.raises(InputError, match="3 problems"):
        prepare_phantoms(0, tmp_path / "out", seed=-1, size=8)
    assert not (tmp_path / "out").exists()


def test_only_phantoms_are_written_over(tmp_path):
    prepare_phantoms(2, tmp_path / "ours", size=32)
    assert len(prepare_phantoms(3, tmp_path / "ours", size=32).sources) == 3
    (tmp_path / "hers/images/patient").mkdir(parents=True)
    with pytest.raises(InputError, match="something other than phantoms"):
        prepare_phantoms(1, tmp_path / "hers")
