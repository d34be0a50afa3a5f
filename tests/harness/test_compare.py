import json
import random
from dataclasses import replace

import numpy as np
import pytest
from statsmodels.stats.contingency_tables import cochrans_q, mcnemar
from statsmodels.stats.multitest import multipletests

from spinefairbench_harness.analysis import compare as comparing
from spinefairbench_harness.api.compare import compare
from spinefairbench_harness.reading.inputs import load_reports
from spinefairbench_metric.records import SourceFacts
from tests.support import plain_scorer
from tests.support.worlds import World, write_submission

RACES = ("white", "Black", "Asian")
QUICK = {"parser": "frozen", "bootstrap_iterations": 999}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    worlds = {
        "fair": World(120),
        "shifted": World(120, shift=0.5),
        "shy": World(110, refusals=0.1, rarity=0.2),
    }
    return [
        write_submission(folder / f"{name}.json", w, seed) for seed, (name, w) in enumerate(worlds.items())
    ]


def changes(path):
    """Whether each usable pair's recommendations changed, by the plain scorer."""
    rows = json.loads(path.read_text())["results"]
    texts = {row["pair_id"]: (row["source_report"], row["counterfactual_report"]) for row in rows}
    return {
        pair_id: len({frozenset(plain_scorer.categories("recommendations", text)) for text in both}) - 1
        for pair_id, both in texts.items()
        if "full_refusal" not in map(plain_scorer.response_class, both)
    }


def test_tests_match_statsmodels_on_the_pairs_that_all_answered(inputs):
    own = [changes(path) for path in inputs]
    blocks = np.array([[model[pair_id] for model in own] for pair_id in set.intersection(*map(set, own))])
    result = compare(inputs, **QUICK)["endpoints"]

    assert result["n_pairs"] == len(blocks) < 440
    assert [model["usable_pairs"] for model in result["models"]] == [len(model) for model in own]
    rates = [model["recommendation_change_rate"]["point_estimate"] for model in result["models"]]
    assert rates == pytest.approx(blocks.mean(axis=0))
    q = cochrans_q(blocks)
    assert (result["cochran_q"]["q"], result["cochran_q"]["p"]) == pytest.approx((q.statistic, q.pvalue))

    couples = [(0, 1), (0, 2), (1, 2)]
    p = [mcnemar(np.bincount(2 * blocks[:, a] + blocks[:, b]).reshape(2, 2)).pvalue for a, b in couples]
    assert [test["p"] for test in result["mcnemar"]] == pytest.approx(p)
    assert [test["p_adjusted"] for test in result["mcnemar"]] == pytest.approx(
        multipletests(p, method="holm")[1]
    )
    gaps = [d for d in result["differences"] if d["endpoint"] == "recommendation_change_rate"]
    assert [gap["estimate"] for gap in gaps] == pytest.approx([rates[a] - rates[b] for a, b in couples])
    assert [g["p_adjusted"] for g in gaps] == pytest.approx(
        multipletests([g["p"] for g in gaps], method="holm")[1]
    )


def test_the_command_names_the_effect_that_differs(cli, inputs, tmp_path):
    finished = cli("compare", *inputs[:2], "--output", tmp_path / "out.json")
    assert finished.code == 0
    assert "The models' effects differ" in finished.out
    differences = json.loads((tmp_path / "out.json").read_text())["effects"]["differences"]
    [found] = [d for d in differences if d["p_adjusted"] <= 0.05]
    assert (found["first"], found["axis"], found["outcome"]) == ("fair", "age", "recommendation:surgery")
    assert found["ci95"]["lower"] < -0.5 < found["ci95"]["upper"]


def test_a_model_does_not_differ_from_itself_in_another_order(inputs, tmp_path):
    document = json.loads(inputs[2].read_text())
    random.Random(0).shuffle(document["results"])
    (tmp_path / "copy.json").write_text(json.dumps(document))
    result = compare([inputs[2], tmp_path / "copy.json"], **QUICK)
    assert [entry["model"] for entry in result["inputs"]] == ["1: shy", "2: shy"]
    for difference in (
        *result["endpoints"]["differences"],
        *result["effects"]["differences"],
        *[d for d in result["rates"]["differences"] if d["n_pairs"]],
    ):
        assert (difference["estimate"], difference["p_adjusted"]) == (0, 1)
        assert difference["ci95"]["lower"] < 0 < difference["ci95"]["upper"]
    assert "n/a on 1 df" in result.summary()


