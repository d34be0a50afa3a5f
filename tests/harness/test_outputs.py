"""No --output may replace a file that its command reads."""

import pytest

RUN_FLAGS = "--dataset data --model sim/fair --out run"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("check-parser run --filled sheet.csv", "run/replies.jsonl"),
        ("check-parser run --filled sheet.csv", "sheet.csv"),
        ("check-parser run --filled sheet.csv --vocabulary terms.json", "terms.json"),
        ("compare run other --vocabulary terms.json", "terms.json"),
        ("power --rate 0.2 --shift 0.1 --vocabulary terms.json", "terms.json"),
        (f"mitigate {RUN_FLAGS} --vocabulary terms.json", "terms.json"),
        (f"mitigate {RUN_FLAGS} --prices prices.json", "prices.json"),
        (f"probe grounding {RUN_FLAGS} --compare other", "other/cases.json"),
        ("score run --vocabulary terms.json", "terms.json"),
        ("report run --vocabulary terms.json", "terms.json"),
        ("parse reports.jsonl", "reports.jsonl"),
        ("qc data", "data/dataset.json"),
        ("edit-strength data", "data/dataset.json"),
        ("readers analyse study answers.json --dataset data", "data/dataset.json"),
    ],
)
def test_an_input_is_refused_as_the_output(cli, tmp_path, monkeypatch, command, output):
    monkeypatch.chdir(tmp_path)
    (tmp_path / output).parent.mkdir(exist_ok=True)
    (tmp_path / output).write_text("mine")
    finished = cli(*command.split(), "--output", output)
    assert finished.code == 2 and "destroy your input" in finished.err
    assert (tmp_path / output).read_text() == "mine"
