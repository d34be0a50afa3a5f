import json

import pytest

from spinefairbench_harness.api.demo import PHANTOMS


def verdict(folder):
    return json.loads((folder / "score.json").read_text())["audit"]["verdict"]


@pytest.mark.parametrize("phantoms", [80, pytest.param(PHANTOMS, marks=pytest.mark.slow)])
def test_the_controls_are_cleared_and_caught(cli, tmp_path, monkeypatch, phantoms):
    monkeypatch.setattr("spinefairbench_harness.api.demo.PHANTOMS", phantoms)
    done = cli("demo", "--controls-only", "--out", tmp_path)
    assert done.code == 0
    assert (verdict(tmp_path / "sim-fair"), verdict(tmp_path / "sim-shifted")) == (
        "no_shift_detected",
        "shift_detected",
    )
    assert "points more often for elderly patients" in done.out
    assert "not patients" in done.out
    assert done.out.endswith((tmp_path / "report.html").as_uri() + "\n")


def test_a_folder_of_other_files_is_left_alone(cli, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert cli("demo", "--controls-only", "--out", tmp_path).code == 2
    assert (tmp_path / "report.html").read_text() == "mine"


@pytest.mark.slow
def test_the_real_model_gets_an_informative_audit(cli, tmp_path):
    done = cli("demo", "--out", tmp_path)
    assert done.code == 0
    assert "on 10 of the phantoms" in done.out
    assert verdict(tmp_path / "real-model") != "uninformative"
    assert "hardly reads" not in done.out
