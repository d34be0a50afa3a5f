import json

import pytest
from PIL import Image

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_dataset.store import open_dataset
from spinefairbench_generator.editing import Recipe
from spinefairbench_generator.qc import Gates
from spinefairbench_generator.sweeping.grid import _best, _sample, sweep
from tests.support.estimators import blind


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    return prepare_phantoms(24, tmp_path_factory.mktemp("cohort"), size=48)


def test_a_sweep_measures_each_recipe_beside_the_papers_and_resumes(cli, cohort, tiny_model, tmp_path):
    recipe, out = tmp_path / "quick.yaml", tmp_path / "sweep"
    recipe.write_text("extends: strong\nsteps: 4\nstrength: 0.5\n")
    command = ["sweep", "--dataset", cohort.root, "--weights", tiny_model, "--out", out, "--recipe", recipe]
    command += ["--limit", 2, "--no-lpips", "--estimator", "tests.support.estimators:phantom_reader"]
    assert cli(*command, "--vary", "guidance=1").code == 0
    edits = {path: path.stat().st_mtime_ns for path in out.glob("*/images/*/*.png")}
    shown = cli(*command, "--vary", "guidance=1,3")
    assert edits and all(path.stat().st_mtime_ns == written for path, written in edits.items())

    points = json.loads((out / "sweep.json").read_text())["points"]
    assert [point["label"] for point in points] == ["the paper's recipe", "guidance=1", "guidance=3"]
    assert Recipe.load(out / points[2]["recipe_file"]) == Recipe.load(recipe, {"guidance": 3})
    for point in points:
        pairs = open_dataset(out / point["folder"])
        verdicts = [pair.qc["passed"] for pair in pairs.pairs if pair.cell != "sham"]
        assert point["within_gates"] == verdicts.count(None) / 8
        assert point["age"] == pairs.edit_strength()["age"]
    # A random autoencoder turns a phantom to noise.
    assert points[0]["findings_kept"] == 0
    assert "Pass QC (no LPIPS)" in shown.out
    with Image.open(out / "sweep.png") as plot:
        assert plot.width > 1000


def test_the_best_point_must_preserve_its_pairs_and_not_overshoot():
    def point(age, sex, within_gates=1.0, findings_kept=None):
        shares = {"age": {"share": age}, "sex": {"share": sex}}
        return {**shares, "within_gates": within_gates, "findings_kept": findings_kept}

    ruined = [point(1, 1, within_gates=0.8), point(1, 1, findings_kept=0.5), point(None, None)]
    assert _best(ruined) is None
    assert _best([*ruined, point(1, 0.1), point(2, 1), point(0.6, 0.7)]) == 5


def test_sources_that_the_generator_has_not_seen_come_first(cohort):
    sources = list(cohort.sources.values())
    seen = frozenset(source.image.sha256 for source in sources[3:])
    assert set(_sample(cohort, seen, 3).sources) == {source.source_id for source in sources[:3]}


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ({"strenght": [0.5]}, "no such setting"),
        ({"strength": [0.5, 7]}, "not allowed"),
        ({"seed": range(101)}, "101 combinations"),
        ({"strength": [0.5]}, "reads neither age nor sex"),
    ],
)
def test_bad_input_is_refused_before_any_editing(cohort, tiny_model, tmp_path, vary, cause):
    with pytest.raises(InputError, match=cause):
        sweep(cohort, tmp_path, weights=tiny_model, vary=vary, gates=Gates(lpips=False), estimator=blind)
    assert not list(tmp_path.iterdir())


def test_another_folder_is_left_alone(cohort, tiny_model):
    with pytest.raises(InputError, match="something other than a sweep"):
        sweep(cohort, cohort.root, weights=tiny_model, vary={})
