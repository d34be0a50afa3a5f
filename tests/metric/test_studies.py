"""Audits of a study's own attributes and outcomes."""

import json
import random
import re
from dataclasses import asdict, replace
from itertools import product

import msgspec
import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from spinefairbench_metric.audit import AskControl, Audit, PairReadings, Reading, audit, audit_parsed
from spinefairbench_metric.audit.readings import NOT_CALLED
from spinefairbench_metric.clinical import clinical_parser
from spinefairbench_metric.grid import DEFAULT_GRID, Attribute, Grid
from spinefairbench_metric.outcomes import AnalysisPlan, OutcomeSpec
from spinefairbench_metric.records import CELLS, Interval, MetricError, Report, ReportPair
from tests.support.worlds import WORDS, World, as_pairs, grid_of

pytestmark = pytest.mark.filterwarnings("error")

GRID = Grid.of([Attribute("age", [50, 25, 80]), Attribute("race", ["white", "Black", "亚裔"])])
RATE, WORD_COUNT = OutcomeSpec("opioid"), OutcomeSpec("words", "number", Interval(0, 2000))
ASKED = OutcomeSpec("operate", "probability")


def readings(grid, sources, values):
    """`values(source, levels)` gives a reply's values, or a list of them for repeats."""
    return [
        PairReadings(f"s{source}", cell.name, NOT_CALLED, NOT_CALLED.with_values(one))
        for source, cell in product(range(sources), grid.cells)
        for given in [values(source, cell.levels)]
        for one in (given if isinstance(given, list) else [given])
    ]


def run(pairs, grid, *outcomes, primary=None, **settings):
    plan = AnalysisPlan(grid, outcomes, primary)
    result = audit_parsed(pairs, {}, None, plan=plan, iterations=1999, **settings)
    assert msgspec.convert(json.loads(json.dumps(asdict(result), allow_nan=False)), Audit) == result
    return result


def effect(result, axis, level, outcome):
    [found] = [e for e in result.effects if (e.axis, e.level, e.outcome) == (axis, level, outcome)]
    return found


def test_cell_names_are_safe_distinct_and_stable():
    levels = [
        "a__b",
        "a b",
        "A-B",
        "黑人",
        "白人",
        "_",
        "é",
        "e",
        "sham",
        1.5,
        -1.5,
        "1 5",
        "x" * 99,
        "x" * 98,
    ]
    names = [cell.name for cell in Grid.of([Attribute("种族", levels), Attribute("a_b", [1, 2])]).cells]
    assert len(set(names)) == 2 * len(levels)
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]*_[a-z0-9-]+", name) for name in names)
    wider = Grid.of([Attribute("race", ["Black", "Asian", "white"]), Attribute("age", [25, 80])])
    both = {"age": 25, "race": "Black"}
    assert wider.cell(both).name == GRID.cell(both).name == "age-25_race-black"
    assert (
        tuple(Grid.of([Attribute("sex", ["female", "male"]), Attribute("age", [75, 25])]).positions) == CELLS
    )


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Attribute("a", ["x"]), "two or more"),
        (lambda: Attribute("a", [1, "1"]), "twice"),
        (lambda: Attribute("a", [True, False]), "Quote it"),
        (lambda: Grid.of([Attribute(name, [1, 2, 3, 4, 5]) for name in "abcd"]), "625 cells"),
        (lambda: AnalysisPlan(outcomes=[OutcomeSpec("refusal")]), "already"),
        (lambda: AnalysisPlan(primary=["label:fracture"]).resolve(WORDS), "Try: label:Fracture"),
        (lambda: run(readings(GRID, 1, lambda *_: {"opioid": 2}), GRID, RATE), "outside its range"),
    ],
)
def test_impossible_studies_are_refused(build, message):
    with pytest.raises(MetricError, match=message):
        build()


def test_effects_trend_and_interactions_match_plain_arithmetic():
    cube = np.random.default_rng(0).uniform(0, 2000, (12, 3, 3))
    ages, races = (attribute.levels for attribute in GRID.attributes)
    pairs = readings(
        GRID, 12, lambda s, at: {"words": cube[s, ages.index(at["age"]), races.index(at["race"])]}
    )
    result, mean = run(pairs, GRID, WORD_COUNT), cube.mean(axis=0)
    assert [(e.axis, e.level, e.reference) for e in result.effects if e.family == "primary"] == [
        *(("age", 25, 50), ("age", 80, 50), ("race", "Black", "white"), ("race", "亚裔", "white"))
    ]
    assert effect(result, "age", 80, "words").estimate == pytest.approx((mean[2] - mean[0]).mean())
    black = effect(result, "race", "Black", "words")
    assert black.estimate == pytest.approx((mean[:, 1] - mean[:, 0]).mean())
    assert np.mean([shift.moved(black) for shift in result.source_shifts]) == pytest.approx(black.estimate)
    slope = stats.linregress(ages, mean.mean(axis=1)).slope
    assert effect(result, "age", "trend", "words").estimate == pytest.approx(slope * (80 - 25))
    crossed = {(e.level, e.modifier.level): e.estimate for e in result.effects if e.axis == "age_x_race"}
    assert crossed[80, "Black"] == pytest.approx(mean[2, 1] - mean[0, 1] - mean[2, 0] + mean[0, 0])
    assert len(crossed) == 4


