"""The figures and tables of a page, in the forms that a paper needs."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spinefairbench_dataset.tables import csv_text

ENDS = ("Lower", "Upper")

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$", "\n": " ", "\r": " "}
_LATEX |= {"–": "--", "′": "$'$", "Δ": r"$\Delta$", "×": r"$\times$"}
_LATEX |= {character: "\\" + character for character in "&%$#_{}"}
_MEDIA_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "jpg": "image/jpeg"}


def data_uri(extension: str, content: bytes) -> str:
    media_type = _MEDIA_TYPES.get(extension, "text/plain;charset=utf-8")
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def estimate_cells(
    block: Mapping[str, Any] | None, scale: int = 1, key: str = "estimate"
) -> list[float | None]:
    """A stored figure, then the `ENDS` of the `ci95` that lies beside it."""
    interval = (block and block["ci95"]) or {}
    values = (block[key] if block else None, interval.get("lower"), interval.get("upper"))
    return [None if value is None else scale * value for value in values]


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    # By extension: svg and pdf.
    files: dict[str, bytes]


@dataclass(frozen=True)
class Table:
    """Numbers stay numbers, at full precision in CSV. `formats` says how each column is shown."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]
    formats: Sequence[str]

    @property
    def shown(self) -> list[list[str]]:
        return [[_shown(*both) for both in zip(row, self.formats, strict=True)] for row in self.rows]

    @property
    def files(self) -> dict[str, bytes]:
        texts = {"csv": csv_text(self.header, self.rows), "tex": self._latex()}
        return {extension: text.encode("utf-8", "replace") for extension, text in texts.items()}

    def _latex(self) -> str:
        def line(cells: Sequence[str]) -> str:
            # The braces stop a leading [ or * from joining the \\ before it.
            return "{}" + " & ".join(map(_latex_text, cells)) + r" \\"

        columns = "".join("r" if spec else "l" for spec in self.formats)
        lines = [
            r"% Needs \usepackage{booktabs}",
            r"\begin{table}\centering\small",
            rf"\caption{{{_latex_text(self.caption)}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            line(self.header),
            r"\midrule",
            *map(line, self.shown),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def _shown(value: str | float | None, spec: str) -> str:
    if value is None:
        return "n/a"
    if isinstance(value, str):
        return value
    if spec == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    return re.sub("^-", "−", format(value, spec))


def _latex_text(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)
