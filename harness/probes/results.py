"""What the results of the probes that call a model share."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..runs import Estimate, RunStatus


@dataclass(frozen=True)
class Calls:
    planned: int
    outcomes: Mapping[str, int]
    spent: float | None

    @classmethod
    def of(cls, status: RunStatus) -> "Calls":
        return cls(status.planned, status.outcomes, status.spent)


@dataclass(frozen=True, kw_only=True)
class Probed:
    model: str
    simulated: bool
    finished: bool
    calls: Calls
    summary: str = ""


@dataclass(frozen=True)
class DryRun:
    schema_version: str
    probe: str
    dry_run: Estimate | None
    summary: str


def model_label(name: str, simulated: bool) -> str:
    return name + (" (simulated)" if simulated else "")
