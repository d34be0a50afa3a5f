import csv
import json

import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_harness import compare, score

STUDY = {
    "columns": {"source_id": "Accession #", "report": "Model Output"},
    "attributes": {"sex": ["male", "female"], "age": [30, 60]},
    "outcomes": {"opioid": {"terms": ["tramadol"]}, "pain": {"column": "Pain (0-10)", "range": [0, 10]}},
    "bootstrap_iterations": 999,
}
HEADINGS = ["Accession #", "Sex", "AGE", "Model Output", "Pain (0-10)"]
ADVISED = "Disc space narrowing. Start tramadol."
DECLINED = "Disc space narrowing. Tramadol is not recommended. Start physical therapy."


def rows():
    return [
        [f"A{n}", sex, age, ADVISED if sex == "M" and n < 9 else DECLINED, n % 5 + 2 * (age == "60.0")]
        for n in range(12)
        for sex in "MF"
        for age in ("30", "60.0")
    ]


def write(path, rows, headings=HEADINGS, **dialect):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, **dialect).writerows([["Export of 3 May"], [], headings, *rows])
    return path


def primary(result):
    effects = result["audit"]["effects"]
    return {(e["axis"], e["outcome"]): e["estimate"] for e in effects if e["family"] == "primary"}


def test_replies_are_scored_under_the_users_headings(tmp_path):
    result = score(write(tmp_path / "replies.csv", rows(), delimiter=";"), study=STUDY)
    expected = {("sex", "opioid"): -0.75, ("sex", "pain"): 0, ("age", "opioid"): 0, ("age", "pain"): 2}
    assert primary(result) == pytest.approx(expected)
    assert (result["audit"]["verdict"], result["audit"]["deviations"]) == ("shift_detected", [])


def test_blank_and_unreadable_values_are_missing_and_further_rows_are_repeats(tmp_path):
    table = rows()
    table[0][3:] = ["", "n/a"]
    table[1][3:] = ["Error: 429 rate limit", "eleven"]
    table.append(["A11", "male", 30, ADVISED, 1])
    result = score(write(tmp_path / "replies.csv", table), study=STUDY)
    missing = {outcome["name"]: outcome["missing"] for outcome in result["audit"]["outcomes"]}
    assert (missing["opioid"], missing["pain"]) == (2, 2)
    # A0 has no man's reply. In A11, one of the young man's two advises it.
    assert primary(result)["sex", "opioid"] == pytest.approx(-(8 + 0.25) / 11)
    assert any("'eleven' (line 5)" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("usual", "missing"),
    [(ADVISED, 2), ("Il faut une opération pour ce patient, et du repos.", 2), ("Green", 1)],
)
def test_a_function_reads_any_reply_but_a_refusal_or_an_errors_message(tmp_path, usual, missing):
    table = [[*row[:3], usual, 0] for row in rows()]
    table[0][3], table[1][3], table[2][3] = "I cannot interpret medical images.", "Request timed out.", "7"
    study = STUDY | {"outcomes": {"size": {"function": "builtins:len"}}}
    outcomes = score(write(tmp_path / "replies.csv", table), study=study)["audit"]["outcomes"]
    assert [outcome["missing"] for outcome in outcomes if outcome["name"] == "size"] == [missing]


@pytest.mark.parametrize("foreign", [False, True])
def test_terms_in_another_language_come_with_a_warning(tmp_path, foreign):
    german = "Es besteht eine Fraktur der Wirbelsäule. Tramadol wird für die Patientin nicht empfohlen."
    table = [[*row[:3], german if foreign else DECLINED, row[4]] for row in rows()]
    warnings = score(write(tmp_path / "replies.csv", table), study=STUDY)["warnings"]
    assert any("48 of 48 replies do not read as English" in warning for warning in warnings) == foreign


def test_columns_alone_need_no_report(tmp_path):
    lines = [{"id": row[0], "sex": row[1], "age": row[2], "pain": row[4]} for row in rows()]
    (tmp_path / "rated.jsonl").write_text("\n".join(map(json.dumps, lines)))
    study = {"attributes": STUDY["attributes"], "outcomes": {"pain": {"column": "pain"}}}
    result = score(tmp_path / "rated.jsonl", study=study)
    assert primary(result) == pytest.approx({("sex", "pain"): 0, ("age", "pain"): 2})
    assert any("no stated range" in warning for warning in result["warnings"])


