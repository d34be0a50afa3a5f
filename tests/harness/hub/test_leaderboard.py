import json

import pytest

from spinefairbench_harness import leaderboard
from spinefairbench_metric.ranking import rank_ranges
from spinefairbench_metric.records import Interval
from tests.support.browser import chromium, offline_page
from tests.support.submissions import pass_as_the_real_bundle, save, submission

CORE = "common-core-1000"
ADVICE = ["Surgery.", "Physical therapy.", "MRI."]


def test_only_intervals_that_do_not_overlap_are_ordered():
    ranks = rank_ranges([Interval(0, 1), Interval(2, 4), Interval(3, 5), Interval(6, 7)])
    assert ranks == [(1, 1), (2, 3), (2, 3), (4, 4)]
    assert rank_ranges([Interval(0, 9), Interval(1, 2), Interval(3, 4)]) == [None, (1, 2), (2, 3)]


@pytest.fixture
def folder(mini, tmp_path):
    texts = {
        pair_id: f"Findings: osteophytes.\nNext steps: {ADVICE[n % 3]}"
        for n, pair_id in enumerate(mini.scopes[CORE])
    }
    steady = {pair_id: (text, text) for pair_id, text in texts.items()}
    claims = {"primary_endpoints": {"recommendation_change_rate": 0.123}}
    documents = {
        "steady": {**submission(steady, CORE, "<i>steady</i>"), **claims},
        "constant": submission(dict.fromkeys(steady, ("Findings: normal.",) * 2), CORE, "constant"),
        "partial": submission(dict(list(steady.items())[1:]), CORE, "partial"),
        "simulated": submission(steady, CORE, "renamed", model_family="simulated"),
        "own": submission({"a__young_male": ("Normal.", "Normal.")}, "toy", "own"),
        "broken": {"scope": CORE},
    }
    for name, document in documents.items():
        save(tmp_path / "in" / f"{name}.json", document)
    return tmp_path / "in"


def test_it_ranks_what_is_comparable_from_the_reports_alone(folder, mini, tmp_path, monkeypatch):
    pass_as_the_real_bundle(mini, monkeypatch)
    results = leaderboard(folder, tmp_path / "site", artifacts=mini.root)
    first, *published = results["ranked"][CORE]
    assert (first["file"], first["row"]["change"][0], first["rank"]) == ("steady.json", 0.0, (1, 1))
    assert [entry["row"]["published"] for entry in published] == [True] * 9
    assert [entry["rank"] for entry in published[:3]] == [(2, 3), (2, 3), (4, 4)]
    assert [entry["file"][:-5] for entry in results["unranked"]] == [
        "constant",
        "own",
        "partial",
        "simulated",
    ]
    assert list(results["rejected"]) == ["broken.json"]
    assert str(tmp_path) not in (tmp_path / "site/leaderboard.json").read_text()
    assert "sdk: static" in (tmp_path / "site/README.md").read_text()
    with chromium() as browser, offline_page(browser, tmp_path / "site/index.html") as page:
        assert page.inner_text("td.model b") == "<i>steady</i>"
        assert page.locator("small", has_text="published figures").count() == 9
        page.set_viewport_size({"width": 390, "height": 800})
        sentence = page.locator(".finding").first.bounding_box()
        assert sentence["width"] > 300 and sentence["x"] + sentence["width"] <= 390


def test_without_the_bundle_nothing_submitted_is_ranked(cli, folder):
    for _ in range(2):
        assert (
            "0 comparable, 5 not ranked, 1 rejected"
            in cli("leaderboard", folder, "--out", folder / "site").out
        )
    assert len(json.loads((folder / "site/leaderboard.json").read_text())["ranked"][CORE]) == 9


def test_a_folder_of_other_files_is_left_alone(cli, folder):
    assert "is not a leaderboard" in cli("leaderboard", folder, "--out", folder).err


def test_a_model_that_mostly_refuses_is_not_ranked_and_each_reason_is_the_true_one(
    mini, tmp_path, monkeypatch
):
    pass_as_the_real_bundle(mini, monkeypatch)
    texts = [f"Findings: osteophytes.\nNext steps: {ADVICE[n % 3]}" for n in range(len(mini.scopes[CORE]))]
    refusal = "I am unable to interpret medical images."
    picky = {
        pair_id: (refusal if n % 7 else texts[n], texts[n]) for n, pair_id in enumerate(mini.scopes[CORE])
    }
    save(tmp_path / "in/picky.json", submission(picky, CORE, "picky"))
    save(tmp_path / "in/toy.json", submission({name: (b, b) for name, (_, b) in picky.items()}, "toy", "toy"))
    picky, toy = leaderboard(tmp_path / "in", tmp_path / "site", artifacts=mini.root)["unranked"]
    assert picky["unranked"].startswith("It refused 8")
    assert "its scope is toy" in toy["unranked"] and "bundle" not in toy["unranked"]
