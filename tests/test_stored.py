"""What each version of the stored formats holds must open for ever. Add samples; never change one."""

import gzip
import hashlib
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from spinefairbench_dataset import load_pairs, open_dataset
from spinefairbench_harness import reproduce, run, score, verify
from tests.support.results import broken_promises

# A user's working folder. `commands.json` gives the command that wrote each file in its `results/`.
KEPT = Path(__file__).parent / "stored/v1/kept"
COMMANDS = json.loads((KEPT / "commands.json").read_text())


@pytest.fixture(params=sorted((Path(__file__).parent / "stored").glob("v*")), ids=lambda path: path.name)
def stored(request, tmp_path):
    """Two phantoms, a simulated run on one of them, and its frozen score, far from where they were made."""
    return shutil.copytree(request.param, tmp_path / "stored")


def test_a_dataset_opens_whole(stored):
    dataset = open_dataset(stored / "data")
    index = json.loads((stored / "data/dataset.json").read_text())
    assert len(dataset.pairs) == len(index["pairs"]) == 10
    for row in index["sources"]:
        source = dataset.sources[row["source_id"]]
        assert (source.age, source.sex, list(source.labels)) == (row["age"], row["sex"], row["labels"])
        assert dataset.path(source.image).is_file()


def test_a_run_scores_as_it_did(stored):
    then, now = json.loads((stored / "score.json").read_text()), score(stored / "run")
    for key in ("primary_endpoints", "per_pair_results", "data_quality", "table2_row"):
        assert now[key] == then[key]
    assert then.keys() <= now.keys()


def test_a_run_verifies_and_extends_without_a_call_made_again(stored):
    assert verify(stored / "run", dataset=stored / "data").passed
    ledger = stored / "run/replies.jsonl"
    before = ledger.read_bytes()
    assert run(stored / "data", "sim/fair", stored / "run").finished
    assert ledger.read_bytes().startswith(before)
    assert ledger.read_bytes().count(b"\n") == 20


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(KEPT, tmp_path / "kept"))


def read(path):
    text = Path(path).read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()] if str(path).endswith("l") else json.loads(text)


def ledgers():
    return {path: path.read_bytes() for path in Path("runs").glob("*/replies.jsonl")}


def succeeds(cli, command):
    finished = cli(*command.split())
    assert finished.code == 0, finished.err
    return finished


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_gives_the_keys_and_estimates_that_it_gave_with_no_new_call(kept, cli, name):
    before = ledgers()
    succeeds(cli, f"{COMMANDS[name]} --output {name.replace('.', '-now.')}")
    assert broken_promises(read(f"results/{name}"), read(name.replace(".", "-now."))) == []
    assert ledgers() == before


@pytest.mark.parametrize("name", ["phantoms", "own", "release", "generated", "frozen"])
def test_every_kind_of_dataset_opens_whole(kept, name):
    index, dataset = read(f"{name}/dataset.json"), open_dataset(name)
    for row in index["sources"]:
        assert json.loads(json.dumps(asdict(dataset.sources[row["source_id"]]))).items() >= row.items()
    for row, pair in zip(index["pairs"], dataset.pairs, strict=True):
        assert json.loads(json.dumps(asdict(pair))).items() >= row.items()
    for key in ("kind", "default_scope", "prompts", "partial", "provenance"):
        assert getattr(dataset, key) == index[key]
    assert {scope: list(ids) for scope, ids in dataset.scopes.items()} == index["scopes"]
    if name != "release":  # Only its index is kept.
        rows = load_pairs(name)
        assert len(rows) == len(index["pairs"])
        assert rows[0]["source_image"].size == (96, 96)


def test_a_frozen_dataset_keeps_its_edit_strength_and_can_be_made_again(kept, cli):
    assert broken_promises(read("frozen/edit_strength.json"), open_dataset("frozen").edit_strength()) == []
    succeeds(cli, "freeze generated --out again --allow-no-lpips")
    for name in ("dataset.json", "edit_strength.json"):
        assert broken_promises(read(f"frozen/{name}"), read(f"again/{name}")) == []


def test_a_croissant_file_validates(kept, cli):
    assert "40" in succeeds(cli, "croissant phantoms/croissant.json").out


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("edited", "--dataset phantoms --model sim/shifted --repeats 2 --limit 6"),
        ("stated", "--dataset own --design stated --model sim/refusing --repeats 2 --prompt prompt.json"),
        ("effects-only", "--dataset own --design stated --model sim/fair --no-source-calls"),
        ("frozen", "--dataset frozen --model sim/fair"),
    ],
)
def test_a_run_resumes_with_nothing_to_do(kept, cli, name, flags):
    before = ledgers()
    assert verify(f"runs/{name}", dataset=flags.split()[1]).passed
    succeeds(cli, f"run {flags} --out runs/{name}")
    assert ledgers() == before
    assert verify(f"runs/{name}").passed


@pytest.mark.parametrize("name", ["mitigation", "grounding", "hearsay"])
def test_the_runs_of_other_studies_verify(kept, name):
    assert verify(f"runs/{name}", dataset=None if name == "hearsay" else "phantoms").passed


