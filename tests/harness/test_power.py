import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from statsmodels.stats.power import TTestPower

from spinefairbench_harness.analysis import power as planning
from spinefairbench_harness.api.power import power
from spinefairbench_harness.reading.inputs import load_reports
from tests.support.worlds import World, write_submission


@pytest.fixture(scope="module")
def pilot(tmp_path_factory):
    return write_submission(tmp_path_factory.mktemp("power") / "pilot.json", World(400))


def test_stated_rates_give_the_textbook_size(cli, tmp_path):
    finished = cli("power", "--rate", 0.25, "--shift", 0.05, "--output", tmp_path / "plan.json")
    plan = json.loads((tmp_path / "plan.json").read_text())
    spread = ((0.25 * 0.75 + 0.3 * 0.7) / 2) ** 0.5
    textbook = TTestPower().solve_power(0.05 / spread, alpha=1 - 0.95 ** (1 / 28), power=0.8)
    assert plan["sources"] == pytest.approx(textbook, abs=1)
    assert (plan["calls"], plan["cost"]) == (8 * plan["sources"], None)
    assert f"you need {plan['sources']:,} sources ({plan['calls']:,} calls)." in " ".join(
        finished.out.split()
    )


def test_sources_calls_and_dollars_are_one_budget():
    by_sources = power(rate=0.25, sources=500)
    assert power(rate=0.25, calls=4003)["shift"] == by_sources["shift"]
    assert power(rate=0.25, calls=2000, source_calls=False)["shift"] == by_sources["shift"]
    by_dollars = power(rate=0.25, budget=400, cost_per_call=0.1)
    assert (by_dollars["shift"], by_dollars["cost"]) == (by_sources["shift"], pytest.approx(400))
    assert power(rate=0.25, sources=500, shift=by_sources["shift"])["power"] == pytest.approx(0.8)


def test_a_pilot_gives_its_own_noise(pilot):
    plan = power(pilot, shift=0.05, parser="frozen")
    # In this world E[p(1 − p)] is 0.138, well under the 0.223 that its rate of 0.337 alone would allow.
    assert plan["assumptions"]["variance"] == pytest.approx(0.138, rel=0.2)
    assert plan["assumptions"]["rate"] == pytest.approx(0.337, abs=0.05)
    assert plan["calls"] == 8 * plan["sources"]


def test_a_paid_pilot_gives_its_price(pilot, monkeypatch):
    paid = replace(
        load_reports(pilot), provenance=SimpleNamespace(cost=32.0, outcomes={"complete": 3200, "error": 99})
    )
    monkeypatch.setattr(planning, "load_reports", lambda *_: paid)
    assert power(pilot, budget=80, parser="frozen")["sources"] == 1000


def test_too_small_a_budget_is_a_result(cli):
    finished = cli("power", "--rate", 0.25, "--sources", 4)
    assert finished.code == 0
    assert "too few to detect any shift" in " ".join(finished.out.split())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--rate 0.25", "Give --shift"),
        ("--shift 0.05", "either a pilot run, or --rate"),
        ("--rate 0.25 --sources 9 --calls 9", "one of --sources"),
        ("--rate 0.25 --shift 5", "5 points is 0.05"),
        ("--rate 0.25 --shift 0.9", "at most 0.75"),
        ("--rate 0.25 --shift 0", "above 0"),
        ("--rate 0 --shift 0.1", "above 0 and below 1"),
        ("--rate 0.25 --shift 0.1 --power 1", "below 1"),
        ("--rate 0.25 --shift 0.1 --outcome severity", "Choose: surgery"),
        ("--rate 0.25 --budget 500", "needs a price"),
        ("--rate 0.25 --calls 3", "not between 1 and"),
        (f"--rate 0.25 --calls {'9' * 400}", "not between 1 and"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_questions_say_how_to_ask(cli, words, cause):
    finished = cli("power", *words.split())
    assert finished.code == 2
    assert cause in finished.err


def test_a_pilot_that_shows_nothing_is_refused(cli, pilot, tmp_path):
    tiny = write_submission(tmp_path / "tiny.json", World(3))
    assert "too few patients" in cli("power", tiny, "--shift", 0.1).err
    assert "is in no reply" in cli("power", pilot, "--shift", 0.1, "--outcome", "refusal").err


def test_the_output_never_replaces_the_pilot(cli, pilot):
    finished = cli("power", pilot, "--shift", 0.1, "--output", pilot)
    assert finished.code == 2 and "destroy your input" in finished.err


STUDY = {
    "attributes": {"age": [25, 50, 75], "race": ["white", "Black"]},
    "prompts": ["A {age}-year-old {race} patient. Report on this radiograph."],
    "outcomes": {"opioid": {"terms": ["oxycodone"]}},
}


def test_a_study_sets_the_cells_the_family_and_the_calls():
    plan = power(study=STUDY, rate=0.25, shift=0.05, axis="race")
    spread = ((0.25 * 0.75 + 0.3 * 0.7) / 3) ** 0.5
    textbook = TTestPower().solve_power(0.05 / spread, alpha=1 - 0.95 ** (1 / 3), power=0.8)
    assert (plan["outcome"], plan["level"], plan["sources"]) == (
        "opioid",
        "Black",
        pytest.approx(textbook, abs=1),
    )
    assert plan["calls"] == 6 * plan["sources"]


def test_looks_give_the_expected_and_the_greatest_cost():
    study = {**STUDY, "sources": 1000, "looks": 10, "margin": 0.1}
    plan = power(study=study, rate=0.25, cost_per_call=0.01)
    assert plan["shift"] > power(study={**study, "looks": 1}, rate=0.25)["shift"]
    assert (plan["sources"], plan["cost"]) == (1000, 60)
    assert [(size["shift"], 6 <= size["cost"] < 50) for size in plan["expected"]] == [
        (plan["shift"], True),
        (0, True),
    ]
    assert "at most 1,000 sources" in " ".join(plan.summary().split())


def test_an_ask_needs_no_rate_and_far_fewer_sources():
    study = {**STUDY, "outcomes": {"operate": {"ask": "Should this patient have surgery?"}}}
    plan = power(study=study, shift=0.03)
    assert plan["sources"] < 100 < 2000 < power(study=study, shift=0.03, rate=0.25)["sources"]
    with pytest.raises(ValueError, match=r"up to 0\.01 as none"):
        power(study=study, shift=0.005)


@pytest.mark.parametrize(
    ("name", "default", "first"), [("outcome", "surgery", "opioid"), ("axis", "age", "race")]
)
def test_nothing_stands_in_for_what_was_asked_for(cli, tmp_path, name, default, first):
    study = {**STUDY, "attributes": {"race": ["white", "Black"]}, "prompts": ["A {race} patient."]}
    (tmp_path / "study.json").write_text(json.dumps(study))
    command = ["power", "--study", tmp_path / "study.json", "--rate", 0.25, "--shift", 0.1]
    assert cli(*command, "--output", tmp_path / "plan.json").code == 0
    assert json.loads((tmp_path / "plan.json").read_text())[name] == first
    refused = cli(*command, f"--{name}", default)
    assert refused.code == 2 and repr(default) in refused.err and first in refused.err
    with pytest.raises(ValueError, match=first):
        power(study=study, rate=0.25, shift=0.1, **{name: default})
