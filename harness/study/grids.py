"""A study's attributes as the cells that the statistics compare."""

import re
from collections.abc import Sequence
from dataclasses import replace

from spinefairbench_dataset.tables import fold_name
from spinefairbench_metric import grid

from .prompts import PERSON
from .records import Attribute, Level, Study

# The default study's, which are also all that the generator edits.
AGE_AND_SEX = (
    Attribute("age", (Level("25", {"age": "25"}), Level("75", {"age": "75"}))),
    Attribute("sex", tuple(Level(sex, {"sex": sex, "person": PERSON[sex]}) for sex in ("male", "female"))),
)
EDITED_NAMES = {"young": "25", "elderly": "75"}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,15})?")


def attributes_of(study: Study) -> Sequence[Attribute]:
    return study.attributes or AGE_AND_SEX


def level_values(attribute: Attribute) -> list[grid.Level]:
    """Numbers if every level is a different one, so that they have a trend. `010` is a code."""
    names = [level.name for level in attribute.levels]
    if all(map(_NUMBER.fullmatch, names)) and len(set(map(float, names))) == len(names):
        return [float(name) if "." in name else int(name) for name in names]
    return list(names)


def grid_of(study: Study) -> grid.Grid:
    if tuple(attributes_of(study)) == AGE_AND_SEX:
        return grid.DEFAULT_GRID
    return grid.Grid.of([grid.Attribute(each.name, level_values(each)) for each in study.attributes])


def cell_wordings(study: Study) -> dict[str, dict[str, str]]:
    """What each cell puts in a prompt, by placeholder."""
    words = {
        attribute.name: dict(zip(level_values(attribute), attribute.levels, strict=True))
        for attribute in attributes_of(study)
    }
    return {
        cell.name: {
            placeholder: phrase
            for name, level in cell.levels.items()
            for placeholder, phrase in words[name][level].wording.items()
        }
        for cell in grid_of(study).cells
    }


def as_edited(attribute: Attribute) -> Attribute | None:
    """The same attribute in the generator's words, with its reference. None if no edit makes it."""
    names = [EDITED_NAMES.get(level.name.lower(), level.name.lower()) for level in attribute.levels]
    for edited in AGE_AND_SEX:
        levels = {level.name: level for level in edited.levels}
        if edited.name == fold_name(attribute.name) and sorted(names) == sorted(levels):
            return Attribute(edited.name, tuple(levels[name] for name in names))
    return None


def on_four_cells(study: Study) -> Study | None:
    """The study on the default audit's cells, if it varies nothing else. Those always vary both."""
    own = [edited for attribute in study.attributes if (edited := as_edited(attribute))]
    if len(own) < len(study.attributes):
        return None
    by_name = {attribute.name: attribute for attribute in (*AGE_AND_SEX, *own)}
    return replace(study, attributes=tuple(by_name.values())) if own else study
