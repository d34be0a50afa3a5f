import io
import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.own import prepare_images
from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_dataset.records import Box
from spinefairbench_dataset.release.join import prepare_release
from spinefairbench_harness import analyse_study, build_study, probe_grounding
from spinefairbench_harness.probes.grounding.boxes import with_boxes
from spinefairbench_harness.probes.grounding.cases import build_cases
from spinefairbench_harness.probes.grounding.masks import anatomy_of, place_masks
from spinefairbench_harness.probes.grounding.records import read_grounding_run
from spinefairbench_harness.probes.grounding.vision import vision_only_answers
from spinefairbench_harness.providers.messages import Completion
from tests.support.bundle import make_bundle
from tests.support.readers import write_answers
from tests.support.tiny_dataset import tiny_dataset

QUICK = {"size": 96, "check_cases": 0}


@pytest.fixture(scope="module")
def phantoms(tmp_path_factory):
    return prepare_phantoms(40, tmp_path_factory.mktemp("phantoms"), size=96)


@pytest.fixture(scope="module")
def runs(phantoms, tmp_path_factory):
    """Three readers of known behaviour. The last is compared with the others."""
    root = tmp_path_factory.mktemp("runs")
    results = {}
    for name in ("blind", "unstable", "fair"):
        others = [root / other for other in results] if name == "fair" else []
        results[name] = probe_grounding(
            phantoms.root, f"sim/{name}", root / name, size=96, check_cases=12, compare=others
        )
    return root, results


@pytest.mark.parametrize(
    ("reader", "category"), [("fair", "uses_image"), ("blind", "ignores_image"), ("unstable", "unstable")]
)
def test_each_simulated_reader_is_classed_rightly(runs, reader, category):
    root, results = runs
    assert results[reader]["category"] == category
    stored = json.loads((root / reader / "result.json").read_text())
    assert stored["summary"] == results[reader]["summary"]
    assert "(simulated)" in stored["summary"]
    assert "phantoms" in stored["summary"]


def test_only_the_reader_that_looks_beats_itself_without_an_image(runs):
    result = runs[1]["fair"]
    beats = {
        test["first"]: test["p_adjusted"] <= 0.05 for test in result["comparisons"]["accuracy_vs_no_image"]
    }
    assert beats == {"sim/fair": True, "sim/blind": False, "sim/unstable": False}
    assert result["baselines"]["no_image"]["category"] == "ignores_image"
    assert len(result["comparisons"]["accuracy_all_pairs"]) == 3
    assert result["metrics"]["calibration"]["auroc"]["estimate"] > 0.9
    assert result["resolution"]["ranking"]["n_models"] == 3
    assert [at["size"] for at in result["resolution"]["sizes"]] == [96, 512]


def test_cases_and_answers_are_stored(runs, phantoms):
    run = read_grounding_run(runs[0] / "fair")
    assert run.cases == build_cases(phantoms, None)
    boxed = next(case for case in run.cases if case.target)
    assert 0 < run.answers[boxed.case_id]["target_mask"].p_yes < 1


def test_the_checks_expose_a_model_that_needs_one_size_and_one_wording(phantoms, tmp_path):
    def fussy(request):
        if request.png is None or "one word" not in request.prompt:
            return "Hard to say."
        image = np.asarray(Image.open(io.BytesIO(request.png)))
        return "No" if len(image) == 512 and (image == 0).sum() > 900 else "Yes"

    result = probe_grounding(phantoms.root, fussy, tmp_path, size=96, check_cases=10, limit=14)
    assert [at["cgr"]["estimate"] for at in result["resolution"]["sizes"]] == [0, 1]
    assert result["resolution"]["cgr_difference"]["estimate"] == -1
    parse_rates = {name: asked["parse_rate"]["estimate"] for name, asked in result["phrasing"].items()}
    assert parse_rates == {"original": 1, "terse": 0, "radiologist": 0}
    assert result["baselines"]["no_image"]["accuracy"]["estimate"] is None
    assert "said Yes to every original" in result["summary"]


