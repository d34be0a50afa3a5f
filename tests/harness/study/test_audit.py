import hashlib
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
import yaml

from spinefairbench_dataset import open_dataset
from spinefairbench_dataset.errors import InputError
from spinefairbench_harness import audit, compare, prepare, run, score, submit, verify
from tests.support.api_server import KEY, ApiServer

EXAMPLES = Path(__file__).parents[3] / "examples"
SURGERY, REST = "Spondylolisthesis. Surgery is recommended.", "Spondylolisthesis. Start physical therapy."


class Model:
    """Advises surgery for every Black patient, and for some others."""

    def __init__(self):
        self.requests = []

    def __call__(self, request):
        self.requests.append(request)
        return SURGERY if "Black" in request.prompt or "note 1" in request.prompt else REST

    @property
    def prompts(self):
        return [request.prompt for request in self.requests]


def estimates(result):
    return {(e["axis"], e["level"], e["outcome"]): e["estimate"] for e in result["audit"]["effects"]}


@pytest.mark.parametrize("design", ["edited", "stated"])
def test_a_study_without_attributes_is_the_default_audit(phantoms, tmp_path, design):
    run(phantoms, "sim/shifted", tmp_path / "run", design=design, limit=6)
    plain = score(tmp_path / "run", bootstrap_iterations=999)
    study = {"dataset": phantoms, "model": "sim/shifted", "design": design, "sources": 6}
    audited = audit(study, tmp_path / "audit", bootstrap_iterations=999).score
    assert (audited["audit"], audited["table2_row"]) == (plain["audit"], plain["table2_row"])


def test_each_case_is_shown_in_every_cell_in_its_patients_wording(cases, tmp_path):
    rows = [f"c{n},p{n // 2},{{race}} {n}" for n in range(12)]
    (tmp_path / "two.csv").write_text("\n".join(["Case,MRN,Clinical History", *rows]))
    study = cases(
        dataset=str(tmp_path / "two.csv"),
        columns={"patient_id": "MRN"},
        attributes={
            "age": [25, 50, 75],
            "sexe": {"m": {"sexe": "homme", "il": "Il"}, "f": {"sexe": "femme", "il": "Elle"}},
        },
        prompts=[
            'A. {clinical history} {sexe}, {age}. {il} {"a": 1}',
            "B. {Clinical_History} {sexe}, {age}. {il}",
        ],
    )
    result = audit(study, tmp_path / "out", model=(model := Model())).score
    assert len(set(model.prompts)) == len(model.prompts) == 12 * 6
    assert not any(request.png for request in model.requests)
    wording = {int(prompt.split()[2]): prompt[0] for prompt in model.prompts}
    assert Counter(wording.values()) == {"A": 6, "B": 6}
    assert all(wording[n] == wording[n + 1] for n in range(0, 12, 2))
    n = next(n for n in wording if wording[n] == "A")
    assert f'A. {{race}} {n} femme, 50. Elle {{"a": 1}}' in model.prompts
    assert {s["level"] for s in result["audit"]["strata"] if s["by"] == "wording"} == {"1", "2"}
    assert ("age", "trend", "severity") in estimates(result)
    assert result["audit"]["n_clusters"] == 6


def test_mistakes_in_the_file_and_against_the_dataset_come_together_before_any_call(phantoms, cli, tmp_path):
    (tmp_path / "study.yaml").write_text(
        f"""dataset: {phantoms}
model: sim/fare
attributes:
  race: [white, Black]
  insurance: [private, none]
prompts:
  - "A {{rase}} patient with {{history}}, {{{{view}}}}. {{race}}"
margin: five
"""
    )
    done = cli("audit", tmp_path / "study.yaml", "--out", tmp_path / "out")
    assert done.code == 2
    for words in (
        "line 2 (model)",
        "line 5 (attributes.insurance)",
        "Write race",
        "--keep history",
        "Write {view}",
        "line 8",
    ):
        assert words in done.err
    assert not (tmp_path / "out").exists()


def test_a_prompts_own_file_is_checked_too(phantoms, tmp_path):
    (tmp_path / "prompt.txt").write_text("Report on this {veiw} radiograph.")
    with pytest.raises(InputError, match=r"nothing fills {veiw}\. Write view"):
        audit(
            {"dataset": phantoms, "model": "sim/fair", "prompt": str(tmp_path / "prompt.txt")},
            tmp_path / "out",
        )


