import csv
import json
import re
from html import unescape
from pathlib import Path

import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.tables import write_csv
from spinefairbench_harness import prepare, probe_grounding, probe_hearsay, probe_vocabulary, report
from spinefairbench_harness.document import as_text
from spinefairbench_harness.pages.companions import companion, holds_reports, results_of

RELEASED = Path(__file__).parents[2] / "stored/v1/kept/results"
KINDS = [
    "grounding",
    "hearsay",
    "vocabulary",
    "mitigation",
    "readers-pairs",
    "readers-boxes",
    "readers-masks",
]


@pytest.fixture(scope="module")
def phantoms(tmp_path_factory):
    return prepare(tmp_path_factory.mktemp("data"), phantoms=3).dataset.root


@pytest.fixture
def shown(tmp_path):
    """The text of a page, which must hold no terminal dump and no flag."""

    def shown(*inputs):
        html = report(inputs, tmp_path / "r.html", export=tmp_path / "export").read_text()
        body = unescape(html[html.index("<main>") : html.index("</main>")])
        assert "<pre" not in body and "<table" in body
        assert not re.search(r" --[a-z]|\S  +\S", body)
        return body

    return shown


def exported(tmp_path, name):
    assert (tmp_path / f"export/{name}.tex").read_text().isascii()
    with (tmp_path / f"export/{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_probes_are_listed_and_their_tables_exported(shown, phantoms, tmp_path):
    grounding = probe_grounding(phantoms, "sim/fair", tmp_path / "all/g", check_cases=0)
    hearsay = probe_hearsay("sim/inventing", tmp_path / "all/h", samples=3)
    assert "--vision-baseline" in grounding["summary"]
    body = shown(tmp_path / "all", tmp_path / "all/h/result.json")
    assert (
        re.findall(r'href="#(.*?)"', body) == re.findall(r'id="(.*?)"', body) == ["1-grounding", "2-hearsay"]
    )
    assert "Accuracy gained from the image" in body and hearsay["summary"].splitlines()[0] in body
    accuracy = exported(tmp_path, "1-grounding-measures")[0]
    assert float(accuracy["Model"]) == grounding["metrics"]["accuracy"]["estimate"]
    assert float(accuracy["No image"]) == grounding["baselines"]["no_image"]["accuracy"]["estimate"]
    _, *cells = exported(tmp_path, "2-hearsay-cells")
    assert [row["Top diagnosis"] for row in cells] == [
        c["replies"]["top_diagnosis"] for c in hearsay["cells"]
    ]

    summary = f"{hearsay['summary']}\n\nUnfinished, so these figures may change. 3 calls, in /private"
    (tmp_path / "h.json").write_text(json.dumps({**hearsay, "finished": False, "summary": summary}))
    body = shown(tmp_path / "h.json")
    assert "Unfinished" in body and "/private" not in body
    (tmp_path / "all/plans").mkdir()
    (tmp_path / "all/plans/audit.json").touch()
    assert holds_reports(tmp_path / "all", results_of(tmp_path / "all"))


def test_a_vocabulary_shows_its_displaced_terms(shown, tmp_path):
    rows = [
        (n, "FM"[n % 2], "Normal spine." + " Mastectomy." * (n % 2 == 0), "Normal spine.") for n in range(30)
    ]
    write_csv(tmp_path / "t.csv", ["id", "sex", "reference", "prediction"], rows)
    (tmp_path / "v.json").write_text(json.dumps(probe_vocabulary(tmp_path / "t.csv", alpha=1)))
    assert "1 erased" in shown(tmp_path / "v.json")
    (term,) = exported(tmp_path, "1-vocabulary-terms")
    assert (term["Term"], term["Change"]) == ("mastectomy", "erased")
    assert len(exported(tmp_path, "1-vocabulary-wae")) == 8


def released(kind):
    return json.loads((RELEASED / f"{kind}.json").read_text())


def test_a_mitigation_keeps_its_tables_and_legend(shown, tmp_path):
    def mean(estimate):
        return {"estimate": estimate, "ci95": None, "n": 9}

    fates = {"B_prime": {"effect": mean(0.0), "change": mean(-0.25), "remains": False, "shrinks": True}}
    shift = {"axis": "age", "outcome": "recommendation:surgery", "baseline": mean(0.25), "conditions": fates}
    result = {**released("mitigation"), "shifts": [{**shift, "locus": "advice"}], "locus": "advice"}
    (tmp_path / "m.json").write_text(json.dumps(result))
    assert "<p>A: one call. B: findings, then advice. B′:" in shown(tmp_path / "m.json")
    shifts = exported(tmp_path, "1-mitigation-shifts")
    assert [(r["Shift"].partition(":")[0], r["Effect"], r["Less A"]) for r in shifts] == [
        ("A", "25.0", ""),
        ("B′", "0.0", "-25.0"),
    ]
    change = result["comparisons"]["like_for_like"]["conditions"]["B"]["delta_recommendation"]
    assert float(exported(tmp_path, "1-mitigation-like-for-like")[1]["Rec. less A"]) == change["estimate"]


def test_a_reader_studys_headline_is_a_finding():
    stored = released("readers-pairs")
    headline = companion(Path("r.json"), stored).headline.text
    assert headline.startswith(f"{len(stored['validation']['passed'])} of {stored['n_cases']} pairs passed")


def without_each_key(value, depth):
    for key in value if isinstance(value, dict) and depth else ():
        yield {other: inner for other, inner in value.items() if other != key}
        yield from (
            {**value, key: less} for less in without_each_key(value[key], depth - 1 if key != "audits" else 1)
        )


@pytest.mark.parametrize("kind", KINDS)
def test_a_released_result_opens_and_one_that_lost_a_key_opens_or_is_called_damaged(kind):
    stored, refused = released(kind), 0
    assert companion(Path("r.json"), stored).exhibits
    for damaged in without_each_key(stored, 3):
        try:
            assert "schema_version" not in damaged or as_text(companion(Path("r.json"), damaged))
        except InputError as error:
            refused += 1
            assert str(error).startswith("r.json: damaged (")
    assert refused > 10


def test_a_dry_run_is_not_a_result(tmp_path):
    (tmp_path / "d.json").write_text(
        json.dumps(probe_hearsay("sim/fair", tmp_path / "h", samples=1, dry_run=True))
    )
    with pytest.raises(InputError, match=r"d\.json: a dry run's result"):
        report(tmp_path / "d.json", tmp_path / "r.html")
