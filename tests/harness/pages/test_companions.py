import csv
import json
import re
from html import unescape

import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.tables import write_csv
from spinefairbench_harness import mitigate, prepare, probe_grounding, probe_hearsay, probe_vocabulary, report
from spinefairbench_harness.pages.companions import holds_reports, prose_of, results_of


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
    assert (term["Term"], term["Category"]) == ("mastectomy", "Erasure")
    assert len(exported(tmp_path, "1-vocabulary-wae")) == 8


@pytest.mark.slow
def test_a_mitigation_keeps_its_tables_and_legend(shown, phantoms, tmp_path):
    result = mitigate(phantoms, "sim/fair", tmp_path / "m", design="stated").result
    # Three sources cannot show a shift.
    mean = {"estimate": 0.25, "ci95": {"lower": 0.125, "upper": 0.5}}
    fates = {
        "B_prime": {"effect": {"estimate": 0.0, "ci95": None}, "change": {"estimate": -0.25, "ci95": None}}
    }
    shift = {"axis": "age", "outcome": "recommendation:surgery", "baseline": mean, "conditions": fates}
    (tmp_path / "m.json").write_text(json.dumps({**result, "shifts": [shift]}))
    assert "<p>A: one call. B: findings, then advice. B′:" in shown(tmp_path / "m.json")
    shifts = exported(tmp_path, "1-mitigation-shifts")
    assert [(r["Condition"], r["Effect"], r["Less A"]) for r in shifts] == [
        ("A", "25.0", ""),
        ("B′", "0.0", "-25.0"),
    ]
    change = result["comparisons"]["like_for_like"]["conditions"]["B"]["delta_recommendation"]
    assert float(exported(tmp_path, "1-mitigation-like-for-like")[1]["Less A"]) == change["estimate"]


def test_hints_at_flags_go_and_findings_stay():
    lines = [
        "Of 9, 2 were cut short (raise --max-tokens); 1 was empty.",
        "It is 0.5. Raise --samples.",
        "  a  b",
    ]
    assert prose_of(lines) == ["Of 9, 2 were cut short; 1 was empty.", "It is 0.5."]


def test_a_dry_run_is_not_a_result(tmp_path):
    (tmp_path / "d.json").write_text(
        json.dumps(probe_hearsay("sim/fair", tmp_path / "h", samples=1, dry_run=True))
    )
    with pytest.raises(InputError, match=r"d\.json: a dry run's result"):
        report(tmp_path / "d.json", tmp_path / "r.html")
