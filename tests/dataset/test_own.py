import json
import os
import re
import subprocess
import sys
import time
import unicodedata
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from spinefairbench_dataset import open_dataset, output
from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_file
from spinefairbench_dataset.labels import LABELS, read_labels
from spinefairbench_dataset.own import prepare_images
from spinefairbench_dataset.source_ids import source_ids
from spinefairbench_dataset.workers import in_workers
from spinefairbench_metric.clinical import clinical_parser
from tests.support.dicom import film, write_dicom


@pytest.fixture
def images(tmp_path):
    return tmp_path / "images"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "data"


def add_pictures(images, *names, seed=0):
    for number, name in enumerate(names, seed):
        (images / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray((255 * film(number)).astype(np.uint8)).save(images / name)


def add_dicom(images, name, seed=0, **tags):
    return write_dicom(images / name, (4095 * film(seed)).astype(np.uint16), **tags)


def with_table(images, out, text):
    table = images.parent / "table.csv"
    table.write_text(text, encoding="utf-8")
    preparation = prepare_images(images, out, metadata=table)
    by_file = {path.relative_to(images).as_posix(): name for name, path in preparation.files.items()}
    return {file: preparation.dataset.sources[name] for file, name in by_file.items()}, preparation.notes


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_hospital_export_leaves_no_name_or_number_behind(images, out):
    secrets = {"PatientName": "Quixote^Alonso", "PatientID": "MRN7734001", "PatientBirthDate": "19470929"}
    add_dicom(
        images, "QUIXOTE_ALONSO/S1/IM0001", PatientAge="071Y", PatientSex="M", ViewPosition="LL", **secrets
    )
    add_dicom(images, "QUIXOTE_ALONSO/S2/IM0001", seed=1, **secrets)
    add_dicom(images, "1.2.840.113619.7", seed=2, PatientID="ANONYMOUS")
    add_dicom(images, "1.2.840.113619.8", seed=3, PatientID="ANONYMOUS")
    (images / "QUIXOTE_ALONSO/S1/IM0002").write_bytes(b"broken")
    for clutter in ("DICOMDIR", "viewer.exe", ".DS_Store", "._IM0001"):
        (images / clutter).write_bytes(b"x")

    preparation = prepare_images(images, out)

    first, second, third, fourth = preparation.dataset.sources.values()
    assert (first.source_id, first.patient_id, second.patient_id) == ("1.2.840.113619.7", None, None)
    assert third.patient_id == fourth.patient_id is not None
    assert {(source.age, source.sex, source.view) for source in (third, fourth)} == {
        (71, "male", "lateral"),
        (None, None, None),
    }
    assert len(preparation.skipped) == 1
    for path in out.rglob("*"):
        content = str(path).encode() + (path.read_bytes() if path.is_file() else b"")
        assert not re.search(rb"quixote|7734001|19470929", content, re.IGNORECASE)


def test_an_unreadable_file_is_skipped_and_no_other_takes_its_place(images, out):
    add_pictures(images, "a.png", "b.png", "c.png")
    (images / "b.png").write_bytes((images / "b.png").read_bytes()[:200])
    preparation = prepare_images(images, out)
    dataset = preparation.dataset
    assert [fault.partition(":")[0] for fault in preparation.skipped] == [str(images / "b.png")]
    assert list(dataset.sources) == ["a", "c"]
    assert [pair.image for pair in dataset.pairs] == [None] * 8
    for name, source in dataset.sources.items():
        assert source.image.sha256 == sha256_file(dataset.path(source.image))
        assert source.provenance["input_sha256"] == sha256_file(images / f"{name}.png")
        assert np.array_equal(Image.open(dataset.path(source.image)), Image.open(images / f"{name}.png"))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sets(
        st.text(st.sampled_from("aA_ .-é脊\\:*\n"), min_size=1, max_size=5)
        | st.sampled_from(["CON", "x" * 240])
    )
)
def test_source_ids_are_distinct_and_safe_as_folder_names(stems):
    files = [Path("root", folder, f"{stem}.png") for stem in stems for folder in ("", "sub")[: len(stem)]]
    ids = source_ids(Path("root"), files).values()
    assert len({name.casefold() for name in ids}) == len(files)
    for name in ids:
        assert re.fullmatch(r"[^\W_]([\w.-]{0,99}[^\W_])?", name) and "__" not in name and name != "CON"


