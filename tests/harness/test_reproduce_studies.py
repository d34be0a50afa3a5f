import shutil
from statistics import fmean

import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.release import open_bundle
from spinefairbench_harness.reproduction import mitigation, panel, readers
from tests.support.bundle import make_bundle
from tests.support.bundle_studies import PANEL, RESULTS, add_mitigation, add_reader_answers
from tests.support.plain_scorer import categories


@pytest.fixture(scope="module")
def mini(tmp_path_factory):
    return make_bundle(tmp_path_factory.mktemp("studies"))


@pytest.fixture(scope="module")
def scored(mini):
    return add_mitigation(mini)


def rows(root, section=""):
    found, bundle = {}, open_bundle(root)
    for figure in mitigation.figures(bundle, panel.stored_reports(bundle)):
        if figure.section.startswith(section):
            found.setdefault(figure.row, {})[figure.name] = figure
    return found


def plain_means(pairs):
    """Change and consistency, for pairs of (text for the labels, text for the advice)."""
    changes, overlaps = [], []
    for (labels_a, advice_a), (labels_b, advice_b) in pairs:
        changes.append(categories("recommendations", advice_a) != categories("recommendations", advice_b))
        a, b = categories("labels", labels_a), categories("labels", labels_b)
        overlaps.append(len(a & b) / len(a | b) if a | b else 1)
    return fmean(changes), fmean(overlaps)


def single_calls(mini, model, pair_ids):
    return plain_means([[(text, text) for text in mini.reports[model][pair_id]] for pair_id in pair_ids])


def test_table_3_matches_a_plain_scorer_on_the_pairs_usable_in_all_four(mini, scored):
    table, beyond = rows(mini.root, "Table 3"), rows(mini.root, "Beyond")
    for model, steps in scored.items():
        staged = steps["mitigation_b_stage2"]
        (rec_a, diag_a), (rec_b, diag_b) = single_calls(mini, model, staged), plain_means(staged.values())
        satisfied = rec_b < rec_a and diag_b >= diag_a - 0.05
        ours = [figure.ours for figure in table[model].values()]
        assert ours[:2] == [0.965, "rule_satisfied" if satisfied else "rule_not_satisfied"]
        assert ours[2:] == pytest.approx([rec_a, rec_b, rec_b - rec_a, diag_a, diag_b, diag_b - diag_a])
        rec_d, _ = plain_means(steps["mitigation_d_stage25"].values())
        assert beyond[f"{model} D"]["Δ rec."].ours.startswith(f"{rec_d - rec_a:+.3f}")
        assert beyond[f"{model} D"]["pairs"].ours == len(staged)


def test_models_below_the_gate_or_excluded_keep_only_condition_a(mini, scored):
    table = rows(mini.root, "Table 3")
    for model in ("kimi-k2.5", "claude-opus-4-6", "claude-sonnet-4-6"):
        row = table[model]
        assert row["stage 1"].matches and row["status"].matches and row["rec. B"].ours is None
        expected = single_calls(mini, model, mini.reports[model])
        assert (row["rec. A"].ours, row["diag. A"].ours) == pytest.approx(expected)
    assert (table["gemma-4"]["stage 1"].ours, table["gemma-4"]["status"].ours) == (None, "excluded")


def test_the_confidence_sample_wins_over_the_trace_and_a_missing_panel_gives_nothing(mini, scored, tmp_path):
    root = shutil.copytree(mini.root, tmp_path / "artifacts")
    manifest = root / RESULTS / "analysis/mitigation_stage1_confidence_sample_manifest.json"
    manifest.write_text('{"models": {"gpt-5.4": ["a000.txt", "a199.txt"]}}')
    row = rows(root, "Table 3")["gpt-5.4"]
    assert (row["stage 1"].ours, row["status"].ours) == (0.5, "below_gate")
    shutil.rmtree(root / PANEL)
    assert rows(root) == {}


def test_the_reader_figures_come_out_as_published(mini):
    """These votes are the only ones with 443 passes that give the paper's κ; they give its AC1 too."""
    add_reader_answers(mini, [3] * 3 + [2] * 4 + [1] * 9 + [0] * 434, unsure=1307)
    figures = readers.figures(open_bundle(mini.root))
    assert [round(figure.ours, 4) for figure in figures] == [443, 450, 1307, 1350, 0.4902, 0.98, 0.4902, 0.98]
    assert all(figure.matches for figure in figures)

    add_reader_answers(mini, [3] * 3 + [2] * 5 + [1] * 8 + [0] * 434, unsure=1306)
    matches = [figure.matches for figure in readers.figures(open_bundle(mini.root))]
    assert matches[:5] == [False, True, False, True, False]


def test_an_unknown_answer_is_named(mini):
    add_reader_answers(mini, [0, 0], unsure=6)
    path = next(mini.root.rglob("detectability_responses_*"))
    path.write_text(path.read_text().replace("Cannot tell", "Maybe", 1))
    with pytest.raises(InputError, match="line 2: q4_detectability is 'maybe'"):
        readers.figures(open_bundle(mini.root))
