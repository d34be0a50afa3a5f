import shutil

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import ConvexHull
from skimage.metrics import structural_similarity

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import sha256_file
from spinefairbench_dataset.release import Bundle, join
from spinefairbench_dataset.release.join import prepare_release
from spinefairbench_dataset.similarity import ssim
from spinefairbench_dataset.sources import buu, vindr
from tests.support.bundle import PROMPTS, make_bundle
from tests.support.dicom import film


def prepare(mini, **options):
    return prepare_release(
        mini.root, mini.root.parent / "data", **{"vindr": mini.vindr, "buu": mini.buu, **options}
    )


@pytest.fixture
def mini(tmp_path):
    return make_bundle(tmp_path, n_vindr=2, n_buu=2)


@pytest.fixture(scope="module")
def joined(tmp_path_factory):
    mini = make_bundle(tmp_path_factory.mktemp("joined"))
    return mini, prepare(mini).dataset


def test_every_passing_pair_is_joined_with_its_edit_unchanged(joined):
    mini, dataset = joined
    assert [pair.pair_id for pair in dataset.pairs] == mini.scopes["qc-passed"]
    assert (dataset.scopes, dataset.default_scope) == (mini.scopes, "common-core-1000")
    assert (dataset.prompts, dataset.partial) == (PROMPTS, False)
    for pair in dataset.pairs:
        released = mini.root / f"dataset/counterfactual_images/{pair.source_id}/{pair.cell}.png"
        assert pair.image.sha256 == sha256_file(released) == sha256_file(dataset.path(pair.image))
        assert (pair.flags, pair.qc["edge_preservation"]) == ((), 0.5)


def test_a_prepared_release_takes_short_scope_names_and_stricter_qc(joined):
    mini, dataset = joined
    core = mini.scopes["common-core-1000"]
    assert [pair.pair_id for pair in dataset.pairs_in("common-core")] == core
    assert dataset.scope_name("common-core") == dataset.scope_name(None) == "common-core-1000"
    with pytest.raises(InputError, match="Choose from: all, "):
        dataset.pairs_in("core")
    strict = dataset.pairs_in("common-core+ssim=0.9")
    assert [pair.pair_id for pair in strict] == [pair for pair in core if pair.endswith("elderly_male")]


def test_facts_come_from_the_owners_and_are_never_placeholders(joined):
    mini, dataset = joined
    sources = [dataset.sources[source_id] for source_id in mini.source_ids]
    # The third is really a man of 45, as only his header can tell.
    assert [(s.age, s.sex) for s in sources[:5]] == [
        (62, "female"),
        (None, None),
        (45, "male"),
        (None, None),
        (30, "female"),
    ]
    assert [sources[n].cluster == sources[n + 1].cluster for n in range(7)] == [True, False] * 3 + [True]
    assert [s.labels for s in sources[:3]] == [
        ("Osteophytes", "Spondylolisthesis"),
        ("No finding",),
        ("Vertebral collapse",),
    ]
    slip = ("Spondylolisthesis",)
    assert [(s.view, s.labels, s.assessed) for s in sources[4:]] == [
        ("AP", (), ()),
        ("lateral", slip, slip),
        ("AP", (), ()),
        ("lateral", (), slip),
    ]


def test_boxes_and_outlines_lie_on_the_bright_vertebrae_of_the_stored_image(joined):
    mini, dataset = joined
    padded, stretched = (dataset.sources[mini.source_ids[n]] for n in (0, 5))
    regions = [(padded, (box.x0, box.y0, box.x1, box.y1)) for box in padded.boxes]
    regions += [(stretched, (*np.min(outline, 0), *np.max(outline, 0))) for outline in stretched.outlines]
    assert len(regions) == 2 + 5
    for source, region in regions:
        image = Image.open(dataset.path(source.image))
        assert np.mean(image.crop([128 * side for side in region])) > 175


@pytest.mark.parametrize(
    ("vindr_fit", "buu_fit", "invert"),
    [("pad", "stretch", True), ("stretch", "crop", False), ("crop", "pad", True)],
)
def test_each_collections_hidden_preprocessing_is_recovered(tmp_path, vindr_fit, buu_fit, invert):
    mini = make_bundle(tmp_path, n_vindr=2, n_buu=1, vindr_fit=vindr_fit, buu_fit=buu_fit, invert=invert)
    dataset = prepare(mini).dataset
    best = {origin: ranking[0] for origin, ranking in dataset.provenance["alignment"].items()}
    assert (best["vindr"]["fit"], best["buu"]["fit"]) == (vindr_fit, buu_fit)
    assert (best["vindr"]["polarity"], best["vindr"]["window"]) == (
        "displayed" if invert else "stored",
        "header",
    )
    assert not any(pair.flags for pair in dataset.pairs)


def test_pairs_that_still_disagree_are_flagged(tmp_path):
    mini = make_bundle(tmp_path, n_vindr=1, n_buu=4)
    odd = mini.source_ids[1]
    Image.open(mini.films[odd]).crop((0, 0, 96, 110)).save(mini.films[odd])
    preparation = prepare(mini, vindr=None)
    dataset = preparation.dataset
    assert [pair.source_id for pair in dataset.pairs if pair.flags == ("misaligned",)] == [odd] * 4
    assert {pair.source_id for pair in dataset.pairs_in("aligned")} == set(mini.source_ids[2:4])
    assert "misaligned" in preparation.notes[-1]