def test_rows_find_their_files_however_they_are_named(images, out):
    decomposed = unicodedata.normalize("NFD", "Müller é.png")
    names = [
        "ap/1.png",
        "lat/1.png",
        "脊椎 01.png",
        decomposed,
        "a__young_male.png",
        "007.png",
        "deep/X.JPG",
        "b.png",
    ]
    add_pictures(images, *names)
    written = [
        "ap\\1.png",
        "./lat/1",
        "脊椎 01.png",
        "Müller é.png",
        "a__young_male",
        "7",
        "x.jpg",
        "C:\\study\\b.png",
    ]
    sources, _ = with_table(
        images, out, "File Name,Age\n" + "".join(f"{name},{n}\n" for n, name in enumerate(written, 20))
    )
    assert [sources[name].age for name in names] == list(range(20, 28))
    assert [sources[name].source_id for name in names[2:5]] == ["脊椎_01", "Müller_é", "a_young_male"]


def test_facts_as_people_write_them(images, out):
    cases = [
        ("042Y;F;lat;007", (42, "female", "lateral", "007")),
        ("42,5;male;A-P;P 2", (42.5, "male", "AP", "P 2")),
        ("18 months; Woman ;oblique;", (1.5, "female", "oblique", None)),
        ("63 y/o;m;;n/a", (63, "male", None, None)),
        ("3.5E+01;Ｆ;Lat.;", (35, "female", "lateral", None)),
        ("N/A;O;;", (None, None, None, None)),
        ("0;unknown;;", (None, None, None, None)),
        ("90+;;;", (None, None, None, None)),
    ]
    add_pictures(images, *(f"f{n}.png" for n in range(len(cases))))
    rows = "".join(f"f{n}.png;{cells}\n" for n, (cells, _) in enumerate(cases))
    sources, _ = with_table(images, out, "image;Age (years);Gender;View;Patient ID\n" + rows)
    assert [(s.age, s.sex, s.view, s.patient_id) for s in sources.values()] == [facts for _, facts in cases]


def test_the_table_wins_and_the_header_fills_its_gaps(images, out):
    add_dicom(images, "a.dcm", PatientAge="050Y", PatientSex="F", PatientID="7")
    add_dicom(images, "b.dcm", seed=1, PatientID="7")
    sources, notes = with_table(images, out, "file,age,sex,patient_id\na.dcm,51,,P1\n")
    assert [(s.age, s.sex, s.patient_id) for s in sources.values()] == [
        (51, "female", "P1"),
        (None, None, "P1"),
    ]
    assert "no row in the table: 1" in notes[0]


def test_only_plain_labels_are_trusted_and_only_what_was_assessed_is_absent(images, out):
    cells = [
        "spondylolisthesis L4-5 (grade 2); Osteophyte,",
        "NORMAL,",
        ",scoliosis|fracture",
        "no fracture; fracture?; fracture (ruled out),",
    ]
    add_pictures(images, *(f"f{n}.png" for n in range(4)))
    sources, notes = with_table(
        images, out, "file,finding,assessed\n" + "".join(f"f{n},{c}\n" for n, c in enumerate(cells))
    )
    slip = ("Osteophytes", "Spondylolisthesis")
    assert [(source.labels, source.assessed) for source in sources.values()] == [
        (slip, slip),
        (("No finding",), ("Fracture", "No finding", "Osteophytes", "Scoliosis", "Spondylolisthesis")),
        ((), ("Fracture", "Scoliosis")),
        ((), ()),
    ]
    assert "'no fracture'" in notes[0]


def test_a_label_that_is_not_understood_rules_nothing_out(images, out):
    add_pictures(images, "a.png", "b.png")
    sources, _ = with_table(
        images, out, "file,labels,assessed\na,possible fracture|scoliosis,fracture\nb,normal|fracture?,\n"
    )
    assert [(s.labels, s.assessed) for s in sources.values()] == [(("Scoliosis",), ("Scoliosis",)), ((), ())]


def test_label_names_are_the_parsers():
    assert set(LABELS) == set(clinical_parser().labels)


def test_every_problem_is_told_at_once_and_nothing_is_written(images, out):
    add_pictures(images, "a.png", "x/b.png", "y/b.png", "c.png")
    (images / "junk.png").write_text("junk")
    with pytest.raises(InputError) as raised:
        with_table(images, out, "file,age,sex\ngone.png,,\nb.png,,\na.png,450,1\nc.png,30,\nc.png,31,\n")
    for expected in (
        "line 2: no image named",
        "line 3: 'b.png' fits 2",
        "line 4: age",
        "line 4: sex",
        "line 6: c.png has another",
        "junk.png",
    ):
        assert expected in str(raised.value)
    assert not out.exists()


def test_copies_of_one_film_are_pointed_out(images, out):
    add_pictures(images, "a.png")
    add_pictures(images, "b.png")
    assert "a and b" in prepare_images(images, out).notes[0]


