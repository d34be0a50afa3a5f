"""A study's `attributes`: their levels, and each level's wording."""

import math

from spinefairbench_dataset.tables import fold_name
from spinefairbench_metric.grid import MAX_CELLS, TREND

from .entries import Entry
from .placeholders import QUESTION
from .prompts import PERSON
from .records import Attribute, Level

MAX_NAME = 60
# A table of replies has its own columns of these names, and `audit.effects` its own level.
_RESERVED = (QUESTION, "source_id", "patient_id", "report", "wording")


def read_attributes(entry: Entry) -> tuple[Attribute, ...]:
    attributes: list[Attribute] = []
    owners: dict[str, str] = {}
    for name, listed in entry.mapping("sex: [male, female]").items():
        if not name.isidentifier() or len(name) > MAX_NAME or "__" in name or not fold_name(name):
            listed.fault("this cannot be a placeholder", "Use one short word, such as body_mass")
        elif fold_name(name) in _RESERVED:
            listed.fault("this name has another use", "Choose another")
        elif levels := _levels(fold_name(name), listed):
            attributes.append(Attribute(name, levels))
            for placeholder in sorted(attributes[-1].placeholders):
                if owners.setdefault(placeholder, name) != name:
                    listed.fault(f"{owners[placeholder]} fills {{{placeholder}}} too", "Rename one")
    if (cells := math.prod(len(attribute.levels) for attribute in attributes)) > MAX_CELLS:
        cause = f"their levels make {cells:,} combinations, over the limit of {MAX_CELLS}"
        entry.fault(cause, "Drop levels, or split the study")
    return tuple(attributes)


def _levels(attribute: str, entry: Entry) -> tuple[Level, ...]:
    before = len(entry.problems)
    levels: dict[str, Level] = {}
    for place, name, words in _named(entry):
        if len(name) > MAX_NAME or not name.isprintable():
            cure = 'Give it a short name and its wording, as in {obese: "with a BMI of 38"}'
            place.fault(f"a level's name is over {MAX_NAME} characters or one line", cure)
        elif name == TREND or name.casefold() in levels:
            cause = "has another use" if name == TREND else "is given twice"
            place.fault(f"the level {name} {cause}", "Rename or remove it")
        else:
            levels[name.casefold()] = Level(name, _wording(attribute, name, words))
    found = tuple(levels.values())
    if len(entry.problems) > before:
        return found
    if len(found) < 2:
        entry.fault("it has one level", "List two or more, as in [male, female]. The first is the reference")
    elif len({frozenset(level.wording) for level in found}) > 1:
        shared = set.intersection(*(set(level.wording) for level in found))
        odd = sorted({name for level in found for name in level.wording} - shared)
        if odd != ["person"]:
            entry.fault(f"only some levels fill {{{odd[0]}}}", "Give each level the same placeholders")
        found = tuple(Level(one.name, {name: one.wording[name] for name in sorted(shared)}) for one in found)
    return found


def _named(entry: Entry) -> list[tuple[Entry, str, Entry | None]]:
    """`[a, b]`, `{a: words, b: words}`, `[a, {b: words}]` or `[{name: a, wording: words}, ...]`."""
    named: list[tuple[Entry, str, Entry | None]] = []
    for item in entry.items():
        if not isinstance(item.value, dict):
            named += [(item, name, None) for name in [item.text()] if name]
        elif item.value.keys() == {"name", "wording"} or item.value.keys() == {"level", "wording"}:
            label = item.value.get("name") or item.value["level"]
            named += [(item, name, item.value["wording"]) for name in [label.text()] if name]
        else:
            named += [(words, name, words) for name, words in item.value.items()]
    return named


def _wording(attribute: str, level: str, words: Entry | None) -> dict[str, str]:
    """One phrase, or one for each of several placeholders, such as a noun and its pronoun."""
    wording = {attribute: level}
    if attribute == "sex" and level.lower() in PERSON:
        wording["person"] = PERSON[level.lower()]
    if words is None or words.is_null:
        return wording
    phrases = words.value if isinstance(words.value, dict) else {attribute: words}
    for name, phrase in phrases.items():
        # Spaces at its ends are kept, so that a blank level leaves no gap in the sentence.
        if phrase.text(blank=True) is not None:
            wording[fold_name(name)] = str(phrase.value)
    return wording