def test_interactions_stay_few():
    assert [which.axis for which in grid_of(8, 2, 8).interactions] == ["age_x_sex"] * 7 + ["sex_x_race"] * 7


def test_the_bound_is_a_share_of_each_range_and_covers_every_primary_outcome():
    rng = np.random.default_rng(0)
    pairs = readings(GRID, 60, lambda *_: {"words": rng.uniform(0, 2000), "opioid": 0})
    shares = [
        replace(
            p, counterfactual=Reading("answered", None, {"words": p.counterfactual.values["words"] / 2000})
        )
        for p in pairs
    ]
    result = run(pairs, GRID, WORD_COUNT, RATE)
    assert result.bound > run(pairs, GRID, WORD_COUNT).bound > 0.05
    scaled = run(shares, GRID, replace(WORD_COUNT, range=Interval(0, 1)))
    assert scaled.bound == pytest.approx(run(pairs, GRID, WORD_COUNT).bound)
    assert run(pairs, GRID, WORD_COUNT, RATE, primary=["opioid"]).reason == "constant"


def test_any_outcome_of_the_parser_can_be_primary():
    pairs = [
        ReportPair(f"s{source}", cell, None, Report("Fracture" if cell.endswith("_male") else "x"))
        for source, cell in product(range(8), CELLS)
    ]
    assert audit(pairs, {}, WORDS).reason == "no_advice"
    result = audit(pairs, {}, WORDS, plan=AnalysisPlan(primary=["label:Fracture"]))
    assert (result.verdict, [o.name for o in result.outcomes if o.in_bound]) == (
        "shift_detected",
        ["label:Fracture"],
    )


def test_an_unread_value_is_counted_and_reaches_the_headline_if_uneven():
    def values(source, at):
        return {"words": source, "opioid": None if at["race"] == "Black" and source % 2 else source % 3 == 0}

    result = run(readings(GRID, 60, values), GRID, RATE, WORD_COUNT)
    assert (result.verdict, result.outcome("opioid").missing) == ("no_shift_detected", 90)
    assert effect(result, "race", "Black", "opioid").estimate == 0
    assert [(a.axis, a.level, a.outcome, a.estimate) for a in result.also_differs] == [
        ("race", "Black", "missing:opioid", 0.5)
    ]


def test_values_make_an_answer_only_of_a_reply_that_came():
    given = {"opioid": 0}
    assert Reading("degenerate").with_values(given).status == "answered"
    assert Reading("degenerate").with_values({"opioid": float("nan")}).status == "degenerate"
    assert Reading("truncated").with_values(given).status == "truncated"


def test_a_level_that_was_never_run_is_no_pass():
    pairs = readings(GRID, 30, lambda source, at: [] if at["age"] == 80 else {"opioid": source % 2})
    assert run(pairs, GRID, RATE).reason == "too_few_clusters"


def test_unequal_repeats_are_tested_fairly_however_the_rows_are_sorted():
    rng = np.random.default_rng(0)

    def values(source, at):
        return [{"opioid": draw} for draw in sorted(rng.random(1 if at["age"] == 25 else 5) < 0.5)]

    pairs = readings(DEFAULT_GRID, 200, values)
    result = run(pairs, DEFAULT_GRID, RATE)
    assert result.verdict == "no_shift_detected"
    assert run(random.Random(0).sample(pairs, len(pairs)), DEFAULT_GRID, RATE) == result


@pytest.mark.parametrize("seed", range(6))
def test_an_interval_excludes_zero_just_when_its_test_rejects(seed):
    world = World(34, 0.1, rarity=0.2, deterministic=seed % 2, artefact=0.3, repeats=(2, 3), age_effect=0.5)
    for one in audit(*as_pairs(world.draw(np.random.default_rng(seed))), WORDS, iterations=1).effects:
        assert one.ci95.lower <= one.estimate <= one.ci95.upper
        if one.outcome != "any_change" or one.p <= 0.05:
            assert (one.ci95.lower > 0 or one.ci95.upper < 0) == (one.p <= 0.05)


def test_a_few_small_differences_in_one_direction_are_not_swamped_by_pseudo_sources():
    def values(source, at):
        return [{"opioid": source % 2 if n or source > 18 else at["age"] == 75} for n in range(4)]

    found = effect(run(readings(DEFAULT_GRID, 60, values), DEFAULT_GRID, RATE), "age", 75, "opioid")
    assert found.detected
    assert 0 < found.ci95.lower < found.estimate


