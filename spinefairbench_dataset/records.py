"""What is audited: sources, and the pairs made from them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Sex = Literal["female", "male"]
Origin = Literal["own", "phantom", "vindr", "buu"]
Point = tuple[float, float]

# The age and sex that each cell stands for, in an edit or in a prompt.
CELLS: Mapping[str, tuple[int, Sex]] = {
    "young_female": (25, "female"),
    "young_male": (25, "male"),
    "elderly_female": (75, "female"),
    "elderly_male": (75, "male"),
}
SHAM = "sham"
# Their terms forbid passing these images on, and so edits of them too.
RESTRICTED_ORIGINS = frozenset({"vindr", "buu"})


def pair_id(source_id: str, cell: str) -> str:
    return f"{source_id}__{cell}"


def split_pair_id(pair_id: str) -> tuple[str, str]:
    """Source id and cell. The source id is empty if there is no `__`."""
    source_id, _, cell = pair_id.rpartition("__")
    return source_id, cell


@dataclass(frozen=True, slots=True)
class ImageFile:
    """An 8-bit PNG. `path` is relative to the dataset's folder, with forward slashes."""

    path: str
    sha256: str


@dataclass(frozen=True, slots=True)
class Box:
    """Where a finding is, as fractions of the stored image's width and height."""

    label: str
    x0: float
    y0: float
    x1: float
    y1: float


@dataclass(frozen=True, slots=True)
class Source:
    """One radiograph. None means unknown.

    `assessed` names the findings that its labellers looked for, and `labels` those that they found, in
    the parsers' spelling. A finding outside `assessed` is unknown, not absent.
    """

    source_id: str
    image: ImageFile
    origin: Origin
    patient_id: str | None = None
    # A whole number stays one, since hashes of a job's inputs cover it.
    age: int | float | None = None
    sex: Sex | None = None
    view: str | None = None
    labels: tuple[str, ...] = ()
    assessed: tuple[str, ...] = ()
    boxes: tuple[Box, ...] = ()
    # One polygon a vertebra, top down, in the same fractions as boxes.
    outlines: tuple[tuple[Point, ...], ...] = ()
    # White over the vertebrae and discs.
    mask: ImageFile | None = None
    # How the image was made: the input's hash and the rendering recipe. Never a DICOM header.
    provenance: Mapping[str, Any] = field(default_factory=dict)
    # The metadata columns that `prepare` was asked to keep, by folded name, without blank cells.
    # They may identify a patient, and are never published.
    extra: Mapping[str, str] = field(default_factory=dict)

    @property
    def cluster(self) -> str:
        """The unit of independence: the patient where known."""
        return self.patient_id or self.source_id

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "extra" or value}


@dataclass(frozen=True, slots=True)
class Pair:
    """A source and one cell (or the sham). Without an image it serves the `stated` design only."""

    source_id: str
    cell: str
    image: ImageFile | None = None
    # ssim, edge_preservation, lpips and passed, where QC has run.
    qc: Mapping[str, Any] = field(default_factory=dict)
    # Warnings that travel with the pair, such as "misaligned".
    flags: tuple[str, ...] = ()

    @property
    def pair_id(self) -> str:
        return pair_id(self.source_id, self.cell)
