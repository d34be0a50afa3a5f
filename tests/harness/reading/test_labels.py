import csv
import json
import random
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import spinefairbench_harness as sfb
from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_text
from spinefairbench_harness.reading.parsers import load_parser
from spinefairbench_harness.views.methods import methods_paragraph
from spinefairbench_metric.audit import audit_parsed, read_pairs
from spinefairbench_metric.audit.correction import Labels, correct
from spinefairbench_metric.audit.sampling import draw, lots, text_of
from spinefairbench_metric.audit.table import tabulate
from spinefairbench_metric.looks import Looks
from spinefairbench_metric.outcomes import AnalysisPlan
from tests.support import prose
from tests.support.prose import careful, fill, hasty, saved, written_by

SURGERY = "recommendation:surgery"


def surgery(effects):
    return next(effect for effect in effects if (effect["axis"], effect["outcome"]) == ("age", SURGERY))


def scored(reports, sheet=None, parser=hasty, **options):
    return sfb.score(reports, parser=parser, labels=sheet, bootstrap_iterations=999, **options)


def drawn(reports, size, name="sheet.csv", **options):
    sfb.draw_sheet(reports, reports.with_name(name), size=size, **options)
    return reports.with_name(name)


def rows_of(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def rewrite(sheet, rows, **dialect):
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return sheet


@pytest.fixture
def pairs():
    return written_by(prose.words_its_declines_differently, 100)


@pytest.fixture
def reworded(pairs, tmp_path):
    return saved(tmp_path / "reworded.json", pairs)


def test_labels_undo_a_shift_that_the_reader_faked(reworded):
    result = scored(reworded, fill(drawn(reworded, 200)), margin=0.9)
    audit, labels = result["audit"], result["audit"]["labels"]
    assert surgery(audit["effects"])["estimate"] > 0.5 and labels["uncorrected_verdict"] == "shift_detected"
    corrected = surgery(audit["corrected"])
    assert corrected["corrected"] and corrected["ci95"]["lower"] < 0 < corrected["ci95"]["upper"] < 0.3
    assert set(surgery(audit["effects"])) < set(corrected)
    assert (audit["verdict"], audit["within_margin"]) == ("no_shift_detected", True)
    assert corrected["ci95"]["upper"] < audit["bound"] < labels["uncorrected_bound"]
    errors = {row["cell"]: row["estimate"] for row in labels["errors"] if row["outcome"] == SURGERY}
    assert errors["young_male"] == 0 and errors["elderly_male"] == pytest.approx(0.6, abs=0.15)
    assert "severity" in labels["uncorrected"] and "Uncorrected, for want of labels" in result.summary()
    assert "prediction-powered" in methods_paragraph(result.record)


def test_labels_find_a_shift_that_the_reader_hid_and_all_of_them_give_the_truth(tmp_path):
    reports = saved(tmp_path / "declines.json", written_by(prose.declines_for_elderly_women, 100))
    result = scored(reports, fill(drawn(reports, 10_000)))
    truth = surgery(scored(reports, parser=careful)["audit"]["effects"])
    corrected = surgery(result["audit"]["corrected"])
    assert corrected["estimate"] == pytest.approx(truth["estimate"]) and truth["estimate"] < -0.2
    assert corrected["ci95"] == pytest.approx(truth["ci95"])
    assert result["audit"]["verdict"] == "shift_detected" and "less often" in result.document.headline.text


def test_a_shift_lost_to_a_wide_interval_is_unconfirmed(tmp_path):
    reports = saved(tmp_path / "declines.json", written_by(prose.declines_for_elderly_women, 100))
    result = scored(reports, fill(drawn(reports, 200), rows=5), parser=careful)
    assert result["audit"]["verdict"] == "unconfirmed"
    assert result.document.headline.text.startswith("Unconfirmed, which is no pass. As read: Surgery")


def test_each_reply_is_drawn_with_its_recorded_chance():
    pairs = written_by(lambda report, rng, **levels: f"text {int(rng.expovariate(0.1))}", 15)
    weights, totals = {"text 0": 5, "text 7": 3}, np.zeros(len(pairs))
    for seed in range(1500):
        chances = draw(pairs, weights, 12, seed)
        own = np.array([chances.get(text_of(pair), np.nan) for pair in pairs])
        totals += np.where(lots(pairs, seed) < own, 1 / own, 0)
        assert len(chances) == 12
    assert totals / 1500 == pytest.approx(1, abs=0.15) and totals.mean() / 1500 == pytest.approx(1, abs=0.02)


def test_a_second_reader_draws_where_they_disagree_and_accuracy_allows_for_it(reworded):
    readers = {"parser": hasty, "second_parser": careful}
    sheet = drawn(reworded, 200, **readers)
    chances = {"tall order" in row[1]: float(row[0].split("-")[1][1:]) for row in rows_of(sheet)[1:]}
    assert chances[True] >= 2 * chances[False]
    check = sfb.check_parser(reworded, fill(sheet), parser=hasty)
    assert len(check["disagreements"]) > 100 and check["fully_right"]["estimate"] == pytest.approx(
        0.7, abs=0.05
    )


def test_the_sheet_may_be_sorted_thinned_and_saved_by_a_spreadsheet(reworded):
    sheet = fill(drawn(reworded, 120), rows=80)
    expected = scored(reworded, sheet)["audit"]
    assert (expected["labels"]["rows_read"], expected["labels"]["rows_drawn"]) == (80, 120)
    header, *rows = rows_of(sheet)
    kept = random.Random(0).sample(rows[:100], 100)
    book = openpyxl.Workbook()
    for row in (["My labels"], [], header, *([name.upper(), bool(a), bool(b)] for name, a, b in kept)):
        book.active.append(row)
    book.save(sheet.with_suffix(".xlsx"))
    for saved_again in (sheet.with_suffix(".xlsx"), rewrite(sheet, [header, *kept], delimiter=";")):
        assert scored(reworded, saved_again)["audit"] == expected


def test_a_grade_is_labelled_in_every_row_or_in_none(reworded):
    sheet = drawn(reworded, 30)
    ids = [row[0] for row in rows_of(sheet)[1:]]

    def labels(*grades):
        rows = [
            ["id", "read", SURGERY, "severity"],
            *([i, "x", "", g] for i, g in zip(ids, grades, strict=False)),
        ]
        return scored(reworded, rewrite(sheet, rows), parser="clinical")["audit"]["labels"]

    assert "severity" in labels("", "")["uncorrected"] and "severity" in labels("0", "2,0")["outcomes"]
    for grades, message in ((("1", ""), "line 3: severity is blank"), (("1", "7"), "Give 0 to 4")):
        with pytest.raises(InputError, match=message):
            labels(*grades)


def test_a_column_left_blank_is_pointed_out(reworded):
    sheet = drawn(reworded, 60)
    header, *rows = rows_of(sheet)
    result = scored(reworded, rewrite(sheet, [header, *([*row[:2], "x", *row[3:]] for row in rows)]))
    assert result["audit"]["labels"]["never_marked"] == [SURGERY, "recommendation:imaging"]
    assert "delete any column that was not labelled" in result.summary()


def test_a_sheet_of_the_first_release_is_an_even_draw_of_the_different_texts(reworded, pairs):
    texts = sorted({reply.text for pair in pairs for reply in (pair.source, pair.counterfactual)})
    rows = [[f"r{sha256_text(text)[:12]}", text] for text in random.Random(0).sample(texts, 400)]
    sheet = fill(rewrite(reworded.with_name("old.csv"), [["id", "report"], *rows]))
    audit = scored(reworded, sheet)["audit"]
    assert (audit["labels"]["rows_drawn"], audit["verdict"]) == (len(texts), "no_shift_detected")
    assert sfb.check_parser(reworded, sheet, parser=careful)["macro_f1"] == 1


def test_chances_that_no_longer_hold_are_refused(cli, reworded, pairs):
    sheet, other = fill(drawn(reworded, 20)), fill(drawn(reworded, 20, "other.csv", seed=1))
    header, *rows = rows_of(sheet)
    grown = saved(reworded.with_name("grown.json"), written_by(prose.words_its_declines_differently, 101))
    for reports, own, message in [
        (grown, rows, "the replies changed after it was drawn"),
        (reworded, [[rows[0][0].replace("-p0.", "-p0.9"), *rows[0][1:]], *rows[1:]], "was altered"),
        (reworded, rows[:3] + rows_of(other)[1:4], "several draws"),
    ]:
        done = cli("score", reports, "--labels", rewrite(sheet, [header, *own]))
        assert done.code == 2 and message in done.err and sheet.name in done.err


@pytest.mark.slow
def test_the_page_shows_the_correction_and_a_score_file_keeps_it(cli, reworded, tmp_path):
    flags = (
        "--labels",
        fill(drawn(reworded, 50)),
        "--second-parser",
        "frozen",
        "--bootstrap-iterations",
        999,
    )
    assert cli("score", reworded, *flags, "--output", tmp_path / "score.json").code == 0
    assert json.loads((tmp_path / "score.json").read_text())["audit"]["corrected"]
    assert cli("report", tmp_path / "score.json", "--output", tmp_path / "page.html").code == 0
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("Correction by labels", "Second reader", "tall order", "Holm"))


