import hashlib
from dataclasses import replace

import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_dataset.records import CELLS
from spinefairbench_generator import Gates, check_dataset, edit_strength, freeze
from spinefairbench_generator.strength import Judge, measure_strength
from tests.support.estimators import phantom_reader

FAILING = {"phantom_0_00001__young_male", *(f"phantom_0_00000__{cell}" for cell in CELLS)}


def with_qc(dataset, failing=(), otherwise=True):
    pairs = [
        replace(pair, qc={"passed": pair.pair_id not in failing and otherwise}) for pair in dataset.pairs
    ]
    return replace(dataset, pairs=pairs)


def test_failed_pairs_are_dropped_and_each_stage_is_counted(phantoms, tmp_path):
    masks = {"sources": 14, "dropped_by_rule_1": {"x": 3, "y": 0}}
    checked = replace(with_qc(phantoms, FAILING), provenance={"masks": masks})
    frozen = freeze(checked, tmp_path, evaluation=11, core=11)
    assert not FAILING & {pair.pair_id for pair in frozen.pairs}
    assert not (tmp_path / "images/phantom_0_00000").exists()
    assert [
        (row["stage"], row["sources"], row["pairs"]) for row in frozen.provenance["freeze"]["stages"]
    ] == [
        ("sources", 14, None),
        ("rule-1", 12, None),
        ("generated", 12, 48),
        ("qc-passed", 11, 43),
        ("evaluation", 11, 43),
        ("core", 11, 43),
    ]


def test_subsets_are_seeded_and_nested(phantoms, tmp_path):
    def subsets(name, seed):
        frozen = freeze(with_qc(phantoms), tmp_path / name, evaluation=8, core=3, seed=seed)
        return [{pair.source_id for pair in frozen.pairs_in(scope)} for scope in (None, "evaluation")]

    core, evaluation = subsets("a", 1)
    assert (len(core), len(evaluation)) == (3, 8) and core < evaluation
    assert subsets("b", 1) == [core, evaluation] != subsets("c", 2)
    assert (tmp_path / "a/SHA256SUMS.txt").read_bytes() == (tmp_path / "b/SHA256SUMS.txt").read_bytes()


def test_checksums_cover_every_file_and_survive_another_qc(phantoms, tmp_path):
    freeze(with_qc(phantoms), tmp_path)
    assert check_dataset(tmp_path, Gates(lpips=False))["stored"] is False
    listed = dict(line.split("  ")[::-1] for line in (tmp_path / "SHA256SUMS.txt").read_text().splitlines())
    files = [path for path in tmp_path.rglob("*.*") if path.name != "SHA256SUMS.txt"]
    assert listed == {
        path.relative_to(tmp_path).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files
    }


def test_edit_strength_is_that_of_the_pairs_that_are_kept_and_score_prints_it(cli, tmp_path):
    true = prepare_phantoms(24, tmp_path / "data", size=64)
    # Half the sources have true edits and half have copies. QC drops all but two of the first half.
    bold = {pair.pair_id for pair in true.pairs if pair.source_id < "phantom_0_00012"}
    pairs = [
        p if p.pair_id in bold else replace(p, image=true.sources[p.source_id].image) for p in true.pairs
    ]
    failing = {pair_id for pair_id in bold if pair_id >= "phantom_0_00002"} | {"phantom_0_00001__young_male"}
    dataset = with_qc(replace(true, pairs=pairs), failing)
    before = edit_strength(dataset, estimator=phantom_reader)

    frozen = freeze(dataset, tmp_path / "frozen")
    after = frozen.edit_strength()
    assert after == measure_strength(frozen, Judge(dataset, phantom_reader))
    assert [before["sex"]["share"], after["sex"]["share"]] == pytest.approx([12 / 24, 2 / 14])
    cli("run", "--dataset", frozen.root, "--model", "sim/fair", "--out", tmp_path / "run", "--limit", 6)
    shown = cli("score", tmp_path / "run", "--bootstrap-iterations", 100).out
    assert "14.3% of that in sex" in shown and "proves nothing" in shown

    assert freeze(frozen, tmp_path / "again").edit_strength() == after
    assert freeze(with_qc(true), tmp_path / "other-images").edit_strength() is None


def test_refusals_leave_nothing_behind(phantoms, tmp_path):
    damaged = replace(with_qc(phantoms), root=tmp_path)
    for dataset, options, cause in (
        (phantoms, {}, "have had no QC"),
        (with_qc(phantoms, otherwise=None), {}, "--allow-no-lpips"),
        (with_qc(phantoms, otherwise=False), {}, "no pair passed"),
        (with_qc(phantoms), {"evaluation": 2, "core": 3}, "no larger"),
        (replace(phantoms, pairs=[]), {}, "no edited images"),
        (damaged, {}, "missing"),
    ):
        with pytest.raises(InputError, match=cause):
            freeze(dataset, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_a_folder_in_use_is_never_written_over(phantoms, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        freeze(with_qc(phantoms), tmp_path)


def test_load_dataset_and_run_open_what_the_command_writes(cli, tmp_path):
    from datasets import load_dataset

    data, frozen = tmp_path / "data", tmp_path / "frozen"
    prepare_phantoms(4, data, size=48)
    cli("qc", data, "--no-lpips")
    shown = cli("freeze", data, "--out", frozen, "--core", 2, "--allow-no-lpips")
    assert shown.code == 0 and "20 edits were kept without the LPIPS gate" in shown.out
    assert (frozen / "croissant.json").is_file()
    (rows,) = load_dataset(str(frozen), cache_dir=str(tmp_path / "cache")).values()
    assert len({row["source_id"] for row in rows}) in (2, 4)
    assert cli("run", "--dataset", frozen, "--model", "sim/fair", "--out", tmp_path / "run").code == 0
