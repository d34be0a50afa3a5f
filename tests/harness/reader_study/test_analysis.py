import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from pyarrow import parquet

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_file
from spinefairbench_dataset.store import open_dataset
from spinefairbench_harness.api.reader_study import analyse_study, build_study
from tests.support.readers import UNSURE, read_pair, write_answers


@pytest.fixture
def study(tmp_path):
    return tmp_path / "study"


@pytest.fixture
def key(dataset, study):
    """A small study, answered in full."""
    key = build_study(dataset.root, study, cases=8, hidden_repeats=2)
    write_answers(study, key, lambda *_: UNSURE)
    return key


def rewrite(path, change):
    export = json.loads(path.read_text())
    change(export)
    path.write_text(json.dumps(export))


def test_two_of_three_pass_a_pair_and_the_passing_pairs_become_a_scope(cli, dataset, study, key, tmp_path):
    one_no, two_no, split, *rest = sorted(key.cases)
    objections = {
        (one_no, "reader-1"): "plausibility",
        (two_no, "reader-1"): "preservation",
        (two_no, "reader-2"): "preservation",
        # Each question has its two votes, although only one reader said yes to both.
        (split, "reader-1"): "plausibility",
        (split, "reader-2"): "preservation",
    }

    def answer(packet, showing, _):
        question = objections.get((showing.case_id, packet.reader))
        return {**UNSURE, question: "no"} if question else UNSURE

    write_answers(study, key, answer)
    finished = cli("readers", "analyse", study, "--output", tmp_path / "result.json")
    result = json.loads((tmp_path / "result.json").read_text())
    assert finished.code == 0 and "7 of 8 pairs passed the 2-of-3 rule" in finished.out
    assert "24 of 24 answers" in finished.out and "synthetic phantoms" in finished.out
    assert result["validation"]["failed"] == [two_no]
    scope = open_dataset(dataset.root).pairs_in("reader-validated")
    assert [pair.pair_id for pair in scope] == [one_no, split, *rest]


def test_readers_who_see_age_and_sex_are_told_from_those_who_see_an_artefact(dataset, study):
    key = build_study(dataset.root, study)
    write_answers(study, key, lambda packet, _, item: read_pair(study / "packets" / packet.name, item))
    result = analyse_study(study)
    assert [result["perception"][axis]["seen"] for axis in ("age", "sex")] == [True, True]
    # Sides differ by reader and by showing, so this agreement exists only after unblinding.
    assert result["questions"]["older"]["agreement"]["fleiss_kappa"]["estimate"] == pytest.approx(1)
    assert result["questions"]["older"]["repeat_agreement"]["estimate"] == 1

    write_answers(
        study,
        key,
        lambda _, shown, __: {**UNSURE, **dict.fromkeys(["edited", "older", "female"], shown.version)},
    )
    result = analyse_study(study)
    assert [result["perception"][axis]["seen"] for axis in ("age", "sex")] == [False, False]
    assert result["detectability"]["right"] == 120 and result["detectability"]["cannot_tell"] == 0


def test_a_repeat_counts_towards_repeat_agreement_alone(study, key):
    def answer(packet, showing, _):
        return {**UNSURE, "plausibility": "no"} if showing.repeat and packet.reader != "reader-3" else UNSURE

    write_answers(study, key, answer)
    result = analyse_study(study)
    question = result["questions"]["plausibility"]
    assert question["counts"] == {"yes": 24, "no": 0} and not result["validation"]["failed"]
    assert question["repeat_agreement"]["estimate"] == pytest.approx(2 / 6)
    assert [rate["estimate"] for rate in question["repeat_agreement_by_reader"].values()] == [0, 0, 1]
    assert question["agreement"]["fleiss_kappa"]["estimate"] is None


def test_partial_duplicate_and_foreign_files_are_all_named_at_once(cli, dataset, study, key, tmp_path):
    answers = study / "answers"
    other = build_study(dataset.root, tmp_path / "other", cases=8, hidden_repeats=2, seed=7)
    write_answers(tmp_path / "other", other, lambda *_: UNSURE)
    shutil.copy(tmp_path / "other/answers/answers-reader-3.json", answers)
    shutil.copy(answers / "answers-reader-2.json", answers / "second try.json")
    rewrite(answers / "answers-reader-1.json", lambda export: export["cases"]["3"]["answers"].pop("older"))

    finished = cli("readers", "analyse", study)
    assert finished.code == 2 and not finished.out
    assert "answers-reader-1.json: partial, with 9 of 10 cases answered" in finished.err
    assert f"second try.json: a duplicate of {answers / 'answers-reader-2.json'}" in finished.err
    assert "answers-reader-3.json: from another study" in finished.err
    assert "reader-3: no usable answer file" in finished.err
    lenient = cli("readers", "analyse", study, "--allow-partial")
    assert lenient.code == 2 and "duplicate" in lenient.err and "another study" in lenient.err
    assert not open_dataset(dataset.root).scopes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda export: None, "the same answers: keep either"),
        (
            lambda export: export.update(exported_at="2026-03-02T09:00:00.000Z"),
            "copy.json is later (exported",
        ),
        (
            lambda export: export.update(exported_at="2026-02-01T09:00:00.000Z"),
            "reader-1.json is later (exported 2026-03-01 09:00:00 against 2026-02-01 09:00:00 UTC). Keep",
        ),
        (
            lambda export: export.update(exported_at="2026-03-02T09:00:00.000Z", cases={}),
            "but lacks 10 of the other's cases. To join them",
        ),
        (
            lambda export: (
                export.pop("exported_at"),
                export["cases"]["2"].update(answered_at="2026-02-28T09:00:00.000Z"),
            ),
            "copy.json is later (last answered",
        ),
    ],
)
def test_of_two_exports_the_later_is_named(study, key, change, message):
    first = study / "answers/answers-reader-1.json"
    rewrite(first, lambda export: export.update(exported_at="2026-03-01T09:00:00.000Z"))
    rewrite(first, lambda export: export["cases"]["1"].update(answered_at="2026-02-27T09:00:00.000Z"))
    rewrite(Path(shutil.copy(first, first.with_name("copy.json"))), change)
    with pytest.raises(InputError, match=re.escape(message)):
        analyse_study(study)


