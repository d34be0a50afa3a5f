"""A result that keeps, as its `summary`, what its command printed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from spinefairbench_dataset.files import write_json

from ..document import Document, Hint, Table, as_text
from ..probes.results import DryRun, Probed
from ..runs import RunStatus
from ..runs.results import RESULT
from .result import Result

_Probed = TypeVar("_Probed", bound=Probed)


def sentences(document: Document) -> list[str]:
    """The lines that a terminal shows, less its tables."""
    prose = [block for block in document.blocks if not isinstance(block, Table)]
    return as_text(replace(document, blocks=prose)).splitlines()


def saved(
    record: _Probed, view: Callable[[_Probed], Document], statuses: Sequence[RunStatus]
) -> Result[_Probed]:
    """Leave a probe's result in its run's folder. The first status is that of the model being probed."""

    def with_progress(record: _Probed) -> Document:
        document = view(record)
        hints = [Hint(status.summary()) for status in statuses if not status.finished]
        return replace(document, blocks=[*document.blocks, *hints])

    result = Result(replace(record, summary=as_text(with_progress(record))), with_progress)
    write_json(statuses[0].folder / RESULT, result)
    return result


def dry_run(probe: str, schema_version: str, status: RunStatus, *notes: str) -> Result[DryRun]:
    record = DryRun(schema_version, probe, status.estimate, "\n".join([status.summary(), *notes]))
    return Result(record, lambda record: Document("Dry run", [Hint(record.summary)]))
