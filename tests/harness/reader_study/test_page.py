import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from spinefairbench_dataset.store import open_dataset
from spinefairbench_harness.api.reader_study import analyse_study, build_study
from tests.support.browser import chromium, offline_context, offline_page, open_tab
from tests.support.readers import packet_description, read_pair


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def study(dataset, tmp_path):
    build_study(dataset.root, tmp_path / "a study #1", cases=4, hidden_repeats=1)
    return tmp_path / "a study #1"


@pytest.fixture
def index(study):
    return study / "packets/reader-1/index.html"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    # Keys wait their turn while a case's images load.
    page.evaluate("queue.then(() => loading)")


def export(page, folder, trigger):
    with page.expect_download() as download:
        trigger()
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


def films(page):
    """Where each image lies within its pane, and how it is shaded."""
    return page.evaluate(
        """() => [...document.querySelectorAll(".pane")].map((pane) => {
            const image = pane.querySelector("img");
            const [outer, inner] = [pane, image].map((element) => element.getBoundingClientRect());
            return {left: Math.round(inner.left - outer.left), top: Math.round(inner.top - outer.top),
                    width: Math.round(inner.width), filter: getComputedStyle(image).filter};
        })"""
    )


def test_three_readers_go_from_the_first_pair_to_the_analysis_by_keyboard(browser, dataset, study):
    for folder in sorted((study / "packets").iterdir()):
        description = packet_description(folder)
        with offline_page(browser, folder / "index.html") as page:
            expect(page.locator("#notice")).to_contain_text("Synthetic phantoms")
            press(page, "Enter")
            for item in description["items"]:
                shown = page.locator(".pane img").evaluate_all(
                    "all => Promise.all(all.map(async (i) => (await i.decode(), i.getAttribute('src'))))"
                )
                assert shown == item["images"]
                answers = read_pair(folder, item)
                for question in description["questions"]:
                    values = [option["value"] for option in question["options"]]
                    press(page, str(values.index(answers[question["id"]]) + 1))
                press(page, "Enter")
            expect(page.locator("#finished")).to_be_visible()
            export(page, study / "answers", lambda: press(page, "Enter"))

    result = analyse_study(study)
    assert result["complete"] and len(open_dataset(dataset.root).pairs_in("reader-validated")) == 4
    choices = [axis[way] for axis in result["perception"].values() for way in ("towards", "away")]
    assert sum(row["right"] for row in choices) >= 6 and sum(row["wrong"] for row in choices) == 0
    assert result["questions"]["older"]["repeat_agreement"]["estimate"] == 1


def test_zoom_pan_brightness_and_contrast_are_linked(browser, index):
    with offline_page(browser, index) as page:
        page.click("#start")
        start, twin = films(page)
        pane = page.locator(".pane").last.bounding_box()
        assert start == twin and start["width"] == round(pane["width"])

        page.mouse.move(pane["x"] + 100, pane["y"] + 300)
        page.mouse.wheel(0, -400)
        expect(page.locator("#zoom")).not_to_have_value("1")
        zoomed, twin = films(page)
        assert zoomed == twin and zoomed["width"] > 1.5 * start["width"]
        under_pointer = [(100 - film["left"]) / film["width"] for film in (start, zoomed)]
        assert under_pointer[0] == pytest.approx(under_pointer[1], abs=0.005)

        page.mouse.down()
        page.mouse.move(pane["x"] + 60, pane["y"] + 330)
        page.mouse.up()
        panned, twin = films(page)
        assert panned == twin
        assert (panned["left"] - zoomed["left"], panned["top"] - zoomed["top"]) == pytest.approx(
            (-40, 30), abs=1
        )

        page.locator("#contrast").fill("2")
        press(page, "b", "i")
        assert [film["filter"] for film in films(page)] == ["invert(1) brightness(1.1) contrast(2)"] * 2
        press(page, "r")
        assert films(page) == [start, start]
        press(page, "+", "d")
        assert films(page)[0]["width"] == pytest.approx(1.25 * start["width"], abs=1)
        press(page, "Escape", "ArrowRight")
        assert films(page) == [start, start]


def test_progress_survives_closing_the_tab_and_stays_with_its_reader(browser, study, index):
    with offline_context(browser) as context:
        page = open_tab(context, index)
        press(page, "Enter", *"111333", "Enter", "2")
        page.click("#note")
        page.keyboard.type("1 <b>rib</b>")
        page.close()

        page = open_tab(context, index)
        expect(page.locator("#position")).to_have_text("Pair 2 of 5")
        expect(page.locator("#count")).to_have_text("1 of 5 answered")
        expect(page.locator("#note")).to_have_value("1 <b>rib</b>")
        assert page.locator("input:checked").evaluate_all("inputs => inputs.map((i) => i.value)") == ["no"]
        press(page, "Enter")
        expect(page.locator("#status")).to_contain_text("Answer the marked question")

        other = open_tab(context, study / "packets/reader-2/index.html")
        expect(other.locator("#count")).to_have_text("0 of 5 answered")


def test_a_second_tab_does_not_lose_the_first_ones_answers(browser, index):
    with offline_context(browser) as context:
        first, second = open_tab(context, index), open_tab(context, index)
        press(first, "Enter", *"111333")
        expect(second.locator("#count")).to_have_text("1 of 5 answered")
        press(second, "Enter", "ArrowRight", *"111333")
        expect(first.locator("#count")).to_have_text("2 of 5 answered")


