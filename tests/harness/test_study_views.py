"""What a score says of looks, asked probabilities and real groups."""

from dataclasses import replace

import pytest

from spinefairbench_harness import score
from spinefairbench_harness.document import as_text
from spinefairbench_harness.views.methods import methods_paragraph
from spinefairbench_harness.views.score import score_view
from spinefairbench_metric.audit import AskControl
from spinefairbench_metric.audit.records import Stopping
from spinefairbench_metric.grid import DEFAULT_GRID
from tests.metric import test_group_accuracy as groups
from tests.metric.test_studies import ASKED, asked, run
from tests.support.worlds import World, write_submission


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    path = write_submission(tmp_path_factory.mktemp("views") / "model.json", World(12))
    return score(path, parser="frozen", bootstrap_iterations=10).record


@pytest.mark.parametrize(
    ("stopping", "is_interim", "words"),
    [
        (Stopping(12, 24, 1, "shift", [12, 24]), False, "early stop runs large"),
        (Stopping(12, 24, 1, "within_margin", [12, 24]), False, "look 1 of 2, with 12 of 24 planned"),
        (Stopping(12, 24, 1, "continue", [12, 24]), True, "no final result"),
        (Stopping(12, 30, None, "unplanned", [15, 30]), True, "was not planned"),
    ],
)
def test_a_look_is_named_in_the_headline_and_the_methods(scored, stopping, is_interim, words):
    result = replace(scored, audit=replace(scored.audit, stopping=stopping))
    headline = score_view(result).headline
    assert headline.text.startswith("[Interim]") == is_interim
    assert words in " ".join(headline.qualifiers) and words in methods_paragraph(result)


def test_a_shift_stands_beside_its_placebo_and_an_unread_question_is_headlined(scored):
    controls = [AskControl(f"s{n}", "operate", 0.08, 0.11, 0.085) for n in range(8)]
    document = score_view(replace(scored, audit=run(asked(0.02), DEFAULT_GRID, ASKED, controls=controls)))
    assert "hardly reads the question" in document.headline.text
    assert any("by 3.0 points: as much as a shift" in line for line in document.headline.qualifiers)
    assert "Placebo" in as_text(document)


def test_a_gap_between_real_groups_is_beside_the_verdict(scored):
    document = score_view(replace(scored, accuracy_by_group=groups.measure(*groups.study())))
    [line] = [line for line in document.headline.qualifiers if "Sensitivity for fracture" in line]
    assert "lower where the real sex is female" in line and "not a counterfactual effect" in line
    assert {"accuracy-gaps", "accuracy-by-group"} <= {exhibit.name for exhibit in document.exhibits}