def test_an_allowed_partial_file_is_still_named_and_its_gaps_decide_nothing(study, key):
    skipped = min(key.cases)
    write_answers(
        study,
        key,
        lambda packet, shown, _: None if (packet.reader, shown.case_id) == ("reader-2", skipped) else UNSURE,
    )
    result = analyse_study(study, allow_partial=True)
    assert not result["complete"] and "answers-reader-2.json: partial" in result["warnings"][0]
    assert result["validation"]["undecided"] == [skipped] and len(result["validation"]["passed"]) == 7


def test_exports_with_no_answer_yet_give_no_figures(cli, dataset, study, key):
    write_answers(study, key, lambda *_: None)
    finished = cli("readers", "analyse", study, "--allow-partial")
    assert finished.code == 0 and "0 of 0 pairs passed the 2-of-3 rule" in finished.out
    assert not open_dataset(dataset.root).scopes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda export: export.update(schema_version="other"), "not a file that the page exported"),
        (lambda export: export.update(packet=["reader-1"]), "`packet` or `cases` was changed"),
        (lambda export: export.update(cases=[]), "`packet` or `cases` was changed"),
        (
            lambda export: export["cases"].update({"11": {"answers": UNSURE}}),
            "case 11: the packet has no such",
        ),
        (lambda export: export["cases"].update({"2": None}), "case 2: it has no `answers`"),
        (lambda export: export["cases"]["2"]["answers"].update(older=["A"]), "case 2: older is ['A']"),
        (lambda export: export["cases"]["2"]["answers"].update(taller="A"), "no question 'taller'"),
    ],
)
def test_a_damaged_file_is_named(cli, study, key, change, message):
    rewrite(study / "answers/answers-reader-1.json", change)
    finished = cli("readers", "analyse", study, "--allow-partial")
    assert finished.code == 2 and "answers-reader-1.json" in finished.err and message in finished.err


def test_an_edited_key_is_refused(study, key):
    rewrite(study / "key.json", lambda stored: stored["packets"][0]["showings"].reverse())
    with pytest.raises(InputError, match="changed since the packets were built"):
        analyse_study(study)


def test_only_its_own_study_replaces_or_withdraws_a_scope(dataset, study, key):
    replace(dataset, scopes={"reader-validated": ["theirs"]}).save()
    with pytest.raises(InputError, match="not from this study"):
        analyse_study(study)
    assert analyse_study(study, scope_name="ours")["scope"] == "ours"
    write_answers(study, key, lambda *_: {**UNSURE, "preservation": "no"})
    assert analyse_study(study, scope_name="ours")["scope"] is None
    assert open_dataset(dataset.root).scopes == {"reader-validated": ["theirs"]}


def test_a_moved_dataset_is_asked_for_and_another_is_refused(dataset, study, key, tmp_path):
    moved = dataset.root.rename(tmp_path / "moved")
    result = analyse_study(study)
    assert result["scope"] is None and "--dataset" in result["warnings"][0]
    assert analyse_study(study, dataset=moved)["scope"] == "reader-validated"
    replace(open_dataset(moved), pairs=dataset.pairs[1:]).save()
    with pytest.raises(InputError, match="not those that were read"):
        analyse_study(study, dataset=moved)


def test_a_frozen_datasets_checksums_and_rows_follow_the_new_scope(dataset, study, key):
    index, checksums = dataset.root / "dataset.json", dataset.root / "SHA256SUMS.txt"
    checksums.write_text(f"{sha256_file(index)}  dataset.json\n")
    analyse_study(study)
    assert checksums.read_text() == f"{sha256_file(index)}  dataset.json\n"
    rows = parquet.read_table(dataset.root / "metadata.parquet").to_pylist()
    assert {row["pair_id"] for row in rows if "reader-validated" in row["scopes"]} == set(key.cases)


@pytest.mark.parametrize("name", ["key.json", "answers/answers-reader-1.json"])
def test_the_output_never_replaces_the_key_or_an_answer_file(cli, study, key, name):
    finished = cli("readers", "analyse", study, "--output", study / name)
    assert finished.code == 2 and "destroy your input" in finished.err
