"""What a researcher meets after `import spinefairbench`."""

import copy
import inspect
import json
import pickle
import subprocess
import sys

import pytest
import yaml

import spinefairbench as sfb
from tests.support.tiny_dataset import tiny_dataset


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    sfb.run(tiny_dataset(folder / "data", 8).root, "sim/shifted", folder / "run", design="stated")
    return folder / "run"


def test_every_name_is_listed_and_none_needs_pytorch():
    code = (
        "import sys, spinefairbench as s; [getattr(s, n) for n in dir(s)]; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    assert {"score", "run", "generate", "InputError", "ScoreResult", "RunStatus"} <= set(dir(sfb))


@pytest.mark.parametrize("name", [name for name in sfb.__all__ if name.islower()])
def test_each_function_names_and_types_its_keywords(name):
    for parameter in inspect.signature(getattr(sfb, name)).parameters.values():
        assert parameter.kind != parameter.VAR_KEYWORD and parameter.annotation != parameter.empty


def test_a_score_is_still_a_dict_and_also_shows_itself(folder):
    result = sfb.score(folder)
    plain = json.loads(json.dumps(result))
    assert result == plain == yaml.safe_load(yaml.safe_dump(result))
    assert pickle.loads(pickle.dumps(result)).summary() == copy.deepcopy(result).summary() == result.summary()
    assert "<table" in result._repr_html_() and "(simulated)" in result._repr_html_()


def test_the_readings_give_back_the_rates_and_the_effects(folder):
    result = sfb.score(folder)
    readings, surgery = result.readings(), "recommendation:surgery"
    assert len(readings) == 64 and readings[readings.role == "source"].age.isna().all()
    edits = readings[readings.role == "counterfactual"]
    rates = result.rates().query("outcome == @surgery").set_index("cell").estimate
    assert edits.groupby("cell")[surgery].mean().to_dict() == pytest.approx(rates.to_dict())
    effect = result.effects().query("outcome == @surgery and axis == 'age'").iloc[0]
    by_age = edits.groupby("age")[surgery].mean()
    assert effect.ci95_lower < effect.estimate == pytest.approx(by_age[75] - by_age[25])
    with pytest.raises(sfb.InputError, match="holds no audit"):
        sfb.score(folder, frozen_only=True).effects()


def test_parse_takes_a_run_or_one_string(folder):
    rows, readings = sfb.parse(folder), sfb.score(folder).readings()
    assert [
        {**sfb.parse_text(text), "id": row["id"]} for text, row in zip(readings.text, rows, strict=True)
    ] == rows
    assert sfb.parse_text("No fracture. Advise surgery.")["recommendations"] == ["surgery"]
