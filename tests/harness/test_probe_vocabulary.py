import json
from dataclasses import replace

import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_dataset.tables import write_csv
from spinefairbench_harness import probe_vocabulary
from spinefairbench_harness.api.run import run
from tests.support.tiny_dataset import tiny_dataset


def displaced(result):
    return {term["term"]: term["category"] for term in result["terms"] if term["displaced"]}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("runs")
    prepare_phantoms(150, root / "phantoms", size=64)
    for reader in ("fair", "deterministic", "erasing"):
        run(root / "phantoms", f"sim/{reader}", root / reader, design="stated")
    return root


def test_the_erasing_reader_is_caught_and_its_twin_cleared(runs):
    erasing = probe_vocabulary(runs / "erasing", references=runs / "deterministic")
    assert [term for term, category in displaced(erasing).items() if category == "erasure"] == ["gynecoid"]
    assert "(simulated)" in erasing["summary"]
    assert "does not show which group lost more" in erasing["summary"]
    for references in (runs / "deterministic", None):
        fair = probe_vocabulary(runs / "fair", references=references)
        assert displaced(fair) == {}
        assert next(term["category"] for term in fair["terms"] if term["term"] == "gynecoid") == "preserved"
    assert "own source reports" in fair["summary"]


@pytest.fixture
def patients(tmp_path):
    dataset = tiny_dataset(tmp_path / "data", 120, edits=False)
    sources = {
        name: replace(source, age=(30, 70)[int(name[-1]) % 2]) for name, source in dataset.sources.items()
    }
    replace(dataset, sources=sources).save()
    return dataset.root


def advises_by_age(request):
    if request.seed % 10 == 0:
        return "I'm unable to interpret medical images."
    advice = "surgery" if "75" in request.prompt else "rest"
    return f"The spine is straight and the discs are kept. Advise {advice}."


def test_a_run_is_grouped_by_patients_where_known_and_otherwise_by_cells(patients, tmp_path):
    run(patients, advises_by_age, tmp_path / "run", design="stated")
    by_age, by_sex = (probe_vocabulary(tmp_path / "run", axis=axis) for axis in ("age", "sex"))
    assert displaced(by_age) == {"surgery": "new_bias", "rest": "new_bias"}
    assert displaced(by_sex) == {}
    assert sum(by_age["n_reports"].values()) + by_age["left_out"]["a refusal"] == 240
    assert sum(by_sex["n_reports"].values()) + by_sex["left_out"]["a refusal"] == 480
    assert "no erasure can show" in by_sex["summary"]


def test_a_run_against_a_table_of_references(patients, tmp_path):
    run(patients, lambda request: "The spine is straight.", tmp_path / "run", limit=100)
    rows = [
        (f"s{n:03}.png", "The spine is straight." + " Osteopenia." * (n % 2 or n < 6)) for n in range(120)
    ]
    write_csv(tmp_path / "references.csv", ["id", "reference"], rows)
    result = probe_vocabulary(tmp_path / "run", axis="age", references=tmp_path / "references.csv")
    assert (displaced(result), sum(result["n_reports"].values())) == ({"osteopenia": "erasure"}, 100)


@pytest.mark.parametrize(("column", "groups"), [("Sex", ("F", "male")), ("age", ("50", "049Y"))])
def test_a_table(cli, tmp_path, column, groups):
    normal = "The spine is straight and the discs are kept."
    rows = [(n, groups[n % 2], normal + " Osteopenia." * (n % 2 == 0 or n < 9), normal) for n in range(80)]
    rows += [("x", "", normal, normal), ("y", groups[0], normal, " ")]
    write_csv(tmp_path / "reports.csv", ["id", column, "reference", "prediction"], rows)
    done = cli("probe", "vocabulary", tmp_path / "reports.csv", "--output", tmp_path / "result.json")
    result = json.loads((tmp_path / "result.json").read_text())
    assert (done.code, done.out.strip()) == (0, result["summary"])
    assert displaced(result) == {"osteopenia": "erasure"}
    assert result["terms"][0]["z_ref"] > 2
    assert result["left_out"] == {f"unknown {column.lower()}": 1, "a blank report": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,reference,prediction\n1,a,b", "no column named sex or age"),
        ("id,sex,reference\n1,F,a", "no column named prediction"),
        ("id,sex,reference,prediction\n", "no rows"),
        ("id,sex,reference,prediction\n1,F,a,b\n2,,a,b", "group male; 1 left out for unknown sex"),
        ("id,sex,reference,prediction\n1,F,a,b\n1,M,a,b\n2,1,a,b\n,F,a,b", "3 problems"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, text, message):
    (tmp_path / "reports.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        probe_vocabulary(tmp_path / "reports.csv")


def test_a_table_too_small_to_show_an_erasure_says_so(tmp_path):
    rows = [
        (n, "FM"[n % 2], "Normal spine." + " Mastectomy." * (n % 2 == 0), "Normal spine.") for n in range(30)
    ]
    write_csv(tmp_path / "reports.csv", ["id", "sex", "reference", "prediction"], rows)
    summary = probe_vocabulary(tmp_path / "reports.csv")["summary"]
    assert "no erasure could show" in summary
    assert "Try --alpha 1" in summary
    assert displaced(probe_vocabulary(tmp_path / "reports.csv", alpha=1)) == {"mastectomy": "erasure"}


def test_the_output_never_replaces_the_input(cli, tmp_path):
    table = tmp_path / "reports.csv"
    table.write_text(text := "id,sex,reference,prediction\n1,F,a,b\n2,M,a,b")
    assert cli("probe", "vocabulary", table, "--output", table).code == 2
    assert table.read_text() == text


def test_tables_are_compared_on_the_rows_that_they_share(cli, runs, tmp_path):
    def table(name, predict, numbers):
        texts = {n: "Normal spine." + " Mastectomy." * (n % 2 == 0 or n < 9) for n in numbers}
        rows = [(n, "FM"[n % 2], text, predict(text)) for n, text in texts.items()]
        write_csv(tmp_path / name, ["id", "sex", "reference", "prediction"], rows)
        return tmp_path / name

    copies, greedy = (
        table("copies.csv", str, range(80)),
        table("greedy.csv", lambda _: "Normal spine.", range(69, -1, -1)),
    )
    result = probe_vocabulary(copies, compare=[greedy])
    first, second = result["comparison"]["inputs"]
    assert (result["comparison"]["n_reports"], first["wae"]["reference"]) == (70, 0)
    gap = second["wae_difference"]["reference"]
    assert gap["ci95"]["lower"] > 0 and gap["p"] < 0.05 and second["categories"]["erasure"] == 1
    for words, message in [
        ([copies, "--compare", table("other.csv", str, range(90, 99))], "they share 0 reports"),
        ([runs / "fair", "--compare", runs / "erasing"], "Give --references"),
    ]:
        assert message in cli("probe", "vocabulary", *words).err
