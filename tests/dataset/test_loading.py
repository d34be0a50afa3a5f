import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import datasets
import numpy as np
import pytest
from PIL import Image

import spinefairbench_dataset
from spinefairbench_dataset import load_pairs
from spinefairbench_dataset.errors import InputError
from spinefairbench_harness import prepare
from tests.support.bundle import make_bundle


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    monkeypatch.setenv("SPINEFAIRBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "hf")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)


def prepare_own(folder, shade, age):
    (folder / "images").mkdir(parents=True, exist_ok=True)
    Image.new("L", (8, 12), shade).save(folder / "images/a.png")
    (folder / "table.csv").write_text(f"file,age\na.png,{age}\n")
    return prepare(folder / "data", images=folder / "images", metadata=folder / "table.csv").dataset


def first_row(dataset_root):
    row = datasets.load_dataset(str(dataset_root), split="test")[0]
    return row["pair_id"], row["source_image"].getpixel((0, 0)), row["counterfactual_image"], row["age"]


def test_load_dataset_never_gives_stale_rows(tmp_path):
    # The same folder twice more, then another folder of the same name.
    for folder, shade, age in [("a", 10, 30), ("a", 10, 31), ("a", 20, 31), ("b", 30, 31)]:
        root = prepare_own(tmp_path / folder, shade, age).root
        assert first_row(root) == ("a__elderly_female", shade, None, age)
        assert len(list(root.rglob("*.parquet"))) == 1


@pytest.mark.parametrize("place", ["moved", "elsewhere/data"])
def test_a_moved_folder_loads_and_holds_each_image_once(tmp_path, place):
    dataset = prepare_own(tmp_path, 10, 30)
    columns = load_pairs(dataset.root).features
    moved = Path(shutil.copytree(dataset.root, tmp_path / place))
    shutil.rmtree(dataset.root)
    assert load_pairs(moved)[0]["source_image"].size == (8, 12)
    assert first_row(moved)[1] == 10
    assert datasets.load_dataset(str(moved), split="test").features == columns
    everything = b"".join(path.read_bytes() for path in moved.rglob("*") if path.is_file())
    assert everything.count(b"\x89PNG") == 1 and str(tmp_path).encode() not in everything


def test_one_line_goes_from_the_tarball_to_images(tmp_path):
    mini = make_bundle(tmp_path, n_vindr=2, n_buu=2)
    pairs = load_pairs(
        mini.tarball(tmp_path / "downloads"), vindr=mini.vindr, buu=mini.buu, scope="common-core"
    )
    assert list(pairs["pair_id"]) == mini.scopes["common-core-1000"]
    for row in pairs:
        difference = np.asarray(row["source_image"], int) - np.asarray(
            row["counterfactual_image"].convert("L")
        )
        assert 0 < np.abs(difference).mean() < 5


ON_DATASETS_3_6 = """
import datasets, json, pathlib, sys
script, folder, artifacts, vindr, buu = sys.argv[1:]
def load():
    roots = {"artifacts": artifacts, "vindr": vindr, "buu": buu}
    return datasets.load_dataset(script, **roots, split="test", trust_remote_code=True)
before = load()
size = before[0]["counterfactual_image"].size
next(pathlib.Path(buu).rglob("*.jpg")).unlink()
plain = datasets.load_dataset(folder, split="test")
print(json.dumps([datasets.__version__, before["pair_id"], size, len(load()), plain[0]["source_image"].size]))
"""


@pytest.mark.slow
def test_the_loading_script_on_datasets_3_6(tmp_path):
    pins = ["datasets==3.6.0", "dill<0.3.9", "multiprocess<0.70.17", "fsspec<=2025.3.0"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path / "old", *pins],
        check=True,
    )
    mini = make_bundle(tmp_path)
    prepare(tmp_path / "data", phantoms=1)
    script = Path(spinefairbench_dataset.__file__).parent
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path / "old"),
        "HF_HOME": str(tmp_path / "hf"),
        "HF_HUB_OFFLINE": "1",
    }
    command = [
        sys.executable,
        "-c",
        ON_DATASETS_3_6,
        script,
        tmp_path / "data",
        mini.root,
        mini.vindr,
        mini.buu,
    ]
    printed = subprocess.check_output(command, env=environment, cwd=tmp_path)
    passing = mini.scopes["qc-passed"]
    assert json.loads(printed) == ["3.6.0", passing, [128, 128], len(passing) - 4, [256, 256]]


def test_a_mistyped_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="dta: no such folder"):
        load_pairs(tmp_path / "dta")