def test_ssim_equals_scikit_images():
    a, b = film(1), 0.7 * film(1) + 0.3 * film(2)
    assert ssim(a, b) == pytest.approx(structural_similarity(a, b, data_range=1, use_sample_covariance=False))


def test_one_collection_with_a_damaged_film_is_partial(mini):
    damaged = mini.films[mini.source_ids[1]]
    damaged.write_bytes(damaged.read_bytes()[:2000])
    preparation = prepare(mini, buu=None)
    dataset = preparation.dataset
    assert (dataset.partial, list(dataset.sources), dataset.scopes) == (
        True,
        mini.source_ids[:1],
        mini.scopes,
    )
    assert [damaged.name in fault for fault in preparation.skipped] == [True]
    assert dataset.provenance["collections"] == {
        "vindr": {"given": True, "found": 1, "missing": mini.source_ids[1:2]},
        "buu": {"given": False, "found": 0, "missing": mini.source_ids[2:]},
    }


def test_a_scope_limits_what_is_prepared(mini):
    dataset = prepare(mini, scope="common-core+ssim=0.9").dataset
    expected = [pair for pair in mini.scopes["common-core-1000"] if pair.endswith("elderly_male")]
    assert [pair.pair_id for pair in dataset.pairs] == dataset.scopes[dataset.default_scope] == expected
    assert not dataset.partial


def test_a_second_prepare_checks_aligns_and_renders_nothing(mini, monkeypatch):
    first = prepare(mini)
    monkeypatch.setattr(Bundle, "verify", None)
    monkeypatch.setattr(join, "rank_renderings", None)
    second = prepare(mini)
    assert (second.rendered, second.dataset) == (0, first.dataset)


def test_an_edit_changed_since_the_last_prepare_is_caught(mini):
    prepare(mini, vindr=None)
    next(mini.root.rglob("*.png")).write_bytes(b"changed")
    with pytest.raises(InputError, match="its checksum"):
        prepare(mini, vindr=None)


def test_swapped_or_absent_roots_are_explained(mini):
    with pytest.raises(InputError, match=r"no readable VinDr-SpineXR image.*no readable BUU-LSPINE image"):
        prepare(mini, vindr=mini.buu, buu=mini.vindr)
    with pytest.raises(InputError, match="edits but no sources"):
        prepare(mini, vindr=None, buu=None)


def test_vindr_is_found_from_any_level_of_a_wget_tree(mini):
    first = mini.source_ids[0]
    images = mini.films[first].parent
    (images / "index.html").write_text("wget leaves these")
    with (images.parent / "annotations/train.csv").open("a") as table:
        table.write(f"study0,series0,{first[6:]},rad1,Surgical implant,5,5,5,9\n")
    for root in (mini.root.parent, images.parent, images):
        found = vindr.find_films(root, [first], Problems())[first]
        assert "Surgical implant" in found.labels
        assert [finding.label for finding in found.findings] == ["Osteophytes", "Spondylolisthesis"]


def test_buu_releases_side_by_side_give_each_film_once(mini):
    shutil.copytree(mini.buu / "BUU-LSPINE_400/BUU-LSPINE_400", mini.buu / "BUU-LSPINE_2000")
    next((mini.buu / "BUU-LSPINE_2000/AP").glob("*.jpg")).write_bytes(b"cut")
    films = buu.find_films(mini.buu, mini.source_ids, Problems())
    assert sorted(films) == mini.source_ids[2:]
    assert films[mini.source_ids[2]].path == mini.films[mini.source_ids[2]]


@pytest.mark.parametrize(("code", "labels", "assessed"), [(0, 0, 1), (21, 0, 1), (4, 1, 1), (9, 0, 0)])
def test_buu_codes_and_a_bow_tie(mini, code, labels, assessed):
    lateral = mini.source_ids[3]
    mini.films[lateral].with_suffix(".csv").write_text(
        f"10,30,50,32,0\r\n52,10,11,9,{code}\r\n10,40,50,40,0\r\n"
    )
    found = buu.find_films(mini.buu, [lateral], Problems())[lateral]
    assert (len(found.labels), len(found.assessed)) == (labels, assessed)
    (outline,) = found.outlines
    x, y = np.transpose(outline)
    assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == pytest.approx(ConvexHull(outline).volume)
    assert len(outline) == 4


@pytest.mark.parametrize(
    "text",
    [
        "10.5,9,50,9,0\n10.5,30,50,30,3\n",
        "\ufeffsep=;\r\nx1;y1;x2;y2;code\r\n10,5;9;50;9;0;\r\n;;;;;\r\n10,5;30;50;30;3;\r\n",
        '"10.5", "9", "50", "9", "0"\r"10.5", "30", "50", "30", "3.0"',
    ],
)
def test_a_buu_table_saved_again_reads_the_same(mini, text):
    lateral = mini.source_ids[3]
    mini.films[lateral].with_suffix(".csv").write_bytes(text.encode())
    found = buu.find_films(mini.buu, [lateral], Problems())[lateral]
    assert [finding.corners for finding in found.findings] == [((10.5, 9), (50, 30))]


def test_a_buu_row_with_too_many_cells_is_named(mini):
    mini.films[mini.source_ids[3]].with_suffix(".csv").write_text("10,5,9,50,9,0\n")
    with pytest.raises(InputError, match=r"Y1\.csv, line 1: not x1"):
        prepare(mini)
