import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_generator.editing import Recipe
from spinefairbench_generator.settings import parse_overrides
from spinefairbench_generator.train import TrainingRecipe


def test_a_file_extends_a_recipe_and_overrides_come_last(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: strong\nguidance: 7\nsteps: 30\n", encoding="utf-16")
    recipe = Recipe.load(tmp_path / "mine.yaml", parse_overrides(["steps=12", "keep-detail=false"]))
    assert (recipe.start, recipe.guidance, recipe.steps, recipe.keep_detail) == ("inversion", 7, 12, False)


def test_letter_case_and_pasted_spaces_do_not_matter(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: Strong\nstart:\xa0NOISE\n", encoding="utf-8")
    assert Recipe.load(tmp_path / "mine.yaml") == Recipe.load("strong", {"start": "noise"})


def test_an_exponent_without_a_point_is_a_number(tmp_path):
    (tmp_path / "mine.yaml").write_text("learning_rate: 5e-5")
    assert TrainingRecipe.load(tmp_path / "mine.yaml").learning_rate == 0.00005


def test_all_problems_come_at_once():
    with pytest.raises(InputError) as caught:
        Recipe.load(overrides={"strenght": 0.5, "steps": 2.5, "guidance": "nan", "start": [], "seed": True})
    for words in ("5 problems", "Use strength", "a whole number from 1 to 500", "noise or inversion"):
        assert words in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no settings"),
        ("steps: 5\n\tseed: 1", "line 2: broken YAML"),
        ("extends: weak", "Choose from atlas, paper, strong"),
        ("prompt: Chest of a {age}-year-old {gender}", "needs {age} and {sex}"),
        ("age_gain: 2", "an atlas's"),
        ("strength: 0.01", "runs no step"),
        ("strength: 0,5", "from 0 to 1"),
        ("[" * 5000, "broken YAML"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        Recipe.load(tmp_path / "mine.yaml")