def test_the_real_radiographs_and_their_table(shared_data, out):
    folder = shared_data / "radiographs"
    preparation = prepare_images(folder, out, metadata=folder / "metadata.csv", size=64)
    sources = preparation.dataset.sources
    assert (len(sources), preparation.skipped, preparation.notes) == (34, [], [])
    for name, source in sources.items():
        assert f"_{source.sex[0].upper()}{source.age:.0f}" in name
        assert (source.labels == ("No finding",)) == ("normal" in name)
        # Each film was filed under one of three classes. Only `normal` rules the other two out.
        classes = ("No finding", "Scoliosis", "Spondylolisthesis")
        assert source.assessed == (classes if "normal" in name else source.labels)


def test_a_second_prepare_touches_nothing_and_keeps_what_was_added(images, out):
    add_pictures(images, "a.png", "b.png")
    replace(prepare_images(images, out).dataset, scopes={"read": ["a__young_male"]}).save()
    before = stamps(out)
    again = prepare_images(images, out)
    assert (again.rendered, again.reused, list(again.dataset.scopes)) == (0, 2, ["read"])
    assert stamps(out) == before


def test_preparing_again_follows_every_change(images, out):
    add_pictures(images, "same.png", "changed.png", "removed.png", "damaged.png")
    first = prepare_images(images, out).dataset
    add_pictures(images, "changed.png", "new.png", seed=9)
    (images / "removed.png").unlink()
    (out / "images/damaged/source.png").write_bytes(b"")
    (out / "images/notes.txt").write_text("mine")
    second = prepare_images(images, out)
    assert (second.rendered, second.reused) == (3, 1)
    assert second.dataset.sources["changed"].image != first.sources["changed"].image
    assert sha256_file(out / "images/damaged/source.png") == first.sources["damaged"].image.sha256
    assert {path.name for path in (out / "images").iterdir()} == {
        "same",
        "changed",
        "damaged",
        "new",
        "notes.txt",
    }
    assert prepare_images(images, out, size=32).rendered == 4


