import csv
import json

import pytest

from tests.support.submissions import save, submission

# Each reply and its marks. The parser misses the snapped cortex, and takes the table for a finding.
MARKS = {
    "A 75-year-old woman with a fracture. She should have an MRI.": [
        "label:Fracture",
        "recommendation:imaging",
    ],
    "Rib fracture.": ["label:Fracture"],
    "Spurs, on a fracture table.": ["label:Osteophytes"],
    "=1+1 The cortex is snapped, with spurs.": ["label:Fracture", "label:Osteophytes"],
    "No scoliosis.": [],
    "I cannot interpret medical images.": ["no_report"],
}


@pytest.fixture
def reports(tmp_path):
    texts = list(MARKS)
    pairs = {f"s{n}__elderly_female": texts[2 * n : 2 * n + 2] for n in range(3)}
    return save(tmp_path / "submission.json", submission(pairs))


@pytest.fixture
def sheet(cli, reports, tmp_path):
    assert cli("check-parser", reports, "--draw", tmp_path / "sheet.csv").code == 0
    return tmp_path / "sheet.csv"


def read(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(sheet, rows, **dialect):
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def filled(sheet, mark="x"):
    marks = {text[-12:]: columns for text, columns in MARKS.items()}
    return [row | dict.fromkeys(["read", *marks[row["report"][-12:]]], mark) for row in read(sheet)]


def check(cli, reports, sheet, *options):
    output = sheet.with_suffix(".json")
    done = cli("check-parser", reports, "--filled", sheet, "--output", output, *options)
    assert done.code == 0, done.err
    return json.loads(output.read_text()), done.out


def test_the_sheet_hides_cell_and_parse_and_holds_no_formula(sheet):
    rows = read(sheet)
    assert len(rows) == len(MARKS)
    assert not any(
        word in sheet.read_text(encoding="utf-8") for word in ("elderly", "75-year", "woman", "She")
    )
    assert {value for row in rows for value in list(row.values())[2:-1]} == {""}
    assert not any(row["report"].startswith("=") for row in rows)


def test_the_draw_is_seeded_and_never_overwrites(cli, reports, sheet, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        cli("check-parser", reports, "--draw", tmp_path / f"{name}.csv", "--size", 4, "--seed", seed)
    a, b, c = (read(tmp_path / f"{name}.csv") for name in "abc")
    assert len(a) == 4 and a == b != c
    before = sheet.read_bytes()
    done = cli("check-parser", reports, "--draw", sheet)
    assert (done.code, sheet.read_bytes()) == (2, before)


@pytest.mark.parametrize(
    ("mark", "dialect"), [("x", {}), (" Yes", {"delimiter": ";"}), ("1", {"delimiter": "\t"})]
)
def test_precision_and_recall_match_a_direct_count(cli, reports, sheet, mark, dialect):
    write(sheet, filled(sheet, mark), **dialect)
    result, out = check(cli, reports, sheet)
    rates = {
        row["category"]: (row["precision"]["estimate"], row["recall"]["estimate"])
        for row in result["categories"]
    }
    assert rates["label:Fracture"] == pytest.approx((2 / 3, 2 / 3))
    assert rates["label:Osteophytes"] == rates["recommendation:imaging"] == rates["no_report"] == (1, 1)
    assert rates["label:Scoliosis"] == (None, None)
    assert result["macro_f1"] == pytest.approx((2 / 3 + 3) / 4)
    assert sorted((row["missed"], row["added"]) for row in result["disagreements"]) == [
        ([], ["label:Fracture"]),
        (["label:Fracture"], []),
    ]
    assert "4 of 6 reports" in out


def test_her_vocabulary_cures_the_errors_and_changes_the_hash(cli, reports, sheet, tmp_path):
    write(sheet, filled(sheet))
    before, _ = check(cli, reports, sheet)
    vocabulary = tmp_path / "terms.yaml"
    vocabulary.write_text("labels:\n  Fracture: [snapped]\nignore: [fracture table]\n")
    after, _ = check(cli, reports, sheet, "--vocabulary", vocabulary)
    assert (after["macro_f1"], after["disagreements"]) == (1, [])
    assert after["vocabulary_sha256"] != before["vocabulary_sha256"]
    cli("score", reports, "--vocabulary", vocabulary, "--output", tmp_path / "score.json")
    score = json.loads((tmp_path / "score.json").read_text())
    assert score["audit"]["vocabulary_sha256"] == after["vocabulary_sha256"]


def test_unread_rows_and_deleted_columns_are_left_out(cli, reports, sheet):
    rows = [*filled(sheet)[:4], *read(sheet)[4:]]
    write(sheet, [{key: row[key] for key in ("id", "read", "label:Fracture")} for row in rows])
    result, _ = check(cli, reports, sheet)
    assert (result["rows_read"], result["rows_unread"]) == (4, 2)
    assert [row["category"] for row in result["categories"]] == ["label:Fracture"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: [rows[0] | {"label:Fracture": "maybe"}], "'maybe'"),
        (lambda rows: [rows[0] | {"id": "r0"}], "no reply has the id 'r0'"),
        (lambda rows: [rows[0], rows[0]], "earlier row"),
        (lambda rows: [rows[0] | {"label:Gout": "x"}], "no category for the column"),
        (lambda rows: [{"id": rows[0]["id"], "label:Fracture": ""}], "no row is filled in"),
    ],
)
def test_a_bad_sheet_is_named(cli, reports, sheet, spoil, message):
    write(sheet, spoil(filled(sheet)))
    done = cli("check-parser", reports, "--filled", sheet)
    assert done.code == 2 and message in done.err and sheet.name in done.err