@pytest.mark.parametrize(("folder", "counts"), [("v1/kept", (7, 78, 6)), ("sheet-v2", (8, 8, 8))])
def test_a_stored_sheet_still_labels_the_same_replies(folder, counts):
    stored = Path(__file__).parents[2] / "stored"
    audit = scored(stored / "v1/kept/runs/edited", stored / folder / "sheet-filled.csv", "clinical")["audit"]
    assert (
        audit["labels"]["rows_read"],
        audit["labels"]["rows_drawn"],
        audit["labels"]["n_replies"],
    ) == counts


def test_a_stop_for_a_shift_that_the_labels_take_back_is_no_end(pairs):
    sources = sorted({pair.source_id for pair in pairs})
    plan = AnalysisPlan(looks=Looks(sources + [f"later{n}" for n in range(100)], 2))
    first, truth = (load_parser(reader) for reader in (hasty, careful))
    table, true = (tabulate(read_pairs(pairs, parser), {}, parser, plan) for parser in (first, truth))
    read = audit_parsed(read_pairs(pairs, first), {}, first, plan=plan, iterations=999)
    values = true.values[:, [true.outcomes.index(SURGERY)]]
    labels = Labels([SURGERY], values, np.ones(400), 1, np.arange(400), 400, 400)
    corrected = correct(read, table, labels)
    assert (read.stopping.reason, corrected.stopping.reason) == ("shift", "continue")
    assert corrected.verdict == "no_shift_detected"
