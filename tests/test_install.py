"""The base install, in a fresh environment outside the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
INSTALLED_AS = {name: f"spinefairbench_{name}" for name in ("generator", "harness", "croissant")}
METRIC = """
import evaluate, importlib.util
from spinefairbench_metric import metric_path
assert not importlib.util.find_spec("torch")
result = evaluate.load(metric_path()).compute(references=["MRI"], predictions=["Rest"], source_ids=["a"])
assert result["recommendation_change_rate"] == 1
"""

pytestmark = pytest.mark.slow


def call(*words, code=0, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == code, done.stderr
    return done


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    call("git", "clone", ROOT, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone):
    call(sys.executable, "-m", "build", clone)
    return next(clone.glob("dist/*.whl"))


def test_the_wheel_holds_every_file_of_the_packages_and_no_other(clone, wheel):
    tracked = call("git", "ls-files", "spinefairbench*", *INSTALLED_AS, cwd=clone).stdout.split()
    parts = (name.partition("/") for name in tracked)
    expected = {f"{INSTALLED_AS.get(folder, folder)}/{rest}" for folder, _, rest in parts}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_main_job_runs_without_pytorch(origin, clone, wheel, tmp_path):
    call(sys.executable, "-m", "venv", tmp_path / "env")
    programs = tmp_path / "env/bin"
    call(programs / "pip", "install", wheel if origin == "wheel" else f"git+{clone.as_uri()}")
    here = {"cwd": tmp_path, "env": {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hf")}}

    def spinefairbench(line, code=0):
        return call(programs / "spinefairbench", *line.split(), code=code, **here)

    spinefairbench("prepare --phantoms 100 --out data")
    spinefairbench("run --dataset data --design stated --model sim/shifted --out run")
    spinefairbench("score run --output score.json")
    spinefairbench("report run --output report.html")
    assert json.loads((tmp_path / "score.json").read_text())["audit"]["verdict"] == "shift_detected"
    assert "more often for elderly patients" in (tmp_path / "report.html").read_text()
    call(programs / "python", "-c", METRIC, **here)
    assert "[local]" in spinefairbench("run --dataset data --model hf/org/name --out other", code=2).stderr
