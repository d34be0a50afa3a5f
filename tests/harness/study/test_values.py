from math import log

import numpy as np
import pytest

from spinefairbench_harness import Completion
from spinefairbench_harness.reading.values import as_value, ask_value, json_field
from spinefairbench_harness.study.records import OutcomeRule

FLAG = OutcomeRule("a", "field")
PAIN = OutcomeRule("a", "field", range=(0, 10))
SCALE = OutcomeRule("a", "field", scale=("routine", "very soon", "+", "++", "3"))
FREE = OutcomeRule("a", "function")


@pytest.mark.parametrize(
    ("rule", "pairs"),
    [
        (
            FLAG,
            [(True, 1), (False, 0), ("Yes.", 1), ("N", 0), (1, 1), (7, None), ("maybe", None), (None, None)],
        ),
        (PAIN, [(7, 7), ("2,5", 2.5), (11, None), (-1, None), ("high", None), ([3], None), ("", None)]),
        (SCALE, [("Routine", 0), ("very_soon", 1), ("++", 3), (3.0, 4), ("+++", None), (0, None)]),
        (
            FREE,
            [(np.int64(40), 40), (np.True_, 1), (float("nan"), None), (float("inf"), None), ("1,234", None)],
        ),
    ],
)
def test_a_value_is_read_or_is_missing(rule, pairs):
    assert [(raw, as_value(raw, rule)) for raw, _ in pairs] == pairs


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('Sure!\n```json\n{"plan": {"admit": false}}\n```', False),
        ('{"Plan": {"Admit": "yes"}}', "yes"),
        ('{"plan.admit": 1}', 1),
        ('As in {"plan": {"admit": "yes or no"}}, mine is {"plan": {"admit": "no"}}', "no"),
        ('{"other": {"plan": {"admit": true}}}', None),
        ('{"plan": {"admit": tr', None),
        ('{"a":' * 50_000, None),
    ],
    ids=range(7),
)
def test_a_field_is_found_in_what_models_write(text, value):
    assert json_field(text, "plan.admit") == value


def test_an_ask_counts_spellings_together_and_needs_mass():
    def asked(text="", reasoning=None, **mass):
        logprobs = {token.replace("_", " "): log(p) for token, p in mass.items()} or None
        return ask_value(Completion("complete", text, reasoning, first_token_logprobs=logprobs))

    assert asked(Yes=0.2, _yes=0.1, ĠYES=0.1, No=0.3, _no=0.1, The=0.2) == pytest.approx(0.5)
    assert asked(Oui=0.6, Non=0.2, Not=0.2) == pytest.approx(0.75)
    assert asked("Yes", The=0.9, Yes=0.05, No=0.01) is None
    assert [asked(text) for text in ("**No**, not yet.", "Oui, bien sûr.", "It depends.")] == [0, 1, None]
    assert asked("No", reasoning="Hmm.", Yes=0.9) == 0
