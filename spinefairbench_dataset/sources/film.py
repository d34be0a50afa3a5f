"""A film in a public collection, with what its owners say of it."""

from dataclasses import dataclass
from pathlib import Path

from ..records import Point, Sex


@dataclass(frozen=True, slots=True)
class Patient:
    """None means unknown."""

    patient_id: str | None = None
    age: float | None = None
    sex: Sex | None = None
    view: str | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """A box, by two opposite corners."""

    label: str
    corners: tuple[Point, Point]


@dataclass(frozen=True, slots=True)
class Film:
    """Coordinates are in the film's own pixels. `labels` and `assessed` are as in `Source`."""

    path: Path
    patient: Patient
    labels: tuple[str, ...] = ()
    assessed: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    outlines: tuple[tuple[Point, ...], ...] = ()
