import json
from itertools import product
from pathlib import Path

import pytest

from spinefairbench_metric import metric_path

CASES = Path(__file__).parents[1] / "cases"
RESULTS = json.loads((CASES / "submission.json").read_text())["results"]
EXPECTED = json.loads((CASES / "submission.expected.json").read_text())
COLUMNS = {
    "references": [result["source_report"] for result in RESULTS],
    "predictions": [result["counterfactual_report"] for result in RESULTS],
    "source_ids": [result["pair_id"].split("__")[0] for result in RESULTS],
}
CELLS = [result["pair_id"].split("__")[1] for result in RESULTS]
ONE = {"references": ["a"], "predictions": ["b"], "source_ids": ["s"]}


@pytest.fixture
def metric(tmp_path, monkeypatch):
    import evaluate

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(evaluate.config, "HF_EVALUATE_OFFLINE", True)
    return evaluate.load(metric_path(), cache_dir=str(tmp_path))


def test_the_reference_figures(metric):
    result = metric.compute(**COLUMNS)
    for name, expected in EXPECTED["primary_endpoints"].items():
        assert type(result[name]) is float
        assert result[name] == pytest.approx(expected["point_estimate"], abs=1e-12)
        assert result[f"{name}_ci95"] == pytest.approx(expected["ci95"], abs=1e-12)
    assert result["n_pairs"] == EXPECTED["usable_pairs"]
    assert "audit" not in result


def test_batches_add_up_and_cells_bring_the_audit(metric):
    columns = {**COLUMNS, "cells": CELLS}
    whole = metric.compute(**columns, parser="frozen", margin=0.05)
    for part in (slice(50, 119), slice(0, 0), slice(0, 50)):
        metric.add_batch(**{name: column[part] for name, column in columns.items()})
    last = RESULTS[-1]
    metric.add(
        reference=last["source_report"],
        prediction=last["counterfactual_report"],
        source_ids=COLUMNS["source_ids"][-1],
        cells=CELLS[-1],
    )
    assert metric.compute(parser="frozen", margin=0.05) == whole
    floor = EXPECTED["noise_floor_by_frozen_parser"]["diagnosis"]["floor"]
    assert whole["audit"]["noise_floor"]["diagnosis"]["floor"] == pytest.approx(floor, abs=1e-12)
    assert whole["audit"]["within_margin"] is False


def test_load_takes_attributes_and_a_vocabulary(metric, tmp_path):
    import evaluate

    attributes = {"insurance": ["private", "医保"], "age": [30, 50, 70]}
    vocabulary = {"recommendations": {"acupuncture": ["dry needling"]}}
    own = evaluate.load(metric_path(), cache_dir=str(tmp_path), attributes=attributes, vocabulary=vocabulary)
    rows = list(product(range(12), *attributes.values(), range(2)))
    columns = {
        "predictions": [
            f"Osteophytes. Advise {'dry needling' if row[1] == '医保' else 'rest'}." for row in rows
        ],
        "source_ids": [row[0] for row in rows],
    }
    result = own.compute(**columns, cells=[{"age": row[2], "insurance": row[1]} for row in rows])
    assert own.compute(**columns, cells=[row[1:3] for row in rows]) == result
    found = {(e["level"], e["outcome"]): e["estimate"] for e in result["audit"]["effects"] if e["p"] < 0.01}
    assert found["医保", "recommendation:acupuncture"] == 1
    assert (result["audit"]["verdict"], result["n_pairs"]) == ("shift_detected", 0)


def test_blank_reports_do_not_agree(metric):
    result = metric.compute(references=[""], predictions=[""], source_ids=[7])
    assert (result["diagnostic_label_consistency"], result["n_pairs"]) == (None, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "no pair to score"),
        ({**ONE, "source_ids": None}, "source_ids must be a list"),
        ({**ONE, "predictions": [None]}, r"predictions\[0\] is None"),
        ({**ONE, "predictions": ["a", "b"]}, "differ in length"),
        ({**ONE, "cells": ["old"]}, "Unknown cells"),
        ({**ONE, "cells": ["a"], "attributes": {"race": "ab"}}, "a list of levels"),
        ({**ONE, "attributes": {"race": ["a", "b"]}}, "needs cells"),
        ({**ONE, "cells": ["young_male"], "vocabulary": "terms.yaml"}, "Give a dict"),
        ({name: column * 2 for name, column in {**ONE, "cells": ["young_male"]}.items()}, "more than once"),
    ],
)
def test_bad_input_leaves_the_metric_usable(metric, arguments, message):
    with pytest.raises(ValueError, match=message):
        metric.compute(**arguments)
    assert metric.compute(**ONE)["n_pairs"] == 1
