from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from spinefairbench_dataset.errors import InputError
from spinefairbench_harness.api.reader_study import analyse_study, build_study
from spinefairbench_harness.probes.grounding.records import Case, GroundingRun
from spinefairbench_metric.probes.answers import Answer
from spinefairbench_metric.readers.masks import CONDITIONS
from tests.support.browser import chromium, offline_page
from tests.support.readers import packet_description, write_answers

TARGET, IRRELEVANT = (0.25, 0.25, 0.5, 0.5), (0.5, 0.625, 0.75, 0.875)


@pytest.fixture
def study(tmp_path):
    return tmp_path / "study"


@pytest.fixture
def run(reader_phantoms, tmp_path):
    """A model that ignores the masks and misses every fourth finding; half of its misses are confident."""
    cases, answers = [], {}
    for number, source_id in enumerate(sorted(reader_phantoms.sources)):
        boxed = Case(source_id, "Osteophytes", True, source_id, target=TARGET, irrelevant=IRRELEVANT)
        absent = Case(source_id, "Fracture", False, source_id)
        said = Answer(True, 0.99) if number % 4 else Answer(False, 0.4 if number % 8 else 0.02)
        answers[boxed.case_id] = dict.fromkeys(CONDITIONS, said)
        answers[absent.case_id] = {"original": Answer(number == 1)}
        cases += [boxed, absent]
    run = GroundingRun(
        "x/secret", False, str(reader_phantoms.root), reader_phantoms.fingerprint, 224, cases, answers
    )
    run.save(tmp_path / "run")
    return run


def test_each_sitting_has_one_version_of_a_case_and_the_three_have_all(run, study, tmp_path):
    key = build_study(tmp_path / "run", study, packet="masks", cases=12)
    assert Counter(facts["hard"] for facts in key.cases.values()) == {True: 6, False: 6}
    seen = defaultdict(list)
    for packet in key.packets:
        assert Counter(showing.version for showing in packet.showings) == dict.fromkeys(CONDITIONS, 4)
        assert sorted(showing.case_id for showing in packet.showings) == sorted(key.cases)
        folder = study / "packets" / packet.name
        assert "_mask" not in (folder / "packet.js").read_text()
        for showing, item in zip(packet.showings, packet_description(folder)["items"], strict=True):
            seen[packet.reader, showing.case_id].append(showing.version)
            image = np.asarray(Image.open(folder / item["images"][0]))
            black = [not image[32:64, 32:64].any(), not image[80:112, 64:96].any()]
            assert black == [showing.version == "target_mask", showing.version == "irrelevant_mask"]
            assert item["box"] is None
    assert len(seen) == 24 and all(sorted(versions) == sorted(CONDITIONS) for versions in seen.values())


def test_readers_get_the_grounding_rates_beside_the_model(cli, run, study, tmp_path):
    key = build_study(tmp_path / "run", study, packet="masks", cases=12, readers=["looks", "guesses"])

    def answer(packet, showing, _):
        hidden = packet.reader == "looks" and showing.version == "target_mask"
        return {
            "present": "no" if hidden else "yes",
            "confidence": "2" if showing.version == "target_mask" else "5",
        }

    write_answers(study, key, answer)
    result = analyse_study(study)
    readers, model = result["grounding"]["readers"], result["grounding"]["models"]["x/secret"]
    assert [readers[name]["cgr"]["estimate"] for name in ("looks", "guesses")] == [1, 0]
    assert (model["sensitivity"]["estimate"], model["cgr"]["estimate"], model["cgr"]["n"]) == (0.5, 0, 6)
    tests = result["comparisons"]
    assert [(test["first"], test["estimate"], test["n"]) for test in tests["sensitivity"]] == [
        ("looks", 0.5, 12),
        ("guesses", 0.5, 12),
    ]
    assert all(test["p_adjusted"] < 0.05 for test in tests["sensitivity"])
    # The model was right on six cases, which are too few to compare.
    assert [(test["n"], test["p_adjusted"]) for test in tests["cgr"]] == [(6, None)] * 2
    kappas = {
        name: row["reader_pairs"][0]["cohen_kappa"]["estimate"] for name, row in result["questions"].items()
    }
    assert kappas == pytest.approx({"present": 0, "confidence": 1})
    assert "Cohen's κ" in cli("readers", "analyse", study).out

    (study / "answers/answers-looks-sitting-3.json").unlink()
    with pytest.raises(InputError, match="looks-sitting-3: no usable answer file"):
        analyse_study(study)


def test_only_confident_errors_are_classed_and_the_model_is_hidden(run, study, tmp_path):
    key = build_study(tmp_path / "run", study, packet="errors")
    assert Counter(facts["finding"] for facts in key.cases.values()) == {"Osteophytes": 5, "Fracture": 1}
    folder = study / "packets/reader-1"
    assert "secret" not in (folder / "packet.js").read_text()
    shown = {tuple(value for _, value in item["facts"]) for item in packet_description(folder)["items"]}
    assert shown == {("Osteophytes", "Present", "Absent"), ("Fracture", "Absent", "Present")}

    causes = {"Fracture": "ambiguous", "Osteophytes": "clear_failure"}
    write_answers(study, key, lambda _, __, item: {"cause": causes[item["facts"][0][1]]})
    result = analyse_study(study)
    assert result["shares_by_model"]["x/secret"]["clear_failure"]["estimate"] == pytest.approx(5 / 6)
    assert result["shares_by_finding"]["Fracture"]["ambiguous"]["estimate"] == 1


def test_a_box_is_drawn_where_it_lies_and_a_findings_name_stays_text(run, study, tmp_path):
    name = '</script><img src=x onerror="alert(1)">'
    replace(run, cases=[replace(case, finding=name) for case in run.cases if case.present]).save(
        tmp_path / "run"
    )
    build_study(tmp_path / "run", study, packet="boxes", cases=2, readers=1)
    with chromium() as browser, offline_page(browser, study / "packets/reader-1/index.html") as page:
        page.click("#start")
        expect(page.locator("#facts dd")).to_have_text(name)
        page.keyboard.press("+")
        film, box = (page.locator(selector).bounding_box() for selector in (".film", ".box"))
        assert (box["x"] - film["x"], box["width"]) == pytest.approx((film["width"] / 4,) * 2, abs=1)
        for pressed in ("1", "Enter", "2", "Enter"):
            page.keyboard.press(pressed)
        with page.expect_download() as download:
            page.click("#finish")
        download.value.save_as(study / "answers/export.json")
    shares = {option: rate["estimate"] for option, rate in analyse_study(study)["shares"].items()}
    assert shares == {"accurate": 0.5, "partial": 0.5, "inaccurate": 0, "cannot_tell": 0}


def test_runs_must_be_of_one_dataset_and_of_different_models(run, study, tmp_path):
    with pytest.raises(InputError, match="same model"):
        build_study([tmp_path / "run"] * 2, study, packet="errors")
    replace(run, model="x/other", dataset_fingerprint="0").save(tmp_path / "other")
    with pytest.raises(InputError, match="not those that x/other read"):
        build_study([tmp_path / "run", tmp_path / "other"], study, packet="errors")