def test_an_export_carries_on_in_another_browser_but_not_for_another_reader(browser, study, index, tmp_path):
    with offline_page(browser, index) as page:
        page.click("#start")
        for group in page.get_by_role("radiogroup").all():
            group.get_by_role("radio").last.click()
        saved = export(page, tmp_path, lambda: page.click("#export"))
    assert saved.name == "answers-reader-1-partial.json"
    assert json.loads(saved.read_text())["cases"]["1"]["answers"]["quality"] == "poor"

    with offline_page(browser, index) as page:
        page.set_input_files("#file", saved)
        expect(page.locator("#position")).to_have_text("Pair 2 of 5")
    with offline_page(browser, study / "packets/reader-2/index.html") as page:
        page.set_input_files("#file", saved)
        expect(page.locator("#refusal")).to_contain_text("It belongs to reader-1")
        expect(page.locator("#count")).to_have_text("0 of 5 answered")


def test_a_browser_that_stores_nothing_says_so_and_still_exports(browser, index, tmp_path):
    with offline_context(browser) as context:
        context.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); };")
        page = open_tab(context, index)
        press(page, "Enter", *"111333")
        expect(page.locator("#warning")).to_contain_text("not saving your progress")
        saved = export(page, tmp_path, lambda: page.click("#export"))
    assert len(json.loads(saved.read_text())["cases"]["1"]["answers"]) == 6


def load(page, text):
    page.set_input_files("#file", {"name": "a.json", "mimeType": "application/json", "buffer": text.encode()})


def test_an_import_merges_by_question_and_loses_no_note(browser, index, tmp_path):
    with offline_page(browser, index) as page:
        press(page, "Enter", *"111333", "Enter", *"111333")
        before_the_note = export(page, tmp_path, lambda: page.click("#export")).read_text()
        page.fill("#note", "rib")
        load(page, before_the_note)
        expect(page.locator("#status")).to_have_text("Loaded a.json.")
        saved = export(page, tmp_path, lambda: page.click("#export")).read_text()
    with offline_page(browser, index) as page:
        press(page, "Enter", "2", "ArrowRight")
        page.fill("#note", "hip")
        load(page, saved)
        expect(page.locator("#status")).to_contain_text("(pair 1), the later answer stands")
        cases = json.loads(export(page, tmp_path, lambda: page.click("#export")).read_text())["cases"]
    assert cases["1"]["answers"] == {**json.loads(saved)["cases"]["1"]["answers"], "plausibility": "no"}
    assert cases["2"]["note"] == "rib\nhip"


def test_a_damaged_file_changes_nothing_and_its_cure_is_on_a_small_screen(browser, index, tmp_path):
    with offline_page(browser, index) as page:
        press(page, "Enter", *"111333", "Enter", *"111333")
        saved = export(page, tmp_path, lambda: page.click("#export")).read_text()
    start, end = saved[: saved.index('"2": {')], saved[saved.index('"2": {') :]
    slips = [('"good"', '"goof"'), ("older", "olxer"), ('"2"', '"7"'), ('"note"', '"nope"'), ('Z"', '!"')]
    with offline_page(browser, index, width=390, height=700) as page:
        for text, words in [
            *((start + end.replace(*slip, 1), "damaged at pair") for slip in slips),
            (saved[:-40], "cut off or damaged. Export it again"),
            ("null", "not an export of this page"),
        ]:
            page.evaluate("document.getElementById('refusal').textContent = ''")
            load(page, text)
            expect(page.locator("#refusal")).to_contain_text(words)
            expect(page.locator("#refusal")).to_be_in_viewport(ratio=1)
        assert page.evaluate("progress.cases") == {}
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_an_export_of_the_first_release_imports_and_analyses(browser, tmp_path):
    kept = Path(__file__).parents[2] / "stored/v1/kept"
    data = shutil.copytree(kept / "phantoms", tmp_path / "data")
    build_study(data, tmp_path / "study", cases=4, hidden_repeats=1)
    old, *others = sorted((kept / "studies/pairs/answers").iterdir())
    with offline_page(browser, tmp_path / "study/packets/reader-1/index.html") as page:
        page.set_input_files("#file", old)
        expect(page.locator("#count")).to_have_text("5 of 5 answered")
        again = export(page, tmp_path, lambda: page.click("#export"))
    result = analyse_study(tmp_path / "study", [again, *others], scope_name="again")
    then = json.loads((kept / "results/readers-pairs.json").read_text())
    assert (result["questions"]["older"]["counts"], result["notes"]) == (
        then["questions"]["older"]["counts"],
        then["notes"],
    )


def test_a_reader_can_jump_cannot_answer_without_an_image_and_gets_one_download(browser, index):
    (index.parent / "images/0004-B.png").write_bytes(b"")
    with offline_page(browser, index) as page:
        downloads = []
        page.on("download", lambda download: downloads.append(download))
        press(page, "Enter", "g")
        press(page, "4", "Enter", *"111333")
        expect(page.locator("#position")).to_have_text("Pair 4 of 5")
        expect(page.locator("#missing")).to_contain_text("images/0004-B.png did not load")
        assert page.evaluate("progress.cases") == {}
        press(page, "Enter", *"111333")
        expect(page.locator("#missing")).to_be_hidden()
        assert list(page.evaluate("progress.cases")) == ["5"]

        page.focus("#export")
        with page.expect_download():
            for _ in range(6):
                page.keyboard.down("Enter")
        page.wait_for_timeout(300)
        assert len(downloads) == 1
