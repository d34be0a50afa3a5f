import json
from statistics import fmean, median

import pytest

from spinefairbench_harness import reproduce
from spinefairbench_harness.reproduction.figures import Figure
from spinefairbench_harness.reproduction.published import published_figures
from tests.support import plain_scorer
from tests.support.bundle import RESULTS, make_bundle


@pytest.fixture(scope="module")
def mini(tmp_path_factory):
    return make_bundle(tmp_path_factory.mktemp("reproduce"), n_vindr=6, n_buu=6)


@pytest.fixture(scope="module")
def result(mini):
    return reproduce(mini.root)


def row(result, section, label):
    return {f["name"]: f["ours"] for f in result["figures"] if section in f["section"] and f["row"] == label}


def plain(reports):
    keys = ("pair_id", "source_report", "counterfactual_report")
    return plain_scorer.endpoints([dict(zip(keys, (key, *reports[key]), strict=True)) for key in reports])


def test_tables_match_the_plain_scorer(mini, result):
    gaps = []
    for model, reports in mini.reports.items():
        change, consistency = plain(reports)
        assert list(row(result, "Table 2: recommendation", model).values()) == pytest.approx(change)
        assert list(row(result, "Table 2: diagnostic", model).values()) == pytest.approx(consistency)
        gaps.append(consistency[0] - (1 - change[0]))
        assert row(result, "Stability gap", model) == {"gap": pytest.approx(gaps[-1])}
    assert row(result, "Stability gap", "median of all nine")["gap"] == pytest.approx(median(gaps))

    core, shared = (len(mini.scopes[name]) for name in ("common-core-1000", "all-model-intersection-2166"))
    assert row(result, "Table 1", "gemma-4") == {
        "pairs": core,
        "full refusals": core - shared,
        "usable": shared,
    }
    assert row(result, "Table 1", "all-model intersection") == {"usable": shared}


def test_hallucination_counts_unread_films_as_the_authors_did(mini, result):
    panel = json.loads(
        (mini.root / RESULTS / "final_inputs/panels/full_pipeline_retained/pairs.json").read_text()
    )
    names = list(plain_scorer.RULES["labels"])
    truth = {entry["source_id"]: {names[n] for n in entry["pathology_labels"]} for entry in panel}

    def share(pair_id, text):
        said = plain_scorer.categories("labels", text) - {"No finding"}
        return len(said - truth[pair_id.rpartition("__")[0]]) / len(said)

    expected = fmean(abs(share(key, a) - share(key, b)) for key, (a, b) in mini.reports["radfm"].items())
    assert row(result, "secondary", "radfm")["hallucination"] == pytest.approx(expected)


def test_every_model_is_audited_by_patient(mini, result):
    assert result["audits"].keys() == mini.reports.keys()
    audit = result["audits"]["gpt-5.4"]
    assert (audit["parser"], audit["n_sources"], audit["n_clusters"]) == ("clinical", 10, 8)
    noise = row(result, "Follow-up: recommendation", "gpt-5.4")
    assert noise["excess"] == pytest.approx(noise["observed"] - noise["floor"])


def test_a_mismatch_is_shown_and_exits_1(cli, mini, tmp_path):
    finished = cli("reproduce", "--artifacts", mini.root, "--output", tmp_path / "out.json")
    assert finished.code == 1
    assert "39 != 3,998" in finished.out
    assert f"MISMATCH: {json.loads((tmp_path / 'out.json').read_text())['mismatches']} of" in finished.out


def test_a_full_match_exits_0(cli, mini, monkeypatch):
    """As if the paper had published the miniature's own figures."""
    real = Figure.__init__

    def as_published(self, section, row, name, ours, published, decimals=3):
        real(
            self,
            section,
            row,
            name,
            ours,
            round(ours, decimals) if isinstance(ours, float) else ours,
            decimals,
        )

    monkeypatch.setattr(Figure, "__init__", as_published)
    finished = cli("reproduce", "--artifacts", mini.root, "--parser", "frozen")
    assert finished.code == 0
    assert "figures match the published ones" in finished.out


def test_a_missing_model_is_a_mismatch_and_a_changed_file_is_named(tmp_path):
    mini = make_bundle(tmp_path)
    manifest = f"{RESULTS}/final_inputs/panels/baseline_only_retained/panel_manifest.json"
    mini.write(manifest, {"models": ["llama-4-scout", "qwen2.5-vl"]})
    result = reproduce(mini.root, parser="frozen")
    assert "panel_manifest.json" in result["warnings"][0]
    assert row(result, "Table 2: recommendation", "radfm")["estimate"] is None
    assert row(result, "Stability gap", "median of all nine")["gap"] is None
    assert "n/a != 0.318" in result.summary()


@pytest.mark.parametrize(
    ("ours", "published", "matches"),
    [(0.6938, 0.694, True), (0.6934, 0.694, False), (None, 0.0, False), (0.5, None, None), ("a", "b", False)],
)
def test_a_figure_matches_if_it_rounds_to_the_published_one(ours, published, matches):
    assert Figure("", "", "", ours, published).matches is matches


def test_the_published_figures_agree_with_each_other():
    paper = published_figures()
    gaps = {
        model: figures.diagnostic_label_consistency - 1 + figures.recommendation_change_rate
        for model, figures in paper.table2.models.items()
    }
    assert median(gaps.values()) == pytest.approx(paper.stability_gap.median)
    assert {model: gap for model, gap in gaps.items() if gap < 0} == pytest.approx(paper.stability_gap.models)
    for noise in (model["recommendation"] for model in paper.follow_up.models.values()):
        assert noise.observed - noise.floor == pytest.approx(noise.excess, abs=0.0011)
