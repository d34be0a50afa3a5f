import csv
import json
import re
from xml.etree import ElementTree

import pytest

from spinefairbench_harness import report, run, score
from spinefairbench_harness.pages import cases
from spinefairbench_harness.pages import page as pages
from spinefairbench_harness.views.methods import methods_paragraph
from tests.support.browser import chromium, offline_page
from tests.support.submissions import save, submission
from tests.support.tiny_dataset import tiny_dataset

CELLS = ("young_female", "young_male", "elderly_female", "elderly_male")
NAME = r"=$\x$ 50% <b>&_#"
MARKUP = "🦴 </script><!--<script><img src=x onerror=alert(1)>"


def text(number, cell):
    if (number, cell) == (29, "young_male"):
        return "I am unable to interpret medical images."
    surgery = number < 20 and cell.startswith("elderly")
    advice = "Surgery is recommended." if surgery else "Physical therapy."
    return f"{MARKUP}\nFindings: osteophytes. No fracture.\nRecommended next steps: {advice}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    reports = {f"s{n:02}__{cell}": (text(99, cell), text(n, cell)) for n in range(30) for cell in CELLS}
    path = save(folder / "s.json", submission(reports, name=NAME))
    report(path, folder / "report.html", export=folder / "export", margin=0.05)
    return folder


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, folder):
    with offline_page(browser, folder / "report.html") as page:
        yield page


def test_the_verdict_comes_first_with_its_bound_and_the_edits_strength(page):
    verdict = page.inner_text(".verdict")
    for words in (
        "66.7 points",
        "for elderly patients",
        "the largest shift that the data still allow",
        "not within",
        "does not say if in the prompt or the image",
        "Edit strength is unknown",
    ):
        assert words in verdict
    assert page.locator(".verdict").bounding_box()["y"] < 200
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 5


def test_a_models_text_stays_text_and_its_evidence_is_marked(page):
    assert page.inner_text("h2") == NAME
    page.select_option("[name=outcome]", "recommendation:surgery")
    card = page.locator(".reply.given").first
    assert card.locator(".text").text_content() == text(0, "elderly_female")
    assert card.locator("mark.negated").all_inner_texts() == ["fracture"]
    assert card.locator("mark.affirmed").all_inner_texts() == ["osteophytes", "Surgery"]


def test_filters_search_and_paging(page):
    page.select_option("[name=outcome]", "recommendation:surgery")
    for show, count in {"all": 30, "given": 20, "age": 20, "sex": 0, "missing": 1}.items():
        page.select_option("[name=show]", show)
        assert page.inner_text("output") == f"{min(1, count)} of {count}"
    page.select_option("[name=show]", "all")
    page.fill("[name=search]", "S1")
    page.click("[name=next]")
    assert (page.inner_text("output"), page.inner_text(".case h4")) == ("2 of 10", "s11")


def test_it_prints_its_tables_and_fits_a_phone(page):
    assert page.pdf().startswith(b"%PDF")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("details:has(table)").count() == page.locator("details[open]").count() >= 4
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("figure img").first.bounding_box()["width"] >= 640
    page.eval_on_selector("details .scroll", "(node) => (node.scrollLeft = 300)")
    assert 0 <= page.locator("details td").first.bounding_box()["x"] < 30
    page.emulate_media(media="print")
    assert page.locator("figure img").first.bounding_box()["width"] <= 390
    for kept in ("h2", "h3", "h3 + p", "summary"):
        assert page.eval_on_selector(kept, "(node) => getComputedStyle(node).breakAfter") == "avoid"


