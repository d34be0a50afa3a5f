"""All that `verify` looks at. Damage to the ledger is a finding here, not an error."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.records import split_pair_id
from spinefairbench_dataset.store import INDEX, PreparedDataset, open_dataset
from spinefairbench_metric.records import SourceFacts

from ..runs import layout
from ..runs.calls import CallKey, Reply
from ..runs.layout import Header, PlannedCall, StoredPlan
from ..runs.ledger import checksum, decode


class Place(NamedTuple):
    """A call, within a run."""

    plan: str
    key: CallKey

    def __str__(self) -> str:
        return f"{self.plan} {self.key.item} ({self.key.role}, repeat {self.key.repeat})"


@dataclass
class Evidence:
    root: Path
    header: Header
    plans: Mapping[str, StoredPlan]
    planned: Mapping[Place, PlannedCall]
    # None if it is not where the run says.
    dataset: PreparedDataset | None
    records: list[tuple[Place, Reply]] = field(default_factory=list)
    damaged_lines: list[str] = field(default_factory=list)

    @property
    def answers(self) -> Sequence[tuple[Place, Reply]]:
        return [(place, reply) for place, reply in self.records if reply.completion.outcome != "error"]

    @property
    def audit(self) -> StoredPlan | None:
        """The plan that `run` made. The mitigation and the probes have others."""
        return self.plans.get(layout.AUDIT)

    def audit_calls(self) -> list[PlannedCall]:
        return [call for place, call in self.planned.items() if place.plan == layout.AUDIT]

    def audit_sources(self) -> dict[str, SourceFacts]:
        """What the run recorded of each source that it planned to send."""
        known = self.audit.context.sources if self.audit else {}
        sent = {split_pair_id(call.key.item)[0] for call in self.audit_calls()}
        return {source_id: facts for source_id, facts in known.items() if source_id in sent}


def gather(root: Path, moved_to: Path | None) -> Evidence:
    header = layout.read_header(root)
    plans = {name: layout.read_plan(root, name) for name in layout.plan_names(root)}
    if not plans:
        raise InputError(f"{root}: it holds no plan of calls. Run the same `run` command again.")
    recorded = next((Path(at) for plan in plans.values() if (at := plan.context.dataset_root)), None)
    planned = {
        Place(name, call.key): call
        for name in plans
        for call in layout.read_planned_calls(root, name, moved_to)
    }
    location = moved_to or (recorded if recorded and (recorded / INDEX).is_file() else None)
    evidence = Evidence(root, header, plans, planned, open_dataset(location) if location else None)
    for number, line in _lines(root / layout.LEDGER):
        try:
            plan, reply = decode(line)
        except ValueError:
            evidence.damaged_lines.append(f"line {number} is not a whole record")
            continue
        if (record := json.loads(line)).get("sha256") != checksum(record):
            evidence.damaged_lines.append(f"line {number} was altered")
        place = Place(plan, reply.key)
        # Errors of a plan that was replaced before any reply came are no part of the run.
        if place in planned or reply.completion.outcome != "error":
            evidence.records.append((place, reply))
    return evidence


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    if path.exists():
        with path.open("rb") as file:
            yield from ((number, line) for number, line in enumerate(file, 1) if line.strip())