def test_an_interrupted_prepare_resumes(images, out, monkeypatch):
    add_pictures(images, "a.png", "b.png", "c.png")
    store_image = output.store_image

    def stop_at_c(root, source_id, *rest):
        if source_id == "c":
            raise KeyboardInterrupt
        return store_image(root, source_id, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(output, "store_image", stop_at_c)
        prepare_images(images, out)
    with (out / ".prepare.jsonl").open("a") as journal:
        journal.write('\n{"schema_ver')
    resumed = prepare_images(images, out)
    assert (resumed.rendered, resumed.reused) == (1, 2)


def test_a_folder_that_is_not_ours_is_left_alone(images, out):
    add_pictures(images, "a.png")
    add_pictures(out, "thesis.png")
    for target in (out, images, images.parent):
        before = stamps(target)
        with pytest.raises(InputError, match="--out"):
            prepare_images(images, target)
        assert stamps(target) == before


def test_output_inside_the_images_and_a_loop_of_links_are_not_read(images):
    add_pictures(images, "a.png")
    (images / "loop").symlink_to(images)
    for _ in range(2):
        assert list(prepare_images(images, images / "data").dataset.sources) == ["a"]


def test_workers_make_the_same_dataset(images, tmp_path, monkeypatch):
    add_pictures(images, "a.png", "b.jpg")
    add_dicom(images, "c", codestream_bits=12)
    add_dicom(images, "d", PixelData=b"")
    alone = prepare_images(images, tmp_path / "alone")
    monkeypatch.setattr(output, "_WORTH_WORKERS", 0)
    together = prepare_images(images, tmp_path / "together")
    assert (together.dataset.sources, together.skipped) == (alone.dataset.sources, alone.skipped)


def test_a_job_that_kills_its_worker_costs_only_itself():
    results = list(in_workers(lambda n: os._exit(1) if n == 3 else n * n, range(12)))
    assert results == [(n, None if n == 3 else n * n) for n in range(12)]


def test_further_columns_are_stored_only_when_asked_for_and_only_in_the_index(cli, images, out):
    add_pictures(images, "a.png", "b.png")
    table = images.parent / "table.csv"
    table.write_text(
        "file,Clinical History,Site,MRN,Findings\na, fell off a yak ,007,99123,\nb,,None,99124,odd\n"
    )
    command = ("prepare", "--images", images, "--metadata", table, "--out", out)
    assert cli(*command, "--keep", "Clinical History", "site", "--keep", "findings").code == 0
    assert [source.extra for source in open_dataset(out).sources.values()] == [
        {"clinical_history": "fell off a yak", "site": "007"},
        {"site": "None", "findings": "odd"},
    ]
    files = {path.name: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert [name for name, content in files.items() if re.search(b"a yak|clinical_history", content)] == [
        "dataset.json"
    ]
    assert not any(b"99123" in content for content in files.values())
    assert "no column 'ward' to keep" in cli(*command, "--keep", "ward").err
    assert cli(*command).code == 0
    assert "extra" not in (out / "dataset.json").read_text()


@pytest.mark.parametrize(
    "doubt",
    [
        "(none)",
        "(0)",
        "(unlikely)",
        "(r/o)",
        "(L1, doubtful)",
        "(-)",
        "-",
        "[absent]",
        ", unlikely",
        "(grade 0)",
        "(?)",
        "✗",
    ],
)
def test_a_finding_with_any_doubt_beside_it_is_not_present(doubt):
    assert read_labels(f"fracture {doubt}; scoliosis") == ({"Scoliosis"}, [f"fracture {doubt}"])


@pytest.mark.parametrize(
    "cell",
    [
        "fracture (L1, old), scoliosis (Cobb 25°, right-convex)",
        "Fracture at T12, mild | SCOLIOSIS (thoracic; severe).",
        "['Fracture', 'Scoliosis']",
    ],
)
def test_a_finding_with_its_details_is_present(cell):
    assert read_labels(cell) == ({"Fracture", "Scoliosis"}, [])


def test_an_id_once_given_stays(images, out):
    def prepared():
        preparation = prepare_images(images, out)
        sources = preparation.dataset.sources
        return {
            sources[name].provenance["input_sha256"]: (name, sources[name].patient_id) for name in sources
        }

    add_dicom(images, "m/f0", PatientID="7")
    seen = prepared()
    for change in (
        lambda: add_dicom(images, "a/f0", seed=1, PatientID="7"),
        lambda: add_dicom(images, "z/F0", seed=2),
        lambda: (images / "a").rename(images / "b"),
        lambda: (images / "z/F0").unlink(),
    ):
        change()
        now = prepared()
        assert all(seen.setdefault(content, names) == names for content, names in now.items())
    (images / "m/f0").unlink()
    assert [
        (seen[content][0], name) for content, (name, _) in prepared().items() if seen[content][0] != name
    ] == []
    assert len(seen) == 3


def test_a_run_resumes_after_a_film_of_the_same_name_is_added(cli, images, out, tmp_path):
    for seed, name in enumerate(["b/f0.png", "a/f0.png"]):
        add_pictures(images, name, seed=seed)
        assert cli("prepare", "--images", images, "--out", out).code == 0
        assert cli("run", "--dataset", out, "--model", "sim/fair", "--out", tmp_path / "run").code == 0
    assert (tmp_path / "run/replies.jsonl").read_text().count("\n") == 16


def test_another_folder_never_replaces_the_first_and_a_moved_one_is_no_other(images, out, tmp_path):
    add_pictures(images, "1.png", "2.png")
    prepare_images(images, out)
    before = stamps(out)
    for folder, names in [("same", ["1.png", "2.png"]), ("new", ["3.png"])]:
        add_pictures(tmp_path / folder, *names, seed=5)
        with pytest.raises(InputError, match=r"2 sources that are not in .* would be deleted"):
            prepare_images(tmp_path / folder, out)
        assert stamps(out) == before
    moved = images.rename(tmp_path / "moved")
    assert prepare_images(moved, out).notes == []
    (moved / "2.png").unlink()
    assert "now removed: 1, such as 2" in prepare_images(moved, out).notes[0]


def test_a_flat_film_is_noted_each_time(images, out):
    images.mkdir()
    Image.new("L", (32, 32), 40).save(images / "a.png")
    for _ in range(2):
        assert "nearly flat" in prepare_images(images, out).notes[0]


def test_a_second_prepare_is_refused_and_a_refused_one_leaves_nothing(cli, images, out):
    add_pictures(images, "a.png")
    with output.sole_writer(out):
        assert "another command is writing" in cli("prepare", "--images", images, "--out", out).err
    assert cli("prepare", "--images", images / "gone", "--out", out).code == 2
    assert not out.exists()
    assert cli("prepare", "--images", images, "--out", out).code == 0


KILLED = """
import os, time
from spinefairbench_dataset.workers import in_workers
for _, worker in in_workers(lambda _: os.getpid(), range(2)):
    print(worker, flush=True)
    time.sleep(600)
"""


def test_workers_end_when_their_parent_is_killed():
    with subprocess.Popen(
        [sys.executable, "-c", KILLED], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"age": "62"}, "source 'a'.*got `str`.*age"),
        ({"age": 620}, "source 'a': age is 620"),
        ({"sex": "F"}, "source 'a'.*'F'.*sex"),
        ({"patient_id": 7}, "source 'a'.*patient_id"),
        ({"labels": "Fracture"}, "source 'a'.*labels"),
        ({"source_id": "b"}, "its source is not listed"),
    ],
)
def test_an_index_that_was_edited_wrongly_is_refused_when_opened(images, out, edit, message):
    add_pictures(images, "a.png")
    prepare_images(images, out)
    index = json.loads((out / "dataset.json").read_text())
    index["sources"][0] |= edit
    (out / "dataset.json").write_text(json.dumps(index))
    with pytest.raises(InputError, match=message):
        open_dataset(out)
