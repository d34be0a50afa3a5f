"""What each kind of packet asks. The page and the analysis both follow `data/forms.json`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

import msgspec

DATA = files(__package__) / "data"


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    # From the value stored to the label shown.
    options: Mapping[str, str]
    # The options are a scale, on which a near miss is partly agreement.
    ordinal: bool = False


@dataclass(frozen=True)
class Form:
    title: str
    noun: str
    instructions: Sequence[str]
    questions: Sequence[Question]

    @property
    def options(self) -> dict[str, list[str]]:
        """The values that each question allows."""
        return {question.id: list(question.options) for question in self.questions}


def load_form(kind: str) -> Form:
    return msgspec.json.decode((DATA / "forms.json").read_bytes(), type=dict[str, Form])[kind]
