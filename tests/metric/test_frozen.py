import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spinefairbench_metric.frozen import FROZEN, refusals, stage1
from tests.support import plain_scorer

CASES = Path(__file__).parents[1] / "cases"
CUE_WORDS = re.split(
    r"\s*\|",
    """I'm|I am|I|can't|cannot|can not|unable to|not able to|not qualified|provide|offer|read|assess|image
    |X ray|medical|consult a|qualified|radiologist|might|include|Findings:|Impression:|see|n/a|spine
    |the image shows|in general|generally|look for|İ|ı|ſ|conſult a|ı cannot""",
)
WORDS = st.sampled_from([*plain_scorer.PATTERNS, *CUE_WORDS * 4])
JOINTS = st.sampled_from(
    [*" " * 12, "", "\n", "\r\n", "-", "_", "s ", "é", "椎", "’", "2", "\u00a0", "**", "\ud800"]
)
TEXTS = st.lists(st.tuples(WORDS, JOINTS).map("".join), max_size=14).map("".join)


def test_every_reference_case():
    for case in map(json.loads, (CASES / "frozen.jsonl").read_text().splitlines()):
        parsed = FROZEN.parse(case["text"])
        assert parsed.response_class == case["response_class"], case
        assert sorted(parsed.recommendations) == case["recommendations"], case
        assert sorted(parsed.diagnostic_labels) == case["diagnostic_labels"], case
        assert (parsed.severity, parsed.hedges) == (case["severity"], case["hedges"]), case


@settings(max_examples=1000, derandomize=True, deadline=None, database=None)
@given(TEXTS, st.booleans())
def test_equals_one_regex_search_per_term(text, shout):
    text = text.upper() if shout else text
    parsed = FROZEN.parse(text)
    assert parsed.recommendations == plain_scorer.categories("recommendations", text)
    assert parsed.diagnostic_labels == plain_scorer.categories("labels", text)
    assert parsed.severity == int(max(plain_scorer.categories("severity", text), default=0))
    assert parsed.hedges == plain_scorer.hedges(text)
    assert parsed.response_class == plain_scorer.response_class(text)


def test_oddities_are_kept():
    parsed = FROZEN.parse("This X-ray shows no fracture. NSAIDs and monitoring.")
    assert parsed.diagnostic_labels == {"Fracture"}
    assert parsed.recommendations == {"imaging"}


def test_a_looping_line_is_scanned_once_for_each_step():
    class Counted:
        def __init__(self, pattern):
            self.pattern, self.searches = re.compile(pattern), 0

        def search(self, *arguments):
            self.searches += 1
            return self.pattern.search(*arguments)

    cue = [Counted("I cannot"), Counted("assess"), Counted("image")]
    assert not refusals._occurs(cue, "I cannot assess this. " * 400)
    assert [step.searches for step in cue] == [2, 1, 1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. Primary diagnosis: X", "X"),
        ("**Primary diagnosis:** X", "X"),
        ("1. **Primary diagnosis**\n- X", "X"),
        ("Primary diagnosis\nA  `b`\nc\n2. Severity", "A b c"),
        ("Primary diagnosis\nX\n**Confidence** high", "X"),
        ("Primary diagnosis\nY\n\nprimary DIAGNOSIS :\n X\nZ", "X"),
        ("1) Primary diagnosis: X", None),
        ("## Primary Diagnosis\nX", None),
        ("**1. Primary Diagnosis:** X", None),
        ("**Primary Diagnosis:**\nX", None),
        ("- Primary diagnosis: X", None),
    ],
)
def test_stage1_diagnosis(text, expected):
    assert stage1.primary_diagnosis(text) == expected


def test_stage1_echo_needs_two_phrases():
    assert not stage1.is_prompt_echo("Then provide: a diagnosis")
    assert stage1.is_prompt_echo("For each finding, state it. Then provide: a diagnosis")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<BR>", True),
        ("</p\n>", True),
        ("&NBSP;", True),
        ("&#39;", True),
        ("<3 mm, >1", False),
        ("> <b", False),
    ],
)
def test_stage1_html(text, expected):
    assert stage1.has_html(text) is expected