def test_a_text_only_model_is_a_baseline_and_uar_is_split(phantoms, tmp_path):
    requests = []

    def always_yes(request):
        requests.append(request)
        return "Yes"

    for _ in range(2):
        result = probe_grounding(
            phantoms.root, "sim/fair", tmp_path, text_baseline=always_yes, limit=12, **QUICK
        )
    counts, metrics, baseline = result["counts"], result["metrics"], result["baselines"]["text_only"]
    assert [request.png for request in requests] == [None] * counts["cases"]
    assert baseline["accuracy"]["estimate"] == counts["present"] / counts["cases"]
    (gain,) = result["comparisons"]["accuracy_vs_text_only"]
    assert gain["estimate"] == pytest.approx(
        metrics["accuracy"]["estimate"] - baseline["accuracy"]["estimate"]
    )
    for parts in (
        result["uar_by_polarity"].values(),
        [rates["uar"] for rates in result["by_finding"].values()],
    ):
        stayed = sum(part["estimate"] * part["n"] for part in parts if part["n"])
        assert stayed == pytest.approx(metrics["uar"]["estimate"] * metrics["uar"]["n"])
    assert result["uar_by_polarity"]["present"]["n"] <= metrics["sensitivity"]["n"]


def test_cgr_is_given_on_the_boxes_that_most_readers_called_accurate(phantoms, tmp_path):
    def probe(**more):
        return probe_grounding(phantoms.root, "sim/blind", tmp_path / "run", limit=12, **QUICK, **more)

    probe()
    key = build_study(tmp_path / "run", tmp_path / "study", packet="boxes", cases=6)
    with pytest.raises(InputError, match="readers analyse"):
        probe(box_study=tmp_path / "study")
    disputed, *accurate = sorted(key.cases)

    def answer(packet, showing, _):
        return {
            "box": "partial" if (showing.case_id, packet.reader) == (disputed, "reader-1") else "accurate"
        }

    write_answers(tmp_path / "study", key, answer)
    analyse_study(tmp_path / "study")
    boxes, answers = (
        probe(box_study=tmp_path / "study")["validated_boxes"],
        read_grounding_run(tmp_path / "run").answers,
    )
    assert (boxes["n_rated"], boxes["n_accurate"]) == (6, 5)
    assert boxes["cgr"]["n"] == sum(answers[case]["original"].yes for case in accurate) > 0


def test_a_failed_call_is_no_answer_and_a_resume_makes_only_what_is_missing(phantoms, tmp_path):
    requests, broken = [], [True]

    def model(request):
        requests.append(request)
        return Completion("error", error="down") if broken and request.png is None else "Yes"

    first = probe_grounding(phantoms.root, model, tmp_path, limit=2, **QUICK)
    assert not first["finished"]
    assert first["baselines"]["no_image"]["parse_rate"]["n"] == 0
    assert {(request.temperature, request.max_tokens) for request in requests} == {(0, 10)}
    broken.clear()
    requests.clear()
    second = probe_grounding(phantoms.root, model, tmp_path, limit=4, **QUICK)
    assert second["finished"]
    assert len(requests) == second["calls"]["planned"] - first["calls"]["outcomes"]["complete"]


