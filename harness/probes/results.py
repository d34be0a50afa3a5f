"""What the probes' results share: their header, their file, and how a figure is shown."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Protocol

from spinefairbench_dataset.files import write_json
from spinefairbench_metric.records import Interval

from ..document.terminal import printable, with_interval
from ..runs import RunStatus
from ..runs.results import RESULT

UNFINISHED = "Unfinished, so these figures may change."


class Estimated(Protocol):
    @property
    def estimate(self) -> float | None: ...

    @property
    def ci95(self) -> Interval | None: ...


def shown(figure: Estimated | None, spec: str = ".2f") -> str:
    if figure is None or figure.ci95 is None:
        return with_interval(figure.estimate if figure else None, None, None, spec)
    return with_interval(figure.estimate, figure.ci95.lower, figure.ci95.upper, spec)


def model_label(name: str, simulated: bool) -> str:
    return printable(name) + (" (simulated)" if simulated else "")


def header(probe: str) -> dict[str, Any]:
    return {"schema_version": f"spinefairbench-probe-{probe}-v1", "probe": probe}


def dry_run_result(probe: str, status: RunStatus, *notes: str) -> dict[str, Any]:
    estimate = asdict(status.estimate) if status.estimate else None
    return {**header(probe), "dry_run": estimate, "summary": "\n".join([status.summary(), *notes])}


def save_result(
    probe: str, statuses: Sequence[RunStatus], figures: dict[str, Any], summary: str
) -> dict[str, Any]:
    """Leave a result in its run's folder. The first status is that of the model being probed."""
    status = statuses[0]
    unfinished = [f"{UNFINISHED} {each.summary()}" for each in statuses if not each.finished]
    result = {
        **header(probe),
        "model": status.model,
        "simulated": status.simulated,
        "finished": not unfinished,
        "calls": {"planned": status.planned, "outcomes": dict(status.outcomes), "spent": status.spent},
        **figures,
        "summary": "\n\n".join([summary, *unfinished]),
    }
    write_json(status.folder / RESULT, result)
    return result
