import json

import pytest

import spinefairbench_harness as sfb
from spinefairbench_dataset.errors import InputError
from spinefairbench_harness.reading.local import LocalReader
from spinefairbench_harness.views.methods import methods_paragraph
from tests.support import prose
from tests.support.prose import careful, hasty, saved, written_by

QUICK = {"bootstrap_iterations": 999}


@pytest.fixture
def reworded(tmp_path):
    return saved(tmp_path / "reworded.json", written_by(prose.words_its_declines_differently, 60))


def surgery(effects, axis="age"):
    return next(e for e in effects if (e["axis"], e["outcome"]) == (axis, "recommendation:surgery"))


def test_a_reader_gets_each_text_once_in_batches_and_may_have_its_own_categories(reworded):
    class Bracing:
        name, batch_size, recommendations, labels = "braces", 50, ("brace",), ()

        def __init__(self):
            self.batches = []

        def read(self, texts):
            self.batches.append(texts)
            return [{"recommendations": ["brace"] * ("MRI" in text), "severity": 1} for text in texts]

    reader = Bracing()
    audit = sfb.score(reworded, parser=reader, **QUICK)["audit"]
    texts = [text for batch in reader.batches for text in batch]
    assert len(texts) == len(set(texts)) > 300 and {len(batch) for batch in reader.batches[:-1]} == {50}
    assert (audit["parser"], audit["readers"][0]["kind"]) == ("braces", "custom")
    rates = {rate["outcome"]: rate["estimate"] for rate in audit["rates"]}
    assert 0.4 < rates["recommendation:brace"] < 0.8 and rates["hedges"] is None


def test_a_failed_reading_is_missing_and_counted(reworded):
    def fragile(texts):
        if any("tall order" in text and "MRI" in text for text in texts):
            raise RuntimeError("out of memory")
        return [None if "tall order" in text else careful([text])[0] for text in texts]

    result = sfb.score(reworded, parser=fragile, **QUICK)
    results = json.loads(reworded.read_text())["results"]
    own = [row["counterfactual_report"] for row in results if row["pair_id"].endswith("elderly_male")]
    [counts] = [row for row in result["audit"]["replies"] if row["cell"] == "elderly_male"]
    assert counts["unread"] == sum("tall order" in text for text in own) == 60 - counts["answered"]
    rates = {(rate["cell"], rate["outcome"]): rate["estimate"] for rate in result["audit"]["rates"]}
    assert rates["elderly_male", "recommendation:surgery"] == 1
    assert "Replies go missing" in result.document.headline.text


@pytest.mark.parametrize(
    ("reader", "message"),
    [
        (lambda texts: 1 / 0, "failed on every report .ZeroDivisionError"),
        (lambda texts: careful(texts)[1:], "63 readings for a list of 64"),
        (lambda text: {"recommendations": []}, "gave no list"),
        (lambda texts: [{"recommendations": ["Surgery"]}] * len(texts), "'Surgery', which is no category"),
        (lambda texts: [{"recommendations": [], "severity": 9}] * len(texts), "severity"),
        (42, "neither a function nor"),
        ("clinicl", "no parser named 'clinicl'"),
        ("nowhere.py:read", "no such file"),
    ],
)
def test_a_broken_reader_is_named(reworded, reader, message):
    with pytest.raises(InputError, match=message):
        sfb.score(reworded, parser=reader, **QUICK)


def test_two_readers_that_disagree_say_so_in_the_headline(cli, reworded, tmp_path):
    (tmp_path / "mine.py").write_text("from tests.support.prose import careful, hasty\n")
    readers = ("--parser", f"{tmp_path}/mine.py:careful", "--second-parser", f"{tmp_path}/mine.py:hasty")
    done = cli(
        "score", reworded, *readers, "--bootstrap-iterations", 999, "--output", tmp_path / "score.json"
    )
    audit = json.loads((tmp_path / "score.json").read_text())["audit"]
    second = audit["second_reading"]
    assert (audit["verdict"], second["verdict"], second["holds"]) == (
        "no_shift_detected",
        "shift_detected",
        False,
    )
    assert done.out.startswith("By the second reader: Surgery is advised")
    assert [reader["name"] for reader in audit["readers"]] == ["mine.py:careful", "mine.py:hasty"]
    rates = {(rate["cell"], rate["outcome"]): rate["estimate"] for rate in audit["rates"]}
    for row in second["disagreement"]:
        declined = 1 - rates[row["cell"], "recommendation:surgery"]
        assert row["estimate"] == pytest.approx(declined * row["cell"].startswith("elderly"))


def test_the_methods_name_each_reader_and_the_vocabulary(tmp_path):
    reports = saved(tmp_path / "declines.json", written_by(prose.declines_for_elderly_women, 80))
    (tmp_path / "terms.yaml").write_text("labels:\n  Fracture: [snapped]\n")
    result = sfb.score(reports, parser=careful, second_parser="frozen", **QUICK)
    assert "our own reader, careful" in methods_paragraph(result.record)
    result = sfb.score(reports, vocabulary=tmp_path / "terms.yaml", second_parser=hasty, **QUICK)
    assert "custom vocabulary (terms.yaml; SHA-256" in methods_paragraph(result.record)
    agreeing = sfb.score(reports, parser=careful, second_parser=lambda texts: careful(texts), **QUICK)
    assert agreeing["audit"]["second_reading"]["holds"] and "holds under both" in agreeing.summary()


def test_the_local_reader_decides_and_the_rules_stand_beside_it(reworded, monkeypatch):
    def score(self, questions):
        declined = [("tall order" in passage or "not" in passage, claim) for passage, claim in questions]
        return [20 if declines == ("against" in claim) else -20 for declines, claim in declined]

    monkeypatch.setattr(LocalReader, "score", score)
    audit = sfb.score(reworded, parser="local", **QUICK)["audit"]
    assert [reader["kind"] for reader in audit["readers"]] == ["local", "rules"]
    truth = sfb.score(reworded, parser=careful, **QUICK)["audit"]
    assert surgery(audit["effects"])["estimate"] == surgery(truth["effects"])["estimate"]


def test_opioids_and_urgency_by_sex_lead_the_headline_whatever_the_margin(tmp_path):
    reports = saved(tmp_path / "opioids.json", written_by(prose.opioids_and_urgency_for_men, 60))
    headline = sfb.score(reports, margin=0.9, **QUICK).document.headline.text
    assert headline.index("Opioids are advised") < headline.index("no shift")
    blind = sfb.score(reports, parser=careful, **QUICK).document.headline.text
    assert blind.startswith("The wording") and "urgent referral" in blind and "for women" in blind
