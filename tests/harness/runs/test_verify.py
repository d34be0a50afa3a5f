"""Each control, with a planted fault."""

import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from spinefairbench_harness import verify
from spinefairbench_harness.api.run import run
from spinefairbench_harness.providers.messages import Completion
from spinefairbench_harness.runs.folder import seal
from spinefairbench_harness.runs.ledger import checksum
from tests.support.api_server import Say, error
from tests.support.tiny_dataset import tiny_dataset


def model(request):
    return Completion("complete", f"Report {request.seed}.", served_model="m-1", settings={"max_tokens": 9})


def found(out, status="fail", **options):
    controls = verify(out, **options).controls
    return {
        f"{control.name}: {check.name}"
        for control in controls
        for check in control.checks
        if check.status == status
    }


def rewrite(out, change, name="replies.jsonl", resealed=True):
    """Plant a fault as a bug would leave it, with checksums and a manifest that agree with it."""
    rows = [json.loads(line) for line in (out / name).read_text().splitlines()]
    change(rows)
    if resealed and name == "replies.jsonl":
        rows = [{**row, "sha256": checksum(row)} for row in rows]
    (out / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    if resealed:
        seal(out)


def with_source(data, source_id, **changes):
    changed = replace(data, sources={**data.sources, source_id: replace(data.sources[source_id], **changes)})
    changed.save()
    return changed


@pytest.mark.parametrize("design", ["edited", "stated"])
def test_a_sound_run_passes_with_an_alias_and_cured_errors(cli, command, server, out, tmp_path, design):
    # The error that is not retried comes first, so that the two cannot fall on one call.
    server.script = lambda call: {0: error(400, "Bad"), 1: error(500, "Oops")}.get(
        call.number, Say("Normal.")
    )
    assert cli(*command("--design", design)).code == 1
    assert found(out) == {"output: errors"}
    cli(*command("--design", design))
    finished = cli("verify", out, "--output", tmp_path / "verify.json")
    assert finished.code == 0
    assert "asked for openai/m at localhost/v1; served served-2026" in finished.out
    assert "retries cured 2" in finished.out
    assert "not checked  views" in finished.out
    stored = json.loads((tmp_path / "verify.json").read_text())
    assert [control["status"] for control in stored["controls"]] == ["pass"] * 8


@pytest.mark.parametrize(
    ("fault", "failure"),
    [
        (lambda rows: rows.append({**rows[0], "item": "s999__young_male"}), "cohort: membership"),
        (lambda rows: rows[0].update(image_sha256="0" * 64), "pixels: bytes sent"),
        (lambda rows: rows[0].update(image_sha256=None), "pixels: bytes sent"),
        (lambda rows: rows[0].update(prompt_sha256="0" * 64), "prompt: text sent"),
        (lambda rows: rows[9].update(served_model="m-2"), "model: served model"),
        (lambda rows: rows[9].update(settings={"max_tokens": 9, "temperature": 1}), "model: settings"),
        (lambda rows: rows.append(rows[0]), "output: one reply a call"),
        (lambda rows: rows[0].update(text=" "), "output: outcomes"),
        (lambda rows: rows[0].update(outcome="error"), "output: errors"),
        (lambda rows: [row.update(outcome="truncated") for row in rows[:2]], "annotation: token cap"),
        (
            lambda rows: [row.update(text=(row["text"] + " word" * 900)[:4000]) for row in rows],
            "annotation: silent cuts",
        ),
        (lambda rows: rows.pop(), "analysis: complete cohort"),
    ],
)
def test_a_fault_in_the_ledger_fails_its_own_check(cli, data, out, fault, failure):
    run(data.root, model, out)
    rewrite(out, fault)
    assert found(out) == {failure}
    assert cli("verify", out).code == 1


def test_an_edited_reply_fails_even_after_a_resume_seals_the_run_again(data, out):
    run(data.root, model, out)
    rewrite(out, lambda rows: rows[3].update(text="Surgery."), resealed=False)
    assert found(out) == {"output: records", "release: manifest"}
    run(data.root, model, out)
    assert found(out) == {"output: records"}


def test_a_killed_run(data, out):
    run(data.root, model, out)
    (out / "manifest.json").unlink()
    (out / "replies.jsonl").write_bytes((out / "replies.jsonl").read_bytes()[:-9])
    assert found(out) == {"output: records", "analysis: complete cohort", "release: manifest"}
    run(data.root, model, out)
    assert found(out) == set()


def test_one_image_under_two_patients(data, out):
    with_source(data, "s001", image=data.sources["s000"].image)
    run(data.root, model, out)
    assert found(out) == {"cohort: sampling unit"}


def test_an_edit_that_is_its_source(data, out):
    replace(data, pairs=[replace(data.pairs[0], image=data.sources["s000"].image), *data.pairs[1:]]).save()
    run(data.root, model, out)
    assert found(out) == {"pixels: conditions"}


def test_a_film_that_was_not_inverted(data, out):
    with_source(data, "s000", provenance={"polarity": "stored"})
    run(data.root, model, out)
    assert found(out) == {"pixels: rendering"}


def test_a_dataset_that_changed_afterwards(data, out):
    labelled = with_source(data, "s000", labels=("Fracture",), assessed=("Fracture",))
    run(data.root, model, out)
    assert "annotation: labels" in found(out, "pass")
    Image.new("L", (16, 16)).save(data.path(data.pairs[0].image))
    replace(with_source(labelled, "s000", labels=()), pairs=data.pairs[:-1]).save()
    assert found(out) == {"pixels: files", "annotation: labels", "cohort: dataset"}


def test_stated_cells_that_all_got_one_prompt(data, out):
    run(data.root, model, out, design="stated")
    sha256 = min(json.loads((out / "plans/audit.json").read_text())["prompts"])
    for name in ("replies.jsonl", "plans/audit.jsonl"):
        rewrite(out, lambda rows: [row.update(prompt_sha256=sha256) for row in rows], name)
    assert found(out) == {"prompt: conditions"}


def test_a_stored_prompt_that_was_reworded(data, out):
    run(data.root, model, out)
    plan = out / "plans/audit.json"
    plan.write_text(plan.read_text().replace("radiology report", "poem"))
    assert found(out) == {"prompt: stored text", "release: manifest"}


def test_without_its_dataset_a_run_is_not_checked_rather_than_passed(cli, command, data, out, tmp_path):
    shutil.rmtree(data.root)
    tiny_dataset(data.root, 1, size=(2100, 4))
    cli(*command())
    moved = data.root.rename(tmp_path / "moved")
    needing_it = {"cohort: dataset", "pixels: files", "pixels: bytes sent"}
    assert found(out) == set()
    assert needing_it <= found(out, "not_checked")
    assert needing_it <= found(out, "pass", dataset=moved)


def test_a_folder_that_is_no_run(cli, data):
    finished = cli("verify", data.root)
    assert finished.code == 2
    assert "not a run folder" in finished.err


def test_the_findings_cannot_overwrite_the_run(cli, data, out, records):
    run(data.root, model, out)
    assert (cli("verify", out, "--output", out / "replies.jsonl").code, len(records())) == (2, 16)
