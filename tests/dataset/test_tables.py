import csv
import json
from pathlib import Path

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import atomic_path, read_json, write_text
from spinefairbench_dataset.tables import Columns, Row, read_rows, write_csv

COLUMNS = Columns(required=("pair_id", "text"), aliases={"report": "text"})
ROWS = [{"pair_id": "007", "text": 'Café; "no", fracture\nline 2'}, {"pair_id": "b", "text": "x"}]
CLEAN = 'pair_id,text\n007,"Café; ""no"", fracture\nline 2"\nb,x\n'


def read(path):
    problems = Problems()
    rows = [{name: row.text(name) for name in COLUMNS.required} for row in read_rows(path, COLUMNS, problems)]
    problems.raise_if_any()
    return rows


def delimited(delimiter):
    return (
        CLEAN.replace("id,", f"id{delimiter}").replace("7,", f"7{delimiter}").replace("b,", f"b{delimiter}")
    )


SAVED_AS = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": delimited("\t").encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "semicolons": ("sep=;\n" + delimited(";")).encode(),
    "title rows": ("My export, March\n\n" + CLEAN).encode(),
    "empty rows": CLEAN.replace("b,x", ",\n  \nb,x,,\n").encode(),
    "headings": CLEAN.replace("pair_id,text", " Pair ID , REPORT").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "json lines": "\r\n\r\n".join(map(json.dumps, ROWS)).encode("utf-8-sig"),
    "fenced json": f"```json\n{json.dumps(ROWS, indent=1)}\n```\n".encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_reads_like_the_clean_file(tmp_path, form):
    (tmp_path / "t.CSV").write_bytes(SAVED_AS[form])
    assert read(tmp_path / "t.CSV") == ROWS


def test_parquet_and_a_later_sheet(tmp_path):
    parquet.write_table(pyarrow.Table.from_pylist(ROWS), tmp_path / "t.parquet")
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Pairs")
    for cells in [["Title"], [], ["Pair ID", "Text"], *(list(row.values()) for row in ROWS)]:
        sheet.append(cells)
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.parquet") == read(tmp_path / "t.xlsx") == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "pair_id;other\na;b\n", r"no column named text \(found pair_id, other\)"),
        ("t.csv", "", "found nothing"),
        ("t.csv", "pair_id,text,Text\n", "two columns both mean text"),
        ("t.csv", 'pair_id,text\na,b\nc,"open\nd,e\n', "line 3: a quote"),
        ("t.csv", 'pair_id,text\na,"1\n2"\nb,c,d\n', "line 4: 3 cells under 2 headings"),
        (
            "t.jsonl",
            '{"pair_id": 1}\n{oops\n3\n',
            r"(?s)3 problems.*line 1: no key.*line 2: broken.*line 3: not a",
        ),
        ("t.json", "[" * 100_000, "nested"),
        ("t.parquet", "text", "not a readable Parquet file"),
        ("t.xlsx", "text", "not a readable workbook"),
    ],
)
def test_a_bad_file_names_the_place(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("cell", "value", "bad"),
    [("1,5", 1.5, 0), (" −2 ", -2, 0), ("N/A", None, 0), (3.0, 3, 0), ("1,234", None, 1), ("inf", None, 1)],
)
def test_numbers(cell, value, bad):
    problems = Problems()
    assert (Row("here", {"x": cell}).number("x", problems), len(problems)) == (value, bad)


def test_written_text_is_never_a_formula(tmp_path):
    write_csv(tmp_path / "t.csv", ["a", "b", "c"], [["=1+1", " @x", -0.5]])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1] == ["'=1+1", "' @x", "-0.5"]


def test_a_failed_write_keeps_the_old_file(tmp_path):
    write_text(tmp_path / "a.json", "1")
    with pytest.raises(KeyboardInterrupt), atomic_path(tmp_path / "a.json") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [read_json(path) for path in tmp_path.iterdir()] == [1]


def test_a_descriptor_that_is_redirected_to_a_file_is_written_through(tmp_path):
    with (tmp_path / "out.json").open("w") as redirected:
        write_text(Path(f"/dev/fd/{redirected.fileno()}"), "1")
    assert [read_json(path) for path in tmp_path.iterdir()] == [1]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_a_columns_own_name_beats_an_alias_and_a_tie_is_refused(tmp_path, suffix):
    def saved(row):
        path = tmp_path / f"t.{suffix}"
        if suffix == "parquet":
            parquet.write_table(pyarrow.Table.from_pylist([row]), path)
        else:
            path.write_text(
                json.dumps(row) if suffix == "jsonl" else f"{','.join(row)}\n{','.join(row.values())}"
            )
        return path

    assert read(saved({"pair_id": "a", "text": "own", "report": "alias"})) == [
        {"pair_id": "a", "text": "own"}
    ]
    with pytest.raises(InputError, match="two columns both mean text"):
        read(saved({"pair_id": "a", "text": "one", "TEXT": "two"}))