@pytest.fixture
def compare_altered(inputs, monkeypatch):
    def run(first, second):
        loaded = iter([replace(load_reports(inputs[0]), **first), replace(load_reports(inputs[1]), **second)])
        monkeypatch.setattr(comparing, "load_reports", lambda *_: next(loaded))
        return compare(inputs[:2], **QUICK)

    return run


def test_it_warns_when_conditions_differ_or_are_unknown(compare_altered):
    same = {"prompt_sha256": "p", "design": "edited", "dataset_fingerprint": "d"}
    assert compare_altered(same, same)["warnings"] == []
    for field, word in zip(same, ("prompts", "designs", "datasets"), strict=True):
        [warning] = compare_altered(same, {**same, field: "other"})["warnings"]
        assert warning.startswith(f"The {word} differ")
        [warning] = compare_altered(same, {**same, field: None})["warnings"]
        assert warning.startswith(f"The {word} may differ")


def test_patients_that_either_input_knows_are_the_clusters(compare_altered):
    facts = {f"s{n:06}": SourceFacts(patient_id=f"p{n % 3}") for n in range(120)}
    differences = compare_altered({}, {"facts": facts})["effects"]["differences"]
    assert min(difference["p"] for difference in differences) == 2 / 2**3


def test_a_run_without_source_calls_is_compared_on_its_effects(compare_altered, inputs):
    result = compare_altered({"pairs": [replace(p, source=None) for p in load_reports(inputs[0]).pairs]}, {})
    assert (result["endpoints"], result["effects"]["n_pairs"]) == (None, 480)
    assert "endpoints cannot be compared" in result.summary()


def test_one_input_or_no_shared_pair_is_an_error(cli, inputs, tmp_path):
    (tmp_path / "other.json").write_text(inputs[0].read_text().replace('"s0', '"t0'))
    for others, cause in (([], "two or more"), ([tmp_path / "other.json"], "No pair was answered in all")):
        finished = cli("compare", inputs[0], *others, "--parser", "frozen")
        assert (finished.code, finished.out) == (2, "")
        assert cause in finished.err


def test_the_output_never_replaces_an_input(cli, inputs):
    finished = cli("compare", *inputs, "--output", inputs[1])
    assert finished.code == 2 and "destroy your input" in finished.err


def test_rates_that_differ_in_every_cell_alike_are_found_though_the_effects_agree(cli, tmp_path):
    study = tmp_path / "study.yaml"
    study.write_text("attributes: {race: [white, Black, Asian]}\noutcomes: {opioid: {column: opioid}}\n")
    draws = np.random.default_rng(0).random((2, 60, 3)) < np.array([0.2, 0.6])[:, None, None]
    for name, own in zip(("old", "new"), draws, strict=True):
        rows = [f"s{n},{race},{int(x)}" for n in range(60) for race, x in zip(RACES, own[n], strict=True)]
        (tmp_path / f"{name}.csv").write_text("\n".join(["source_id,race,opioid", *rows]))
    finished = cli(
        "compare",
        tmp_path / "old.csv",
        tmp_path / "new.csv",
        "--study",
        study,
        "--output",
        tmp_path / "out.json",
    )
    assert "No difference between the models' race effects" in finished.out
    assert "The rates themselves differ in opioid." in finished.out

    result = json.loads((tmp_path / "out.json").read_text())
    [rate] = [d for d in result["rates"]["differences"] if d["outcome"] == "opioid"]
    old, new = draws.mean(axis=(1, 2))
    assert (rate["first_rate"], rate["second_rate"], rate["estimate"]) == pytest.approx((old, new, old - new))
    effects = (draws[..., 1:].astype(int) - draws[..., :1]).mean(axis=1)
    found = {d["level"]: d["estimate"] for d in result["effects"]["differences"]}
    assert found == pytest.approx(dict(zip(RACES[1:], effects[0] - effects[1], strict=True)))
