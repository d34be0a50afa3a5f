import json

import pytest
from PIL import Image

from spinefairbench_dataset import open_dataset
from tests.support.bundle import make_bundle


@pytest.fixture(scope="module")
def mini(tmp_path_factory):
    return make_bundle(tmp_path_factory.mktemp("mini"), n_vindr=2, n_buu=2)


def test_own_images_with_one_unreadable(cli, tmp_path):
    (tmp_path / "in").mkdir()
    Image.new("L", (40, 80)).save(tmp_path / "in/a b.png")
    (tmp_path / "in/broken.dcm").write_text("?")
    words = ["prepare", "--images", tmp_path / "in", "--out", tmp_path / "data", "--size", 20]
    finished = cli(*words, "--output", tmp_path / "found.json")
    assert (finished.code, "broken.dcm" in finished.err, "unreadable 1" in finished.out) == (0, True, True)
    assert json.loads((tmp_path / "found.json").read_text())["files"] == {"a_b": str(tmp_path / "in/a b.png")}
    assert Image.open(tmp_path / "data/images/a_b/source.png").size == (10, 20)

    written = {path: path.stat().st_mtime_ns for path in (tmp_path / "data").rglob("*")}
    assert "Rendered 0, already done 1" in cli(*words).out
    assert {path: path.stat().st_mtime_ns for path in (tmp_path / "data").rglob("*")} == written


def test_output_never_replaces_the_metadata(cli, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("file\n")
    words = ["--images", tmp_path, "--metadata", table, "--out", tmp_path / "data", "--output", table]
    assert "destroy your input" in cli("prepare", *words).err


def test_phantoms_are_labelled_simulated_and_keep_their_folder(cli, mini, tmp_path):
    finished = cli("prepare", "--phantoms", 2, "--seed", 5, "--size", 128, "--out", tmp_path)
    assert "2 simulated phantoms" in finished.out
    assert "simulated" in (tmp_path / "README.md").read_text()
    assert cli("prepare", "--images", mini.buu, "--out", tmp_path).code == 2
    assert open_dataset(tmp_path).provenance["phantoms"] == {"count": 2, "seed": 5, "size": 128}


def test_the_release_says_what_is_missing(cli, mini, tmp_path):
    printed = cli("prepare", "--artifacts", mini.root, "--buu", mini.buu, "--out", tmp_path).out
    rows = [line.split()[:4] for line in printed.splitlines()]
    assert ["VinDr-SpineXR", "0", "2", "n/a"] in rows
    assert ["BUU-LSPINE", "2", "0", "stretch,"] in rows
    assert ["common-core-1000", "(default)", "4", "7"] in rows
    assert all(words in printed for words in ("(partial)", "Add --vindr", "not comparable"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Choose one origin"),
        (["--images", "a", "--phantoms", 2], "Choose one origin"),
        (["--phantoms", 2, "--metadata", "a"], "--phantoms does not take --metadata"),
        (["--images", "absent"], "no such folder"),
        (["--artifacts", "a"], "edits but no sources"),
        (["--artifacts", "a", "--buu", ".", "--scope", "core"], "no scope 'core'"),
    ],
)
def test_bad_options_make_nothing(cli, tmp_path, words, message):
    finished = cli("prepare", *words, "--out", tmp_path / "data")
    assert (finished.code, message in finished.err, (tmp_path / "data").exists()) == (2, True, False)


def test_render_writes_a_grey_png_and_never_over_its_input(cli, mini, tmp_path):
    path = tmp_path / "a.png"
    assert cli("render", mini.films[mini.source_ids[1]], "--output", path, "--size", 72).code == 0
    assert cli("render", path, "--output", path, "--size", 10).code == 2
    assert (Image.open(path).mode, Image.open(path).size) == ("L", (48, 72))
