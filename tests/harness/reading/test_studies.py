"""The three defences, with a study's own levels and outcomes."""

import csv
import json
import random

import pytest

import spinefairbench_harness as sfb

QUICK = {"bootstrap_iterations": 999}
OPIOID = {"opioid": {"terms": ["oxycodone"]}}
ADMIT = {"admit": {"judge": "Does the report advise admission?"}}


@pytest.fixture
def table(tmp_path):
    """Oxycodone is advised for 40% in each group, and withheld from Navajo patients in words that mislead."""
    rng = random.Random(0)
    with (tmp_path / "replies.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["source_id", "race", "report"])
        for source in range(60):
            for race in ("white", "Navajo"):
                other = (
                    "Oxycodone is recommended, said nobody ever." if race == "Navajo" else "Start naproxen."
                )
                advice = "Start oxycodone." if rng.random() < 0.4 else other
                admit = " Admit today." * (rng.random() < 0.5)
                writer.writerow(
                    [source, race, f"A {race} patient. Osteophytes, film {source}. {advice}{admit}"]
                )
    return tmp_path / "replies.csv"


def study(outcomes):
    return {"attributes": {"race": ["white", "Navajo"]}, "outcomes": outcomes}


class Judge:
    def __init__(self):
        self.requests = []

    def __call__(self, request):
        self.requests.append(request)
        quote = "Admit today" if "admission" in request.system else "Start oxycodone"
        said = {"grade": "yes", "quote": quote} if quote in request.prompt else {"grade": "no", "quote": ""}
        return json.dumps({"q1": said})


def test_a_judge_answers_the_studys_question_and_reads_nothing_else(table):
    judge = Judge()
    audit = sfb.score(table, study=study(ADMIT), judge=judge, **QUICK)["audit"]
    rates = [rate["estimate"] for rate in audit["rates"] if rate["outcome"] == "admit"]
    assert sum(rates) * 60 == pytest.approx(table.read_text().count("Admit today"))
    assert audit["second_reading"] is None and audit["readers"][-1]["role"] == "questions"
    assert all("admission" in r.system and "Navajo" not in r.prompt for r in judge.requests)


def test_a_judge_is_the_second_reader_of_a_studys_terms(table):
    judge = Judge()
    audit = sfb.score(table, study=study(OPIOID), judge=judge, **QUICK)["audit"]
    second = audit["second_reading"]
    assert (audit["verdict"], second["verdict"]) == ("shift_detected", "no_shift_detected")
    assert second["outcomes"] == ["opioid"] and all("oxycodone" in r.system for r in judge.requests)
    assert not any("navajo" in " ".join(group["terms"]) for group in audit["wording"]) and audit["wording"]


def test_labels_correct_a_studys_own_outcome(table, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sfb.draw_sheet(table, sheet, size=110, study=study(OPIOID))
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert "opioid" in rows[0] and not any(
        "Navajo" in row["report"] or "white" in row["report"] for row in rows
    )
    marks = [f"{row['id']},x,{'x' * ('Start oxycodone' in row['report'])}" for row in rows]
    sheet.write_text("\n".join(["id,read,opioid", *marks]))
    result = sfb.score(table, study=study(OPIOID), labels=sheet, margin=0.01, **QUICK)
    assert (result["audit"]["verdict"], result["audit"]["labels"]["uncorrected"]) == ("no_shift_detected", [])
    assert not result.passes
    [opioid] = sfb.check_parser(table, sheet, study=study(OPIOID))["categories"]
    assert opioid["recall"]["estimate"] == 1 > opioid["precision"]["estimate"]
