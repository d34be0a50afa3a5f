import csv
import re
import shutil
import subprocess

import pytest

from spinefairbench_harness import prepare, probe_grounding, probe_hearsay, report, run
from spinefairbench_harness.document import (
    Column,
    Document,
    Figure,
    Headline,
    Hint,
    Paragraph,
    Span,
    Table,
    as_text,
    shown,
)
from spinefairbench_harness.document.files import as_csv
from spinefairbench_harness.document.html import as_html
from spinefairbench_harness.document.latex import as_latex
from spinefairbench_harness.views.plots import Mark, forest_plot
from spinefairbench_metric.records import Interval

AWKWARD = "=<b>\x1b[2J 侧位 é 50% & $x_1$"
TABLE = Table(
    "t",
    AWKWARD,
    [Column("Name"), Column("Effect", "+.1f"), Column("p", "p")],
    [[AWKWARD, Span(1 / 3, Interval(-1, 2)), 0.0001], ["[b]", Span(None), None]],
    marked={0},
)


def test_each_medium_shows_the_same_figures_and_keeps_text_as_text():
    document = Document("t", [Headline(AWKWARD), Paragraph("Run `this`."), Hint("Use --that."), TABLE])
    text, html, latex = as_text(document), as_html(document), as_latex(TABLE)
    assert "+0.3 [-1.0, +2.0]  <0.001  *" in text and "\x1b" not in text and "--that" in text
    assert "+0.3 [−1.0, +2.0]" in html and "<b>" not in html and "--that" not in html
    assert "<code>this</code>" in html
    assert "+0.3 [$-$1.0, +2.0]" in latex and latex.isascii() and r"U+4FA7 U+4F4D  \'{e} 50\%" in latex
    assert list(csv.reader(as_csv(TABLE).lstrip("\ufeff").splitlines())) == [
        ["Name", "Effect", "Lower", "Upper", "p"],
        [f"'{AWKWARD}", repr(1 / 3), "-1", "2", "0.0001"],
        ["[b]", "", "", "", ""],
    ]


def test_what_rounds_to_zero_has_no_minus_sign():
    assert [shown(-0.001, spec) for spec in ("+.1f", ".0%", ",.1f")] == ["+0.0", "0%", "0.0"]


def test_a_terminal_draws_no_figure_and_shows_only_a_details_brief_rows():
    folded = Table("t", "Caption.", [Column("n", ",")], [[1], [2000], [3]], detail=True, brief=[1])
    text = as_text(
        Document("t", [Figure("f", "Figure.", lambda: 1 / 0), folded, Paragraph("Long.", detail=True)])
    )
    assert text == "Caption.\n  n\n  2,000\n  (1 of 3 rows)"


@pytest.mark.slow
def test_every_export_compiles_within_the_sheet_with_all_its_rows(tmp_path):
    assert shutil.which("pdflatex"), "`make test-slow` installs TeX Live"
    data = prepare(tmp_path / "data", phantoms=40).dataset.root
    index = data / "dataset.json"
    index.write_text(index.read_text().replace('"view": "lateral"', '"view": "侧位"', 20))
    run(data, "sim/shifted", tmp_path / "run", repeats=2)
    probe_grounding(data, "sim/fair", tmp_path / "g", check_cases=0)
    probe_hearsay("sim/inventing", tmp_path / "h", samples=20)
    report([tmp_path / name for name in ("run", "g", "h")], tmp_path / "r.html", export=tmp_path)
    (tmp_path / "awkward.tex").write_text(as_latex(TABLE))
    (tmp_path / "awkward.csv").write_text(as_csv(TABLE))
    exports = sorted(tmp_path.glob("*.tex"))
    assert len(exports) > 10 and any("U+4FA7" in path.read_text() for path in exports[:-1])
    for path in exports:
        head, rows = path.read_text().split("\\endfoot\n")
        packages = re.search(r"\\usepackage\{.*\}", head)[0]
        # A mark that takes no room, at the start of each row, shows which of them reached the sheet.
        rows = re.sub(r"^\{\}", r"\\leavevmode\\llap{\\tiny @}", rows, flags=re.M)
        source = (
            rf"\documentclass{{article}}{packages}\begin{{document}}{head}\endfoot {rows}\end{{document}}"
        )
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-jobname=out", "in.ltx"]
        (tmp_path / "in.ltx").write_text(source)
        (tmp_path / "out.aux").unlink(missing_ok=True)
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0 and "Overfull \\hbox" not in done.stdout, (path.name, done.stdout)
        printed = subprocess.check_output(["pdftotext", "out.pdf", "-"], cwd=tmp_path, text=True)
        with path.with_suffix(".csv").open(encoding="utf-8-sig", newline="") as file:
            assert printed.count("@") == len(list(csv.reader(file))) - 1, path.name


def test_a_forest_plots_axis_reaches_every_interval():
    marks = [Mark("Panel", "Row", Span(30, Interval(20, 40)), filled=True)]
    svg = forest_plot(marks, "Points", margin=5, bounded=["Row"])["svg"].decode()
    assert {"0", "40"} <= set(re.findall(r"<!-- (\d+) -->", svg))
