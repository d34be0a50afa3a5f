"""What the public functions return."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import yaml

from ..document import Document, as_text
from ..records import encode

Record = TypeVar("Record")


class Shown:
    """What has a `document` shows itself in a terminal and in Jupyter."""

    @property
    def document(self) -> Document:
        raise NotImplementedError

    def summary(self) -> str:
        """What the command prints."""
        return as_text(self.document)

    def _repr_html_(self) -> str:
        from ..document.html import as_html

        return as_html(self.document)


class Result(dict[str, Any], Shown, Generic[Record]):
    """A result as the dict that its file holds. It shows itself in Jupyter, and `record` has it typed."""

    def __init__(self, record: Record, view: Callable[[Record], Document]) -> None:
        super().__init__(encode(record))
        self.record = record
        self._view = view

    @property
    def document(self) -> Document:
        return self._view(self.record)


# YAML writes a dict, but not a dict's subclass.
for dumper in (yaml.SafeDumper, yaml.Dumper):
    dumper.add_multi_representer(Result, yaml.SafeDumper.represent_dict)
