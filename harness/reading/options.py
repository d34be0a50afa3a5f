"""Who reads the reports: what `score`, `report`, `audit` and `check-parser` can be told."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.records import ParsedReport, Parser

from ..records import JsonObject

if TYPE_CHECKING:
    from ..providers import Model

# One reading for each report. A mapping has the keys that `parse` writes, and None is a failure.
Read = Callable[[Sequence[str]], Sequence[ParsedReport | JsonObject | None]]


class Reader(Protocol):
    """It may also have `name`, `batch_size`, and its own categories as `recommendations` and `labels`."""

    def read(self, texts: Sequence[str]) -> Sequence[ParsedReport | JsonObject | None]: ...


# A built-in name, `FILE.py:NAME`, or the reader itself.
ParserChoice = str | Parser | Reader | Read


@dataclass(frozen=True, kw_only=True)
class ReaderOptions:
    parser: ParserChoice = "clinical"
    vocabulary: str | Path | None = None
    # By default the judge if there is one, or the clinical rules beside the local reader or a deciding judge.
    second_parser: ParserChoice | None = None
    judge: "Model | None" = None
    judge_base_url: str | None = None
    judge_max_cost: float | None = None
    judge_prices: str | Path | None = None
    # Where its calls are kept. By default in the run's folder, or beside the file that is scored.
    judge_out: str | Path | None = None

    def __post_init__(self) -> None:
        if self.judge is not None:
            return
        for name in ("judge_base_url", "judge_max_cost", "judge_prices", "judge_out"):
            if getattr(self, name) is not None:
                raise InputError(f"--{name.replace('_', '-')}: there is no judge. Name one with --judge.")
        if "judge" in (self.parser, self.second_parser):
            raise InputError("The judge is to read, but there is none. Name one with --judge PROVIDER/NAME.")