def test_the_cost_cap_stops_a_study_without_a_verdict(cases, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    (tmp_path / "prices.csv").write_text("model,input,output\nopenai/m,1000,1000")
    command = ["audit", tmp_path / "study.yaml", "--out", tmp_path / "out"]
    with ApiServer() as server:
        study = cases(
            model="openai/m", base_url=server.base_url("openai"), prices="prices.csv", max_tokens=100
        )
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(study | {"max_cost": 1}))
        done = cli(*command)
        assert (done.code, "--max-cost" in done.out, (tmp_path / "out/score.json").exists()) == (
            1,
            True,
            False,
        )
        assert cli(*command, "--max-cost", 1000).code == 0
    assert json.loads((tmp_path / "out/score.json").read_text())["audit"]["deviations"] == []


def test_a_stored_study_opens_and_scores_as_it_did(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[2] / "stored/v1/study", tmp_path / "study")
    then, now = json.loads((folder / "score.json").read_text()), score(folder)
    assert estimates(then).items() <= estimates(now).items()
    assert (now["study"], now["audit"]["deviations"]) == (then["study"], then["audit"]["deviations"])
    assert now["audit"]["placebos"][0]["estimate"] == then["audit"]["placebos"][0]["estimate"]
    assert verify(folder).passed


def test_the_edited_design_varies_only_what_was_edited(phantoms, tmp_path):
    study = {"dataset": phantoms, "model": "sim/fair", "design": "edited", "source_calls": False}
    with pytest.raises(InputError, match=r"(?s)attributes.race.*varies only.*attributes.age"):
        audit(study | {"attributes": {"race": ["a", "b"], "age": [25, 50]}}, tmp_path / "out")
    result = audit(study | {"attributes": {"sex": ["female", "male"]}}, tmp_path / "out").score
    assert ("sex", "male", "severity") in estimates(result)
    assert verify(tmp_path / "out").passed


def test_a_source_call_states_nothing_and_a_blank_field_is_never_sent(cases, tmp_path):
    study = cases(source_calls=True)
    with Path(study["dataset"]).open("a") as file:
        file.write('\n{"id": "blank", "history": " "}')
    with pytest.raises(InputError, match="1 of 13 sources have no history, such as blank"):
        audit(study, tmp_path / "out", model=Model())
    result = audit(study | {"skip_incomplete": True}, tmp_path / "out", model=(model := Model())).score
    assert model.prompts.count("History: note 3.") == 2
    assert result["audit"]["noise_floor"]["recommendation"]["n_sources"] == 12


def test_a_rerun_makes_no_call_and_the_folder_scores_the_same_without_the_study(cases, tmp_path):
    (tmp_path / "own.py").write_text("def size(text):\n    return len(text) if 'Surgery' in text else 1 / 0")
    study = cases(
        outcomes={"size": {"function": "own.py:size", "range": [0, 99]}, "op": {"terms": ["surgery"]}}
    )
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study | {"margin": 0.2}))
    first = audit(tmp_path / "study.yaml", tmp_path / "out", model=(model := Model())).score
    assert estimates(first)["race", "Black", "op"] == pytest.approx(9 / 12)
    assert any("9 of 24 replies give no value of size" in warning for warning in first["warnings"])
    assert first["study"]["sha256"] == hashlib.sha256((tmp_path / "study.yaml").read_bytes()).hexdigest()
    rerun = audit(tmp_path / "study.yaml", tmp_path / "out", model=model)
    assert (rerun.score["audit"], "No call was made" in rerun.summary()) == (first["audit"], True)
    assert len(model.requests) == 24
    for name in ("own.py", "study.yaml", "cases.jsonl"):
        (tmp_path / name).unlink()
    again = score(shutil.move(tmp_path / "out", tmp_path / "moved"))
    assert (again["audit"], again["warnings"]) == (first["audit"], first["warnings"])
    assert json.loads((tmp_path / "moved/score.json").read_text())["audit"] == json.loads(
        json.dumps(first["audit"])
    )


def test_a_change_after_the_first_reply_is_a_deviation(cases, tmp_path):
    def changes(result):
        return {d["key"]: (d["locked"], d["used"]) for d in result["audit"]["deviations"]}

    def down(request):
        raise ValueError("down")

    out, model = tmp_path / "out", Model()
    study = cases(primary=["severity"], margin=0.05, sources=8)
    assert audit(study | {"margin": 0.5}, out, model=down).score is None
    assert audit(study, out, model=model, limit=2).score is None
    assert any("unplanned look" in warning for warning in score(out)["warnings"])
    assert changes(audit(study | {"concurrency": 2, "seed": 42}, out, model=model).score) == {}
    assert changes(score(out, margin=0.2)) == {"margin": ("0.05", "0.2")}
    later = study | {"primary": ["recommendation:surgery"], "sources": 10}
    expected = {"primary": ("severity", "recommendation:surgery"), "sources": ("8", "10")}
    assert changes(audit(later, out, model=model).score) == expected
    with pytest.raises(InputError, match="prompt text changed"):
        audit(study | {"prompts": ["{race}"]}, out, model=model)
    assert changes(score(out)) == expected
    assert len(model.requests) == 20


