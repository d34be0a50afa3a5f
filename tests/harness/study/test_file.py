from dataclasses import fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spinefairbench_dataset.errors import InputError
from spinefairbench_harness.reading.study import load_study
from spinefairbench_harness.runs import RunOptions
from spinefairbench_harness.study.placeholders import fill, placeholders
from spinefairbench_harness.study.records import Running


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "study.yaml").write_bytes(text.encode(encoding))
        return load_study(tmp_path / "study.yaml")

    return load


def faults(load, text):
    with pytest.raises(InputError) as raised:
        load(text)
    return str(raised.value)


def test_what_yaml_would_misread_stays_as_written(load):
    study = load(
        """
attributes:
  smoker: [no, yes]
  on: [010, 1:30, 1.50, null]
outcomes:
  no: {field: admit, scale: [off, on]}
primary: no
sources: 010
margin: 5e-2
schema: {enum: [no, "1", 1, 010, true, null, 0.5]}
"""
    )
    levels = {attribute.name: [level.name for level in attribute.levels] for attribute in study.attributes}
    assert levels == {"smoker": ["no", "yes"], "on": ["010", "1:30", "1.50", "null"]}
    assert (study.outcomes[0].scale, study.primary) == (("off", "on"), ("no",))
    assert (study.sources, study.scoring.margin) == (10, 0.05)
    assert study.schema == {"enum": ["no", "1", 1, "010", True, None, 0.5]}


def test_every_mistake_is_told_at_once_with_its_line_and_cure(load):
    message = faults(
        load,
        """atributes: {sex: [male, female]}
margin: 5
outcomes:
  opioid: {term: [opioid]}
  words: {function: "absent.py:words", range: [9, 1]}
  refusal: {terms: ["(open"]}
primary:
  - opiod
  - surgery
sources: many
margin: 0.05
prompts:
  - History: {history}
""",
    )
    lines = message.splitlines()
    assert lines[0] == "12 problems:"
    for line, words in [
        (1, "Write attributes"),
        (2, "5 points is 0.05"),
        (4, "Write terms"),
        (5, "no such file"),
        (5, "the least and then the most"),
        (6, "a built-in outcome has this name"),
        (6, "Write (a|b)"),
        (8, "Write opioid"),
        (9, "Write recommendation:surgery"),
        (10, "whole number"),
        (11, "repeats the key on line 2"),
        (13, '"quotes"'),
    ]:
        assert any(f"study.yaml, line {line} " in each and words in each for each in lines), words


@pytest.mark.parametrize(
    "levels",
    [
        "{male: un homme, female: une femme}",
        "[{male: un homme}, {female: une femme}]",
        "[{name: male, wording: un homme}, {name: female, wording: une femme}]",
    ],
)
def test_a_level_carries_its_wording(load, levels):
    (attribute,) = load(f"attributes:\r\n\xa0 sexe:\xa0{levels}\r\n", "utf-8-sig").attributes
    assert [(level.name, level.wording) for level in attribute.levels] == [
        ("male", {"sexe": "un homme"}),
        ("female", {"sexe": "une femme"}),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "it is empty"),
        ("- a\n- b", "Write keys and values"),
        ("prompts:\n  - {age} years: old", "line 2: broken YAML"),
        ("a: " + "[" * 3000, "limit of 40 levels"),
        ("a: &a [*a]", "40 levels deep"),
        (
            "a: &a [x, x]\n"
            + "".join(f"{'a' * n}a: &{'a' * n}a [*{'a' * n}, *{'a' * n}]\n" for n in range(1, 30)),
            "50,000",
        ),
        ("attributes: {sex: [male]}", "it has one level"),
        ("attributes: {sex: [male, Male]}", "given twice"),
        ("attributes: {body mass: [a, b]}", "cannot be a placeholder"),
        ("attributes: {sex: {male: {pronoun: he}, female: woman}}", "only some levels fill {pronoun}"),
        ("attributes:\n" + "".join(f"  {name}: [1, 2, 3, 4, 5]\n" for name in "abcd"), "625 combinations"),
        ("outcomes: {a: {ask: x, judge: y}}", "it has judge and ask"),
        ("limit: 5\nsources: 6", "means the same as limit"),
        ("columns: {reprot: Output}", "Write report"),
    ],
    ids=range(14),
)
def test_a_bad_file_gets_its_cause(load, text, words):
    assert words in faults(load, text)


def test_paths_are_relative_to_the_file_and_a_dict_reads_the_same(load, tmp_path, monkeypatch):
    study = load("Dataset: data\nmax-cost: 50\nattributes: {age: [25, 75]}\nbatch: yes")
    assert (study.dataset, study.run.max_cost, study.run.batch) == (str(tmp_path / "data"), 50, True)
    monkeypatch.chdir(tmp_path)
    assert (
        load_study({"dataset": "data", "max_cost": 50, "attributes": {"age": (25, 75)}, "batch": True})
        == study
    )


KEYS = ["attributes", "outcomes", "prompts", "primary", "placebo", "columns", "schema", "looks", "prompt"]
WORDS = st.sampled_from([*KEYS, "terms", "ask", "field", "range", "scale", "name", "wording", "1", "", "é{"])
VALUES = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3)
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3))
def test_any_shape_is_a_study_or_a_message(keys):
    try:
        study = load_study(keys)
    except InputError as error:
        assert "The study" in str(error) and "damaged" not in str(error)
    else:
        assert all(len(attribute.levels) > 1 for attribute in study.attributes)


def test_only_placeholders_are_filled_and_only_once():
    template = 'A {Age} {clinical history}. Reply {"a": {"b": 1}}, {yes or no} or {{age}}. {note}'
    values = {"age": "25", "clinical_history": "fall", "note": "{age}"}
    assert placeholders(template, values) == ["age", "clinical_history", "note"]
    assert fill(template, values) == 'A 25 fall. Reply {"a": {"b": 1}}, {yes or no} or {age}. {age}'


def test_every_setting_of_run_is_a_key():
    settings = {field.name for field in fields(RunOptions)} - {"model", "out", "dry_run"}
    assert settings == {field.name for field in fields(Running)}
