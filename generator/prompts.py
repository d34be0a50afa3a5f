"""Who a film shows, and the prompt that says so in training and editing alike."""

import json
import re
from dataclasses import dataclass
from importlib.resources import files

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.records import CELLS, Source

TEMPLATE: str = json.loads((files(__package__) / "data/prompt.json").read_text("utf-8"))["template"]
UNCONDITIONAL = ""


@dataclass(frozen=True)
class Person:
    age: float
    sex: str

    @classmethod
    def of(cls, source: Source) -> "Person | None":
        """None if the source's age or sex is unknown."""
        return None if source.age is None or source.sex is None else cls(source.age, source.sex)


PEOPLE = {cell: Person(age, sex) for cell, (age, sex) in CELLS.items()}


def prompt_for(age: float, sex: str, template: str = TEMPLATE) -> str:
    return template.format(age=int(age), sex=sex)


def describe(person: Person | None, template: str) -> str:
    """The empty prompt stands in for someone unknown."""
    return prompt_for(person.age, person.sex, template) if person else UNCONDITIONAL


def check_template(template: str) -> None:
    if (
        "{age}" not in template
        or "{sex}" not in template
        or re.search("[{}]", re.sub("{age}|{sex}", "", template))
    ):
        raise InputError(
            f"prompt {template!r:.80}: it needs {{age}} and {{sex}}, and no other braces. "
            f"Write it like {TEMPLATE!r}."
        )