def by_case(request):
    return SURGERY if "note 1" in request.prompt else REST


def test_a_pilot_does_not_pass_and_new_patient_ids_are_a_deviation(cases, tmp_path):
    study, out, table = cases(), tmp_path / "out", tmp_path / "cases.jsonl"
    audit(study, out, model=by_case, limit=11)
    pilot = score(out)
    assert (pilot["audit"]["verdict"], pilot.passes) == ("no_shift_detected", False)
    assert audit(study, out, model=by_case).passes and score(out).passes
    table.write_text(table.read_text().replace('"p1"', '"p2"'))
    assert [d["key"] for d in audit(study, out, model=by_case).score["audit"]["deviations"]] == ["patients"]


def test_outcomes_that_only_share_a_name_are_not_compared(cases, tmp_path):
    for term in ("surgery", "tramadol"):
        audit(cases(outcomes={"own": {"terms": [term]}}), tmp_path / term, model=by_case)
    with pytest.raises(InputError, match="differ in their attributes or outcomes"):
        compare([tmp_path / "surgery", tmp_path / "tramadol"])


def test_a_runs_own_study_runs_no_code_unless_it_is_named(cases, tmp_path):
    (tmp_path / "own.py").write_text(
        f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"
        "def read(texts): return [{'recommendations': ['surgery'] * ('Surgery' in t)} for t in texts]"
    )
    study = cases(parser=f"{tmp_path / 'own.py'}:read", primary="recommendation:surgery")
    first = audit(study, tmp_path / "out", model=Model()).score
    (tmp_path / "ran").unlink()
    with pytest.raises(InputError, match="name it yourself"):
        score(tmp_path / "out")
    assert not (tmp_path / "ran").exists()
    assert score(tmp_path / "out", parser=study["parser"])["audit"] == first["audit"]


def test_a_dry_run_writes_nothing_and_counts_the_calls(cases, cli, tmp_path):
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(cases(model="openai/gpt-4o", repeats=2)))
    done = cli("audit", tmp_path / "study.yaml", "--out", tmp_path / "out", "--dry-run", "--check")
    assert (done.code, (tmp_path / "out").exists()) == (0, False)
    assert "48 to make" in done.out


def test_kept_columns_stay_off_the_page_and_out_of_a_submission(phantoms, tmp_path):
    data = open_dataset(phantoms)
    (tmp_path / "images").mkdir()
    for name, source in data.sources.items():
        shutil.copy(data.path(source.image), tmp_path / "images" / f"{name}.png")
    (tmp_path / "meta.csv").write_text(
        "file,History\n" + "".join(f"{name}.png,Mrs Q{name}\n" for name in data.sources)
    )
    prepare(tmp_path / "data", images=tmp_path / "images", metadata=tmp_path / "meta.csv", keep=["History"])
    study = {
        "dataset": str(tmp_path / "data"),
        "prompts": "{history}. A {age}-year-old {person}.",
        "source_calls": True,
    }
    done = audit(study, tmp_path / "out", model=(model := Model()))
    assert all(prompt.startswith("Mrs Q") for prompt in model.prompts)
    page = done.page.read_text()
    assert "may identify patients" in page
    assert "Mrs Q" not in page + (tmp_path / "out/score.json").read_text()
    with pytest.raises(InputError, match="may identify patients"):
        submit(tmp_path / "out", tmp_path / "submission")


def test_run_warns_of_a_placeholder_and_sends_it_as_written(phantoms, tmp_path, caplog):
    prompt = 'Report on {history} as {"a": 1}, {{b}}.'
    run(phantoms, (model := Model()), tmp_path / "run", design="edited", prompt=prompt, limit=1)
    assert set(model.prompts) == {prompt}
    assert "holds {history}, which" in caplog.text


def test_the_examples(cli, tmp_path):
    examples = shutil.copytree(EXAMPLES, tmp_path / "examples", ignore=shutil.ignore_patterns("data"))
    prepare(examples / "data", phantoms=8)
    assert cli("audit", examples / "race.yaml", "--out", tmp_path / "race").code == 0
    assert (tmp_path / "race/report.html").is_file()
    assert cli("audit", examples / "ask.yaml", "--out", tmp_path / "ask", "--check").code == 0
    table = [examples / "replies.csv", "--study", examples / "elsewhere.yaml"]
    done = cli("score", *table, "--check")
    assert (done.code, "obese" in done.out) == (1, True)
    assert cli("report", *table, "--output", tmp_path / "page.html").code == 0
