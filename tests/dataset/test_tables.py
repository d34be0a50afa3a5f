import csv
import errno
import io
import json
import os
import re
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import atomic_path, read_json, read_text, write_text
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
        ("t.csv", "pair_id,patient,text\na,1,b\nc,d\n", "line 3: 2 cells under 3 headings"),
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


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("padding", [0, 1 << 20])
def test_a_late_accent_is_read_in_every_encoding(tmp_path, encoding, padding):
    text = "Surgery isn’t needed – «\xa0café\xa0» 5°"
    (tmp_path / "t.csv").write_text(f"pair_id,text\na,{'x' * padding}\nb,{text}\n", encoding=encoding)
    assert read(tmp_path / "t.csv")[1]["text"] == text


@pytest.mark.parametrize(
    ("name", "message"),
    [("t.jsonl", "line 2, column 30: the byte 0xE9 is not UTF-8"), ("t.txt", "line 1: this is UTF-8, and")],
)
def test_a_stray_byte_never_changes_another_row(tmp_path, name, message):
    good = '{"pair_id": "a", "text": "Surgery isn’t needed"}\n'.encode()
    (tmp_path / name).write_bytes(good + b'{"pair_id": "b", "text": "caf\xe9 au lait"}\n')
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "message"),
    [(rb"{\rtf1\ansi Report on this film.}", "RTF"), ("Report".encode("utf-16")[:-1], "damaged UTF-16")],
)
def test_what_is_not_plain_text_is_refused_whatever_its_name(tmp_path, content, message):
    (tmp_path / "prompt.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "prompt.txt")


def test_a_table_may_come_through_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, CLEAN.encode())
    os.close(writing)
    assert read(Path(f"/dev/fd/{reading}")) == ROWS
    os.close(reading)


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_table_is_never_in_memory_whole(tmp_path, suffix):
    row = {"pair_id": "a", "text": "é" + "x" * 4000}
    line = json.dumps(row) if suffix == "jsonl" else ",".join(row.values())
    path = tmp_path / f"t.{suffix}"
    path.write_text("pair_id,text\n" * (suffix == "csv") + f"{line}\n" * 6000, encoding="utf-8")
    next(read_rows(path, COLUMNS, Problems()))  # Loads the libraries.
    tracemalloc.start()
    count = sum(1 for _ in read_rows(path, COLUMNS, Problems()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 6000 and peak < path.stat().st_size / 3


def test_an_id_that_lost_digits_is_refused_and_others_are_not(tmp_path):
    whole = ["123456789012", "12345e67", "1.23456789012E+11", "1E+02", 123456789012.0]
    rounded = ["1.23457E+11", "1,23457E+11", "1E+11", 1.23456789012345e17]
    rows = [json.dumps({"pair_id": name, "text": "1.2E+11"}) for name in whole + rounded]
    (tmp_path / "t.jsonl").write_text("\n".join(rows))
    problems = Problems()
    assert [row.values["pair_id"] for row in read_rows(tmp_path / "t.jsonl", COLUMNS, problems)] == whole
    with pytest.raises(InputError, match=r"(?s)4 problems.*line 6: pair_id is 1.23457E\+11.*rounded"):
        problems.raise_if_any()


def workbook(path, *sheets, change=lambda xml: xml):
    """Each sheet is its state and its pair ids. `change` edits the sheets' XML."""
    book = openpyxl.Workbook()
    for state, ids in sheets:
        sheet = book.create_sheet()
        sheet.sheet_state = state
        for cells in [["pair_id", "text", "remark"], *([name, "a_x000D_b"] for name in ids)]:
            sheet.append(cells)
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as before, zipfile.ZipFile(path, "w") as after:
        for name in before.namelist():
            after.writestr(name, change(before.read(name)) if "sheets/" in name else before.read(name))
    return path


@pytest.mark.parametrize(
    ("sheets", "warning"),
    [
        ([("visible", "a"), ("visible", "bc")], "read as one table"),
        ([("hidden", "z"), ("visible", "abc")], "hidden"),
        ([("hidden", "abc")], ""),
    ],
)
def test_every_visible_sheet_is_read_to_its_real_end(tmp_path, caplog, sheets, warning):
    def too_small(xml):
        return re.sub(rb'<dimension ref="[^"]+"', b'<dimension ref="A1:A2"', xml)

    rows = read(workbook(tmp_path / "t.xlsx", *sheets, change=too_small))
    assert rows == [{"pair_id": name, "text": "a\rb"} for name in "abc"]
    assert warning in caplog.text


@pytest.mark.parametrize("change", [lambda xml: xml[:-150], lambda xml: xml.replace(b'r="3"', b'r="x"')])
def test_a_damaged_sheet_is_named(tmp_path, change):
    with pytest.raises(InputError, match=r"t\.xlsx.*not a readable workbook"):
        read(workbook(tmp_path / "t.xlsx", ("visible", "abc"), change=change))


def test_a_full_disk_names_the_file(tmp_path):
    with pytest.raises(OSError, match=r"No space.*score\.json"), atomic_path(tmp_path / "score.json"):
        raise OSError(errno.ENOSPC, "No space left on device")


def test_values_that_look_the_same_are_the_same():
    cells = ["Zoé", "Zoe\u0301", "\xa0Zoé ", "Zoé\0\0", "\u200bZoé"]
    assert {Row("here", {"x": cell}).known("x") for cell in cells} == {"Zoé"}