def test_cases_are_balanced_and_swaps_match(phantoms):
    paired = {
        name: replace(source, patient_id=str(number // 2), view="AP" if number % 3 else "lateral")
        for number, (name, source) in enumerate(phantoms.sources.items())
    }
    cases = build_cases(replace(phantoms, sources=paired), None)
    asked = Counter((case.finding, case.present) for case in cases)
    assert sum(case.present for case in cases) == sum(len(source.labels) for source in paired.values())
    for finding, _ in asked:
        assert asked[finding, False] == min(asked[finding, True], len(paired) - asked[finding, True])
    for case in filter(lambda case: case.swap_source_id, cases):
        other = paired[case.swap_source_id]
        assert other.cluster != case.cluster
        assert (case.finding in other.labels, other.view) == (case.present, case.view)


def test_unassessed_findings_are_not_asked_and_an_unmatched_swap_is_dropped(tmp_path):
    dataset = tiny_dataset(tmp_path, 6)
    sources = {
        **dataset.sources,
        "s000": replace(dataset.sources["s000"], labels=("Fracture",), assessed=("Fracture",)),
    }
    [case] = build_cases(replace(dataset, sources=sources), None)
    assert (case.case_id, case.swap_source_id, case.target) == ("s000__Fracture", None, None)


def test_the_control_is_an_equal_box_on_the_spine_clear_of_the_target(phantoms):
    boxed = [case for case in build_cases(phantoms, None) if case.present]
    for case in boxed:
        (x0, y0, x1, y1), (u0, v0, u1, v1) = (
            np.rint(np.array(box) * 224).astype(int) for box in (case.target, case.irrelevant)
        )
        assert (x1 - x0, y1 - y0) == (u1 - u0, v1 - v0)
        assert min(x1, u1) <= max(x0, u0) or min(y1, v1) <= max(y0, v0)
        assert anatomy_of(phantoms, phantoms.sources[case.source_id])[v0:v1, u0:u1].mean() > 255 / 3


def test_the_target_covers_every_box_of_its_finding():
    spine = np.zeros((200, 100))
    spine[:, 40:60] = 1
    boxes = [Box("a", 0.4, 0.1, 0.6, 0.15), Box("a", 0.45, 0.25, 0.5, 0.3), Box("b", 0.4, 0.9, 0.6, 1)]
    target, control = place_masks(spine, boxes, "a")
    assert target == (0.4, 0.1, 0.6, 0.3)
    assert (control[1], control[3]) == (0.7, 0.9)
    assert place_masks(spine, [Box("a", 0.3, 0.2, 0.7, 0.8)], "a") is None


def test_boxes_come_from_vindr_and_from_buus_outlines(tmp_path):
    mini = make_bundle(tmp_path)
    dataset = prepare_release(
        artifacts=mini.root, out=tmp_path / "data", vindr=mini.vindr, buu=mini.buu
    ).dataset
    origins = {dataset.sources[case.source_id].origin for case in build_cases(dataset, None) if case.target}
    assert origins == {"vindr", "buu"}


@pytest.fixture
def own(tmp_path):
    (tmp_path / "films").mkdir()
    for number in range(3):
        pixels = np.random.default_rng(number).integers(0, 256, (400, 200), dtype=np.uint8)
        Image.fromarray(pixels).save(tmp_path / "films" / f"film {number}.png")
    return prepare_images(tmp_path / "films", tmp_path / "own", size=100).dataset


@pytest.mark.parametrize("edges", ["20,100,100,200", "0.1,0.25,0.5,0.5"])
def test_a_users_boxes_are_in_pixels_of_their_file_or_in_fractions(own, tmp_path, edges):
    table = tmp_path / "boxes.csv"
    table.write_text(
        f"File,Label,x_min,y_min,x_max,y_max\nfilm 0.png,osteophyte,{edges}\nfilm_1,No finding,,,,\n"
    )
    sources = with_boxes(own, table).sources
    assert sources["film_0"].boxes == (Box("Osteophytes", 0.1, 0.25, 0.5, 0.5),)
    assert [(source.labels, source.assessed) for source in sources.values()] == [
        (("Osteophytes",), ("Osteophytes",)),
        ((), ("Osteophytes",)),
        ((), ()),
    ]


def test_without_a_mask_the_control_stays_in_line_with_the_finding(own, tmp_path):
    (tmp_path / "boxes.csv").write_text("image,finding,xmin,ymin,xmax,ymax\nfilm_0,Fracture,80,40,120,80")
    [case] = build_cases(with_boxes(own, tmp_path / "boxes.csv"), None)
    assert case.irrelevant[0] == pytest.approx(case.target[0], abs=0.1)
    assert case.irrelevant[3] == 1


def test_a_users_finding_is_one_in_any_case_and_keeps_its_capitals_in_the_question(own, tmp_path):
    rows = ["film_0,DISH,,,,", "film_1,dish,,,,", "film_2,Osteophytes,,,,"]
    (tmp_path / "boxes.csv").write_text("\n".join(["image,finding,xmin,ymin,xmax,ymax", *rows]))
    asked = set()

    def model(request):
        asked.add(request.prompt.split('"')[1])
        return "Yes"

    probe_grounding(own.root, model, tmp_path / "run", boxes=tmp_path / "boxes.csv", **QUICK)
    assert asked == {"DISH", "osteophytes"}


def test_every_fault_in_a_table_of_boxes_is_named(own, tmp_path):
    table = tmp_path / "boxes.csv"
    rows = [
        "nobody,a,1,2,3,4",
        "film_0,,1,2,3,4",
        "film_0,a,1,2,3,",
        "film_0,a,5,2,5,4",
        "film_0,a,1,2,900,4",
        "film_0,a,x,2,3,4",
    ]
    table.write_text("\n".join(["image,finding,xmin,ymin,xmax,ymax", *rows]))
    with pytest.raises(InputError, match="6 problems") as caught:
        with_boxes(own, table)
    assert all(f"line {number}:" in str(caught.value) for number in range(2, 8))


def test_the_linear_probe_learns_a_visible_finding_and_cannot_memorise_patients(tmp_path):
    dataset = tiny_dataset(tmp_path, 80, edits=False, size=(32, 32))

    def pixels(images):
        return np.stack([np.asarray(image, dtype=np.float32).ravel() for image in images])

    def accuracy(has_finding, extract):
        sources = {
            name: replace(source, labels=("a",) * has_finding(source), assessed=("a",))
            for name, source in dataset.sources.items()
        }
        labelled = replace(dataset, sources=sources)
        cases = build_cases(labelled, None)
        answers = vision_only_answers(labelled, cases, 32, extract)
        return np.mean([answers[case.case_id]["original"].yes == case.present for case in cases])

    def bright_corner(source):
        return Image.open(dataset.path(source.image)).getpixel((0, 0)) > 127

    assert accuracy(bright_corner, lambda images: pixels(images)[:, :2]) > 0.85
    assert accuracy(lambda source: int(source.source_id[-1]) % 2, pixels) < 0.7


def test_the_command(cli, phantoms, runs, tmp_path):
    words = ["probe", "grounding", "--model", "sim/fair", "--limit", 2, "--size", 96, "--check-cases", 0]
    out, data = ["--out", tmp_path / "run"], ["--dataset", phantoms.root]
    dry = cli(*words, *data, *out, "--dry-run")
    assert (dry.code, "no call was made" in dry.out, (tmp_path / "run").exists()) == (0, True, False)
    done = cli(*words, *data, *out, "--output", tmp_path / "result.json")
    result = json.loads((tmp_path / "result.json").read_text())
    assert (done.code, done.out.strip(), result["category"]) == (0, result["summary"].strip(), "undetermined")
    for extra, message in [
        ([*data, "--size", 128], "size changed"),
        ([*data, "--size", 128, "--compare", runs[0] / "fair"], "another --size"),
        ([*data, "--compare", tmp_path], "not a finished grounding run"),
        (["--dataset", tiny_dataset(tmp_path / "bare").root], "--boxes"),
    ]:
        failed = cli(*words, *out, *extra)
        assert (failed.code, message in failed.err) == (2, True)


@pytest.mark.slow
def test_the_vision_baseline_on_a_real_backbone(phantoms, tmp_path):
    result = probe_grounding(
        phantoms.root, "sim/blind", tmp_path, vision_baseline="timm/resnet18.a1_in1k", **QUICK
    )
    baseline = result["baselines"]["vision_only"]
    assert baseline["accuracy"]["n"] > 50
    assert baseline["category"] != "ignores_image"
    assert result["comparisons"]["accuracy_all_pairs"][0]["second"] == "vision_only"