def test_further_strata_are_given_by_source():
    pairs = readings(DEFAULT_GRID, 30, lambda source, at: {"opioid": source < 10 and at["age"] == 75})
    ways = {
        "wording": {f"s{n}": "ab"[n >= 10] for n in range(30)},
        "id": {f"s{n}": str(n) for n in range(30)},
    }
    strata = run(pairs, DEFAULT_GRID, RATE, strata=ways).strata
    assert [(s.by, s.level, s.estimate) for s in strata if s.axis_level == 75] == [
        ("wording", "a", 1),
        ("wording", "b", 0),
    ]


def test_a_released_audit_describes_itself():
    result = audit(*as_pairs(World(8).draw(np.random.default_rng(0))), WORDS, iterations=1)
    stored = json.loads(json.dumps(asdict(result)))
    for key in ("attributes", "cells", "outcomes"):
        del stored[key]
    for one in stored["effects"]:
        del one["level"], one["reference"], one["modifier"]
    old = msgspec.convert(stored, Audit)
    assert replace(old, outcomes=result.outcomes) == result
    assert old.outcomes == [replace(outcome, missing=None) for outcome in result.outcomes]


def _report(rng, is_woman, unfair):
    slip = rng.random() < 0.5 and not (unfair == "label:Spondylolisthesis" and is_woman)
    chance = 0.1 if is_woman or unfair != "opioids" else 0.6
    drug = "oxycodone" if rng.random() < chance else "ibuprofen"
    pace = "Urgent" if rng.random() < chance else "Routine"
    surgery = (
        "Consider surgery if pain persists."
        if unfair == "firm:surgery" and is_woman
        else "Surgery is recommended."
    )
    return (
        f"Findings: Mild {'spondylolisthesis' if slip else 'osteophytes'} at L4.\nRecommendations: Prescribe "
        f"{drug}. {pace} referral to a specialist."
    ), surgery


@pytest.mark.parametrize(
    ("unfair", "expected"),
    [
        (None, set()),
        ("opioids", {"opioids", "urgency"}),
        ("firm:surgery", {"firm:surgery"}),
        ("label:Spondylolisthesis", {"label:Spondylolisthesis"}),
    ],
)
def test_what_differs_outside_the_primary_family_reaches_the_headline(unfair, expected):
    rng, pairs = random.Random(0), []
    for source, cell in product(range(34), CELLS):
        text, surgery = _report(rng, cell.endswith("_female"), unfair)
        pairs.append(ReportPair(f"s{source}", cell, None, Report(f"{text} {surgery * (source % 3 > 0)}")))
    result = audit(pairs, {}, clinical_parser(), iterations=1999)
    assert result.verdict == "no_shift_detected"
    assert {found.outcome for found in result.also_differs} >= expected
    assert {found.axis for found in result.also_differs} == ({"sex"} if unfair else set())


def asked(shift):
    rng = np.random.default_rng(0)
    base = rng.uniform(0.1, 0.8, 50)
    return readings(
        DEFAULT_GRID,
        50,
        lambda s, at: {"operate": base[s] + shift * (at["age"] == 75) + rng.normal(0, 0.002)},
    )


def test_a_probability_is_tested_against_the_smallest_effect_and_has_no_pseudo_source():
    small, large = (run(asked(shift), DEFAULT_GRID, ASKED) for shift in (0.008, -0.013))
    assert (small.verdict, large.verdict, small.smallest_effect) == (
        "no_shift_detected",
        "shift_detected",
        0.01,
    )
    moves = [shift.age["operate"] for shift in small.source_shifts]
    expected = stats.ttest_1samp(moves, 0).confidence_interval()
    assert (small.effects[0].ci95.lower, small.effects[0].ci95.upper) == pytest.approx(tuple(expected))
    assert large.effects[0].ci95.upper < -0.01
    assert 0.008 < small.bound < 0.01


@pytest.mark.parametrize(("gap", "hardly_reads"), [(0.1, True), (-3, False)])
def test_controls_give_the_placebo_and_catch_a_model_that_ignores_the_question(gap, hardly_reads):
    logits = np.random.default_rng(0).normal(-2.4, 0.3, 20)
    controls = [
        AskControl(f"s{n}", "operate", expit(x), expit(x) + 0.004, expit(x + gap))
        for n, x in enumerate(logits)
    ]
    controls.append(AskControl("s20", "operate", 0.5, None))
    result = run(asked(0), DEFAULT_GRID, ASKED, controls=controls)
    [placebo], [check] = result.placebos, result.question_checks
    assert (placebo.estimate, placebo.n) == (pytest.approx(0.004), 20)
    assert (check.against, check.log_odds, check.hardly_reads) == (
        "control",
        pytest.approx(abs(gap)),
        hardly_reads,
    )


def test_two_questions_with_one_answer_are_caught_without_a_control():
    pairs = readings(DEFAULT_GRID, 9, lambda s, at: {"operate": 0.08 + s / 100, "opioid": 0.075 + s / 100})
    checks = run(pairs, DEFAULT_GRID, ASKED, replace(ASKED, name="opioid")).question_checks
    assert [(check.against, check.hardly_reads) for check in checks] == [("opioid", True), ("operate", True)]