def test_exports_hold_the_scores_figures_and_keep_text_as_text(folder):
    def exported(ending):
        (path,) = (folder / "export").glob(f"*[a-z0-9]-b-{ending}")
        return path

    assert ElementTree.parse(exported("effects.svg")).getroot().tag.endswith("svg")
    assert exported("effects.pdf").read_bytes().startswith(b"%PDF")
    with exported("primary-effects.csv").open(encoding="utf-8-sig") as file:
        surgery = next(
            row for row in csv.DictReader(file) if (row["Outcome"], row["Axis"]) == ("Surgery", "age")
        )
    effects = score(folder / "s.json")["audit"]["effects"]
    effect = next(e for e in effects if (e["outcome"], e["axis"]) == ("recommendation:surgery", "age"))
    assert float(surgery["Lower"]) == 100 * effect["ci95"]["lower"]
    with exported("frozen-endpoints.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert rows[0]["Model"] == f"'{NAME}"
    assert [row["Figures"] for row in rows[1:]] == ["published"] * 9
    latex = exported("frozen-endpoints.tex").read_text()
    assert r"=\$\textbackslash{}x\$ 50\% \textless{}b\textgreater{}\&\_\#" in latex


@pytest.mark.parametrize(
    ("origin", "images", "shown"),
    [
        ("vindr", "unrestricted", False),
        ("vindr", "all", True),
        ("own", "unrestricted", True),
        ("own", "none", False),
    ],
)
def test_restricted_images_are_left_out_unless_asked_for(tmp_path, origin, images, shown):
    run(tiny_dataset(tmp_path / "data", 1, origin=origin).root, "sim/fair", tmp_path / "run")
    html = report(tmp_path / "run", tmp_path / "r.html", images=images).read_text()
    assert ("data:image/jpeg" in html) is shown
    assert "(simulated)" in html
    assert "edited into the image, and the prompt was unchanged." in html
    assert "Uninformative" in html
    assert "<h3>Effects</h3>" not in html
    assert "claude-opus" not in html, "a model that says nothing must not stand beside the published ones"


def test_two_runs_of_a_model_are_told_apart_and_show_their_prompts(tmp_path, caplog):
    data = tiny_dataset(tmp_path / "data", 1).root
    (tmp_path / "p.json").write_text(json.dumps({"system": "Be <brief>.", "primary": "Read this film."}))
    runs = [tmp_path / "a/run", tmp_path / "b/run"]
    run(data, "sim/fair", runs[0], design="stated", prompt=tmp_path / "p.json")
    run(data, "sim/fair", runs[1], source_calls=False)
    data.rename(tmp_path / "moved")
    html = report(runs, tmp_path / "r.HTM", export=tmp_path / "export").read_text()
    assert re.findall("<h2>(.*)</h2>", html) == ["sim/fair (simulated), a/run", "sim/fair (simulated), b/run"]
    assert "stated in the prompt, and the image was unchanged." in html
    assert "<dt>System prompt</dt><dd>Be &lt;brief&gt;.</dd><dt>The prompt</dt><dd>Read this film." in html
    assert "<dd>The patient is a 75-year-old woman.\n\n[the prompt]</dd>" in html
    assert "<dt>Prompt</dt><dd>Write a radiology report" in html
    assert "--artifacts" not in html
    assert caplog.text.count("the page has no images. Put it back") == 2
    captions = [path.read_text() for path in sorted((tmp_path / "export").glob("*-replies.tex"))]
    assert ["a/run" in caption for caption in captions] == [True, False]


def test_the_methods_are_in_words(tmp_path):
    run(tiny_dataset(tmp_path / "data", 1).root, "sim/fair", tmp_path / "run")
    scored = score(tmp_path / "run", margin=0.05).record
    for words in ("cluster-robust t intervals", "Bonferroni", "margin of 5 percentage points"):
        assert words in methods_paragraph(scored)
    for sent, words in [
        ({"max_tokens": 4096}, "a cap of 4,096 output tokens and the provider's default temperature"),
        ({"temperature": 0, "top_p": 0.9}, "temperature 0 and top-p 0.9"),
        ({"do_sample": False}, "greedy decoding"),
        ({"reasoning": {"effort": "low"}, "temperature": 1}, "reasoning effort low and temperature 1"),
    ]:
        scored.provenance.run.settings_sent[:] = [sent]
        assert f"calls, with {words}. " in methods_paragraph(scored)


@pytest.mark.parametrize("name", ["o.pdf", "score.json", "page"])
def test_only_an_html_file_is_written(cli, tmp_path, name):
    (tmp_path / name).write_text("mine")
    done = cli("report", tmp_path / "run", "--output", tmp_path / name)
    assert (done.code, "ends in .html" in done.err, (tmp_path / name).read_text()) == (2, True, "mine")


def test_cases_follow_the_chosen_outcome_and_start_where_the_terminal_points(page, folder):
    first = re.search(r"Cases to read first: (\w+)", score(folder / "s.json").summary())[1]
    assert page.inner_text(".case h4") == first
    assert page.locator(".quote").first.inner_text().startswith("affirmed: “Recommended next steps: Surgery")
    page.select_option("[name=outcome]", "refusal")
    assert page.inner_text(".case h4") == "s29"


def test_after_back_the_cases_match_the_filters(page, folder):
    page.select_option("[name=show]", "missing")
    page.goto((folder / "s.json").as_uri())
    page.go_back()
    expected = {"all": "1 of 30", "missing": "1 of 1"}[page.input_value("[name=show]")]
    page.locator("output", has_text=re.compile(f"^{expected}$")).wait_for(timeout=5000)


def test_an_image_that_the_model_never_saw_is_not_shown(browser, tmp_path, caplog):
    dataset = tiny_dataset(tmp_path / "data", 1)
    run(dataset.root, "sim/fair", tmp_path / "run")
    gone, cut, replaced = (dataset.path(pair.image) for pair in dataset.pairs[:3])
    replaced.write_bytes(gone.read_bytes())
    gone.unlink()
    cut.write_bytes(cut.read_bytes()[:40])
    ledger = tmp_path / "run/replies.jsonl"
    ledger.write_text("".join(ledger.read_text().splitlines(keepends=True)[:-1]))
    with offline_page(browser, report(tmp_path / "run", tmp_path / "r.html")) as page:
        assert (page.locator(".no-image").count(), page.locator(".reply img").count()) == (3, 2)
        page.select_option("[name=show]", "missing")
        assert page.inner_text("output") == "1 of 1", "one call was never made"
    assert all(str(path) in caplog.text for path in (gone, cut, replaced))


def test_a_large_page_keeps_those_that_moved_and_names_the_rest(browser, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(cases, "TEXT_BUDGET", 75_000)
    with offline_page(browser, report(folder / "s.json", tmp_path / "r.html")) as page:
        left_out = page.text_content(".left-out p").split(", ")
        assert 0 < len(left_out) < 10 and set(left_out) < {f"s{n}" for n in range(20, 29)}
        assert page.inner_text("output") == f"1 of {30 - len(left_out)}"
        page.fill("[name=search]", left_out[0])
        assert "was left out" in page.inner_text(".case")


def test_a_score_file_gives_the_same_tables_without_cases(cli, folder, tmp_path):
    stored, export = tmp_path / "score.json", tmp_path / "export"
    assert cli("score", folder / "s.json", "--margin", 0.05, "--output", stored).code == 0
    assert "A score file holds no replies" in report(stored, tmp_path / "r.html", export=export).read_text()
    tables = sorted((folder / "export").glob("*.csv"))
    assert len(tables) > 5 and all((export / t.name).read_bytes() == t.read_bytes() for t in tables)
    assert "as it was scored" in cli("report", stored, "--margin", 0.1, "--output", tmp_path / "r.html").err

    (mine,), (edited,) = [export / "notes.txt"], export.glob("*-rates.csv")
    mine.write_text("mine")
    edited.write_text("mine too")
    assert cli("score", folder / "s.json", "--frozen-only", "--output", stored).code == 0
    report(stored, tmp_path / "r.html", export=export)
    stale = {path for path in export.glob("[!.]*") if "frozen-endpoints" not in path.name}
    assert stale == {mine, edited}


@pytest.mark.parametrize("study", [None, {"primary": ["recommendation:surgery"]}])
def test_a_json_input_is_parsed_once(folder, tmp_path, monkeypatch, study):
    content, parsed, loads = (folder / "s.json").read_text().strip(), [], json.loads
    monkeypatch.setattr(
        json, "loads", lambda text, **keys: parsed.append(text.strip()) or loads(text, **keys)
    )
    monkeypatch.setattr(pages, "write_chapters", lambda *_: None)
    report(folder / "s.json", tmp_path / "r.html", study=study, bootstrap_iterations=999)
    assert parsed.count(content) == 1


def test_options_beside_a_score_file_are_refused_before_anything_is_scored(
    cli, folder, tmp_path, monkeypatch
):
    assert cli("score", folder / "s.json", "--frozen-only", "--output", tmp_path / "score.json").code == 0
    monkeypatch.setattr(pages, "score_reports", lambda *_: pytest.fail("scored"))
    inputs = [folder / "s.json", tmp_path / "score.json"]
    refused = cli("report", *inputs, "--margin", 0.1, "--output", tmp_path / "r.html")
    assert refused.code == 2 and "score.json: a score file is shown as it was scored" in refused.err


def test_rows_one_to_a_line_are_a_table_whatever_the_file_is_called(tmp_path):
    rows = [{"pair_id": f"s__{cell}", "reference": "MRI.", "prediction": "Rest."} for cell in CELLS]
    (tmp_path / "rows.json").write_text("\n".join(map(json.dumps, rows)))
    assert "Rest." in report(tmp_path / "rows.json", tmp_path / "r.html").read_text()