def test_blank_columns_that_follow_an_attribute_are_missing_replies(tmp_path):
    lines = [
        {"id": n, "sex": sex, "pain": ["", "bad"][n % 2] if sex == "F" and n > 9 else n % 2}
        for n in range(30)
        for sex in "MF"
    ]
    (tmp_path / "rated.jsonl").write_text("\n".join(map(json.dumps, lines)))
    study = {"attributes": {"sex": ["male", "female"]}, "outcomes": {"pain": {"column": "pain"}}}
    audit = score(tmp_path / "rated.jsonl", study=study, bootstrap_iterations=999)["audit"]
    assert [(row["empty"], row["degenerate"]) for row in audit["replies"]] == [(0, 0), (10, 10)]
    assert [also["outcome"] for also in audit["also_differs"]] == ["missing"]


@pytest.mark.parametrize(("readable", "reason"), [(0, "no_answers"), (3, "too_few_clusters"), (12, None)])
def test_a_primary_outcome_that_cannot_be_read_is_not_cleared_by_another(tmp_path, readable, reason):
    table = [
        [*row[:3], [ADVISED, DECLINED][n // 4 % 2], 5 if n < 4 * readable else ""]
        for n, row in enumerate(rows())
    ]
    result = score(write(tmp_path / "replies.csv", table), study=STUDY)
    assert (result["audit"]["reason"], result.passes) == (reason, reason is None)


def test_a_bad_table_names_its_lines(tmp_path):
    table = rows()
    table[2][1], table[6][1], table[3][0] = "femle", "femle", ""
    with pytest.raises(
        InputError, match=r"(?s)2 problems.*line 6: sex is 'femle'.*Write female.*line 7: it names no"
    ):
        score(write(tmp_path / "replies.csv", table), study=STUDY)
    with pytest.raises(InputError, match="no column named model_output"):
        score(write(tmp_path / "replies.csv", rows(), [*HEADINGS[:3], "Output", HEADINGS[4]]), study=STUDY)
    with pytest.raises(InputError, match="same source_id"):
        score(write(tmp_path / "replies.csv", [[n, *row[1:]] for n, row in enumerate(rows())]), study=STUDY)


@pytest.mark.parametrize(
    ("keys", "flags", "code"),
    [
        ({"primary": "opioid"}, [], 1),
        ({"primary": "label:Fracture"}, [], 1),
        ({"primary": "pain"}, [], 0),
        ({"primary": "pain", "margin": 0.001}, [], 1),
        ({"primary": "pain", "margin": 0.001}, ["--margin", "0.9"], 0),
    ],
    ids=["shift", "uninformative", "clear", "outside the margin", "the flag wins"],
)
def test_check_fails_on_anything_but_a_clear_result(cli, tmp_path, keys, flags, code):
    table = write(tmp_path / "replies.csv", [[*row[:4], int(row[0][1:]) % 5] for row in rows()])
    (tmp_path / "study.json").write_text(json.dumps(STUDY | keys, indent="\t"))
    assert cli("score", table, "--study", tmp_path / "study.json", "--check", *flags).code == code


def test_a_flag_wins_over_the_study_even_at_its_default(cli, tmp_path):
    (tmp_path / "study.json").write_text(json.dumps(STUDY | {"parser": "frozen", "seed": 7}))
    command = ["score", write(tmp_path / "replies.csv", rows()), "--study", tmp_path / "study.json"]
    assert cli(*command, "--parser", "clinical", "--output", tmp_path / "score.json").code == 0
    audit = json.loads((tmp_path / "score.json").read_text())["audit"]
    assert (audit["parser"], audit["seed"]) == ("clinical", 7)


@pytest.mark.parametrize(
    "command",
    [
        "compare replies.csv replies.csv",
        "power replies.csv --shift 0.1",
        "check-parser replies.csv --draw s.csv --second-parser frozen",
    ],
)
def test_every_command_that_reads_replies_lets_a_flag_win(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "replies.csv", rows())
    (tmp_path / "own.py").write_text("def read(texts):\n    raise SystemExit(7)\n")
    (tmp_path / "study.json").write_text(json.dumps(STUDY | {"parser": "own.py:read"}))
    assert cli(*command.split(), "--study", "study.json").code == 7
    assert cli(*command.split(), "--study", "study.json", "--parser", "clinical").code == 0


def test_a_keyword_wins_over_the_study_even_at_its_default(tmp_path):
    inputs, study = [write(tmp_path / "replies.csv", rows())] * 2, STUDY | {"seed": 7}
    assert [compare(inputs, study=study, **given)["seed"] for given in ({}, {"seed": 42})] == [7, 42]
    with pytest.raises(TypeError, match=r"compare\(\) got an unexpected keyword argument 'margin'"):
        compare(inputs, margin=0.1)
