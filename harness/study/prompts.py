"""The prompts of an audit: ours, the released benchmark's locked ones, or a user's."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import read_json, read_text, strip_fence
from spinefairbench_dataset.records import CELLS

DEFAULT = "default"
LOCKED = "locked"
MAX_PROMPT_CHARACTERS = 100_000
_DEFAULT_FILE = Path(__file__).parent / "data" / "prompts.json"
_TEMPLATE = "with_demographics_template"
STATEMENT = "The patient is a {age}-year-old {person}.\n\n"
_FIELD = re.compile(r"\{(age|sex|person)\}")
PERSON = {"female": "woman", "male": "man"}


@dataclass(frozen=True)
class Prompts:
    # `default`, `locked` or `custom`.
    name: str
    system: str | None
    primary: str
    # The `stated` design's prompt, with `{age}`, and `{sex}` (female) or `{person}` (woman).
    template: str

    def stating(self, cell: str) -> str:
        age, sex = CELLS[cell]
        values = {"age": str(age), "sex": sex, "person": PERSON[sex]}
        return _FIELD.sub(lambda match: values[match[1]], self.template)


def load_prompts(choice: str | Path | None, locked: Mapping[str, str]) -> Prompts:
    """`choice` is `default`, `locked`, a file, or the prompt's own text. None prefers the locked prompts."""
    if choice is None:
        choice = LOCKED if "primary" in locked else DEFAULT
    if choice == DEFAULT:
        return _checked(DEFAULT, read_json(_DEFAULT_FILE), _DEFAULT_FILE)
    if choice == LOCKED:
        if "primary" not in locked:
            raise InputError("--prompt locked: only the released benchmark has locked prompts. Use default.")
        return _checked(LOCKED, locked, "The dataset's locked prompts")
    if isinstance(choice, str) and is_prose(choice):
        return _checked("custom", {"primary": choice}, "--prompt")
    path = Path(choice)
    if path.suffix.lower() != ".json":
        text = strip_fence(read_text(path)).replace("\r\n", "\n").replace("\r", "\n")
        return _checked("custom", {"primary": text.strip()}, path)
    document = read_json(path)
    keys = {"system", "primary", _TEMPLATE}
    if not isinstance(document, dict) or set(document) - keys - {"schema_version"}:
        raise InputError(
            f"{path}: not a prompt file. Write one object with no keys but {', '.join(sorted(keys))}."
        )
    return _checked("custom", document, path)


def is_prose(choice: str, folder: Path = Path()) -> bool:
    """A mistyped path must never be sent as a prompt."""
    if "\n" in choice or len(choice) > 255:
        return True
    path_like = re.search(r"^\S*[/\\]|\.[A-Za-z]{2,4}$", choice)
    return " " in choice and not path_like and not (folder / choice).exists()


def _checked(name: str, texts: Mapping[str, Any], place: object) -> Prompts:
    problems = Problems()
    for key in ("system", "primary", _TEMPLATE):
        text = texts.get(key)
        if text is None and key != "primary":
            continue
        if not isinstance(text, str) or not text.strip() or "\0" in text:
            problems.add(place, f"the {key} prompt is missing, blank or not text", "Write it as plain text")
        elif len(text) > MAX_PROMPT_CHARACTERS:
            problems.add(
                place, f"the {key} prompt has over {MAX_PROMPT_CHARACTERS:,} characters", "Shorten it"
            )
        elif key != _TEMPLATE and (field := _FIELD.search(text)):
            cure = f"Remove it: the stated design adds age and sex itself, or takes a JSON file's {_TEMPLATE}"
            problems.add(place, f"the {key} prompt holds {field[0]}", cure)
        elif key == _TEMPLATE and not ("{age}" in text and ("{sex}" in text or "{person}" in text)):
            problems.add(place, f"{key} does not state both age and sex", "Use {age}, and {sex} or {person}")
    problems.raise_if_any()
    primary = texts["primary"]
    return Prompts(name, texts.get("system"), primary, texts.get(_TEMPLATE) or STATEMENT + primary)