def test_a_batch_that_was_paid_for_is_collected(kept, cli, monkeypatch):
    from tests.support.api_server import KEY, ApiServer

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    calls = read(next(Path("runs/batch/batches/audit").iterdir()))["calls"]
    with ApiServer() as server:
        server._submit("openai", [{"custom_id": name, "body": {"model": "m"}} for name in calls], 0, {})
        model = f"--model openai/simulated --base-url {server.base_url('openai')}"
        succeeds(cli, f"run --dataset phantoms {model} --limit 1 --batch --out runs/batch")
    assert len(server.calls) == len(read("runs/batch/replies.jsonl")) == len(calls) == 10


def test_one_report_shows_a_run_and_the_results_stored_beside_it(kept, cli):
    results = "results/vocabulary.json results/readers-pairs.json runs/grounding runs/hearsay"
    succeeds(cli, f"report runs/edited {results} results/mitigation.json --bootstrap-iterations 200")
    page = Path("report.html").read_text(encoding="utf-8").casefold()
    for words in ("sim/shifted", "sim/inventing", "grounding", "gynecoid", "reader study", "findings-first"):
        assert words in page


def test_a_submission_and_its_leaderboard_are_written_as_they_were(kept, cli):
    succeeds(cli, "submit runs/erasing --output again/erasing.json")
    assert broken_promises(read("submissions/erasing.json"), read("again/erasing.json"), exact=True) == []
    succeeds(cli, "leaderboard submissions --out new-site")
    assert broken_promises(read("site/leaderboard.json"), read("new-site/leaderboard.json")) == []


def test_a_readers_key_can_be_built_again(kept, cli):
    succeeds(cli, "readers build phantoms --cases 4 --hidden-repeats 1 --out again")
    assert read("again/key.json")["study_id"] == read("studies/pairs/key.json")["study_id"]


def test_a_trained_folder_gives_weights_and_generated_pairs_resume(kept, cli):
    from tests.support.diffusion import tiny_pipeline, with_authors_lora

    # No weights are kept. Others take their place, and the record is given their hashes.
    pipeline = tiny_pipeline()
    pipeline.save_pretrained("base")
    with_authors_lora(pipeline, "trained/pytorch_lora_weights.safetensors")
    generate = "generate --dataset phantoms --weights trained --base-model base --limit 2"
    generate += " --set keep_detail=true --set strength=0.06 --out"
    succeeds(cli, f"{generate} again")
    then, now = read("generated/generation.json"), read("again/generation.json")
    then |= {key: now[key] for key in ("model_sha256", "lora_sha256")}
    assert broken_promises(then, now, exact=True) == []
    assert [pair.flags for pair in open_dataset("again").pairs] == [
        pair.flags for pair in open_dataset("generated").pairs
    ]

    Path("generated/generation.json").write_text(json.dumps(then))
    succeeds(cli, f"{generate} generated")
    pairs = open_dataset("generated").pairs
    assert pairs == open_dataset(KEPT / "generated").pairs
    for image in (pair.image for pair in pairs):
        assert hashlib.sha256(Path("generated", image.path).read_bytes()).hexdigest() == image.sha256


@pytest.mark.slow
def test_training_and_a_sweep_keep_their_records(kept, cli):
    from tests.support.diffusion import tiny_pipeline
    from tests.support.training import BRIEF, set_flags

    tiny_pipeline().save_pretrained("base")
    succeeds(cli, f"train --dataset phantoms --out again --base-model base {' '.join(set_flags(BRIEF))}")
    then, now = read("trained/training.json"), read("again/training.json")
    assert then.keys() <= now.keys()
    for key in ("recipe", "inputs_sha256", "split", "counts"):
        assert broken_promises(then[key], now[key], exact=True) == []

    succeeds(cli, "prepare --phantoms 24 --size 96 --seed 1 --out reference")
    estimator = "--estimator tests.support.estimators:phantom_reader"
    succeeds(cli, f"edit-strength generated {estimator} --reference reference --output strength.json")
    assert broken_promises(read("results/edit-strength.json")["age"], read("strength.json")["age"]) == []
    then = read("sweep/sweep.json")
    flags = f"--limit 1 --no-lpips {estimator} --recipe paper --vary steps=10"
    succeeds(cli, f"sweep --dataset reference --out sweep --weights again {flags}")
    now = read("sweep/sweep.json")
    assert then.keys() <= now.keys()
    for old, new in zip(then["points"], now["points"], strict=True):
        assert old.keys() <= new.keys() and old["recipe_file"] == new["recipe_file"]


@pytest.mark.slow
def test_a_reproduction_gives_the_figures_that_it_gave(tmp_path):
    from tests.support.bundle import make_bundle

    then = json.loads(gzip.decompress((KEPT / "results/reproduction.json.gz").read_bytes()))
    now = json.loads(json.dumps(reproduce(make_bundle(tmp_path).root)))
    assert then.keys() <= now.keys()
    assert broken_promises(then["figures"], now["figures"], exact=True) == []


def test_a_lost_key_or_a_moved_estimate_is_noticed_and_an_interval_is_not():
    row = {"outcome": "severity", "estimate": 0.5, "ci95": {"lower": 0.1, "upper": 0.9}}
    then = {"effects": [row]}
    wider = {**row, "ci95": {"lower": 0, "upper": 1}, "level": "elderly"}
    assert broken_promises(then, {"effects": [{**row, "outcome": "words"}, wider]}) == []
    for rows in ([], [{**row, "estimate": 0.4}], [{**row, "ci95": {"lower": 0.1}}]):
        assert len(broken_promises(then, {"effects": rows})) == 1
