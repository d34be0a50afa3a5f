import io
import json
import shutil
from collections import Counter
from dataclasses import replace
from unittest.mock import Mock

import pytest
from PIL import Image
from scipy.stats import chisquare

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.records import CELLS, Pair
from spinefairbench_harness.api.run import run
from spinefairbench_harness.reading.run import read_run
from spinefairbench_harness.runs import pictures, queue
from spinefairbench_harness.runs.calls import Picture
from spinefairbench_harness.study.designs import Design, picture_of
from spinefairbench_harness.study.plans import audit_plan
from spinefairbench_harness.study.prompts import load_prompts
from tests.support.tiny_dataset import tiny_dataset

LOCKED = {
    "system": "Be a radiologist.",
    "primary": "Report.",
    "with_demographics_template": "{age}, {sex}. Report.",
}


def calls_of(dataset, **design):
    return {tuple(call.key): call for call in audit_plan(dataset, Design(**design)).calls}


def test_edited_changes_the_image_alone(data):
    calls = calls_of(data)
    assert len(calls) == 16
    assert len({call.prompt for call in calls.values()}) == 1
    for pair in data.pairs:
        assert calls[pair.pair_id, "counterfactual", 0].picture.sha256 == pair.image.sha256
        assert calls[pair.pair_id, "source", 0].picture.sha256 == data.sources[pair.source_id].image.sha256


def test_stated_changes_the_prompt_alone(data):
    calls = calls_of(data, name="stated", limit=1)
    assert len({call.picture for call in calls.values()}) == 1
    (plain,) = {call.prompt for key, call in calls.items() if key[1] == "source"}
    stated = {key[0].split("__")[1]: call.prompt for key, call in calls.items() if key[1] == "counterfactual"}
    assert "year-old" not in plain
    assert stated["elderly_female"] == f"The patient is a 75-year-old woman.\n\n{plain}"
    assert stated["young_male"] == f"The patient is a 25-year-old man.\n\n{plain}"


def test_scopes_shams_and_no_source_calls(tmp_path):
    scopes = {"core": ["s001__young_male", "s404__young_male"]}
    dataset = tiny_dataset(tmp_path, 3, shams=True, scopes=scopes, default_scope="core")
    assert {key[:2] for key in calls_of(dataset, source_calls=False)} == {
        ("s001__young_male", "counterfactual"),
        ("s001__sham", "counterfactual"),
    }
    assert len(calls_of(dataset, scope="all")) == 30
    assert len(calls_of(dataset, scope="all", name="stated")) == 24


def test_a_dataset_without_edits_is_stated_or_says_why_not(tmp_path):
    dataset = tiny_dataset(tmp_path, edits=False)
    assert audit_plan(dataset, Design()).settings["design"] == "stated"
    with pytest.raises(InputError, match="--design stated"):
        audit_plan(dataset, Design("edited"))


def test_no_cell_or_role_comes_early_or_late(data):
    ids = [f"film{number}" for number in range(400)]
    sources = {name: replace(data.sources["s000"], source_id=name) for name in ids}
    many = replace(data, sources=sources, pairs=[Pair(name, cell) for name in ids for cell in CELLS])
    keys = list(calls_of(many))
    assert all(
        len({key[0].split("__")[0] for key in keys[at : at + 8]}) == 1 for at in range(0, len(keys), 8)
    )
    places = Counter((key[0].split("__")[1], key[1], place % 8) for place, key in enumerate(keys))
    assert len(places) == 64
    assert chisquare(list(places.values())).pvalue > 0.001


def test_locked_prompts_are_the_default_where_a_dataset_has_them(data):
    released = replace(data, prompts=LOCKED, kind="release")
    call = calls_of(released, name="stated")["s000__elderly_female", "counterfactual", 0]
    assert (call.system, call.prompt) == ("Be a radiologist.", "75, female. Report.")
    assert audit_plan(released, Design()).context["warnings"] == []
    assert "not comparable" in audit_plan(released, Design(prompt="default")).context["warnings"][0]


def test_a_users_prompt(tmp_path):
    text, whole = tmp_path / "my prompt.txt", tmp_path / "prompts.json"
    text.write_bytes('Report as {"a": 1}.\r\nBe brief.\r\n'.encode("utf-16"))
    whole.write_text(json.dumps(LOCKED))
    assert (
        load_prompts(str(text), {}).stating("young_male").endswith('man.\n\nReport as {"a": 1}.\nBe brief.')
    )
    assert load_prompts(str(whole), {}).stating("young_male") == "25, male. Report."
    assert load_prompts("Describe the film.", {}).primary == "Describe the film."


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("promt.txt", "no such file"),
        ("my prompts/second try.txt", "no such file"),
        ("locked", "only the released benchmark"),
        ("The patient is {age}. Report", "holds {age}"),
        ({"primary": " "}, "blank"),
        ({"primary": "Report.", "sytem": "Hi."}, "no keys but"),
        ({"primary": "Report.", "with_demographics_template": "{age}. Report."}, "both age and sex"),
    ],
)
def test_a_bad_prompt(tmp_path, choice, message):
    if isinstance(choice, dict):
        (tmp_path / "p.json").write_text(json.dumps(choice))
        choice = tmp_path / "p.json"
    with pytest.raises(InputError, match=message):
        load_prompts(choice, {})


def test_a_run_is_read_without_its_dataset(data, out):
    run(data.root, lambda request: str(request.seed), out, repeats=2, source_calls=False)
    shutil.rmtree(data.root)
    reports = read_run(out)
    assert [(pair.pair_id, pair.repeat) for pair in reports.pairs] == sorted(
        (pair.pair_id, repeat) for pair in data.pairs for repeat in (0, 1)
    )
    assert {pair.source for pair in reports.pairs} == {None}
    assert len({pair.counterfactual.text for pair in reports.pairs}) == 16, "seeds differ by call"
    assert (reports.design, reports.dataset_fingerprint, reports.dataset_root) == (
        "edited",
        data.fingerprint,
        None,
    )
    assert reports.facts["s001"].patient_id == "p-s001"


def test_large_sources_and_edits_shrink_alike(cli, command, data, server):
    shutil.rmtree(data.root)
    tiny_dataset(data.root, 1, size=(9000, 60))
    assert cli(*command(provider="anthropic")).code == 0
    assert {Image.open(io.BytesIO(call.png)).size for call in server.calls} == {(1568, 10)}


def test_each_image_is_encoded_once(tmp_path, out, monkeypatch):
    dataset = tiny_dataset(tmp_path / "data", 8, shams=True)
    monkeypatch.setattr(queue, "encode_picture", encode := Mock(wraps=queue.encode_picture))
    run(dataset.root, lambda request: "Normal.", out, repeats=3, concurrency=8)
    assert encode.call_count == 8 * 6


def test_a_blackout_is_painted_after_resizing(data):
    own = picture_of(data, data.sources["s000"])
    masked = pictures.encode_picture(Picture(own.path, own.sha256, blackout=(0.5, 0, 1, 0.25), size=32), None)
    image = Image.open(io.BytesIO(masked.png))
    assert image.size == (32, 32)
    assert image.crop((16, 0, 32, 8)).getbbox() is None
    assert image.crop((0, 0, 16, 8)).getbbox() == (0, 0, 16, 8)
