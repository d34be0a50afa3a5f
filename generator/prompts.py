"""The one prompt template that training and editing share."""

import json
from importlib.resources import files

from spinefairbench_dataset.records import Source

TEMPLATE: str = json.loads((files(__package__) / "data/prompt.json").read_text("utf-8"))["template"]
UNCONDITIONAL = ""


def prompt_for(age: float, sex: str) -> str:
    return TEMPLATE.format(age=int(age), sex=sex)


def own_prompt(source: Source) -> str | None:
    """The prompt that describes a source as it is, or None if its age or sex is unknown."""
    if source.age is None or source.sex is None:
        return None
    return prompt_for(source.age, source.sex)
