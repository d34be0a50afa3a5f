"""A grounding run's cases and answers: `cases.json` in its folder, for comparisons and reader packets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_versioned, write_json
from spinefairbench_metric.probes.answers import Answer

from ...records import decode, encode
from ..results import model_label

SCHEMA_VERSION = "spinefairbench-grounding-cases-v1"
CASES = "cases.json"

# x0, y0, x1, y1, in fractions of the image's width and height.
Rectangle = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Case:
    """One question: is `finding` present in this source? `present` is the dataset's label."""

    source_id: str
    finding: str
    present: bool
    cluster: str
    age: float | None = None
    sex: str | None = None
    view: str | None = None
    # The finding's box and an equal one on other anatomy. A case has both or neither.
    target: Rectangle | None = None
    irrelevant: Rectangle | None = None
    # Another patient's source with the same label for this finding, if there is one.
    swap_source_id: str | None = None

    @property
    def case_id(self) -> str:
        return f"{self.source_id}__{self.finding}"

    def blackout(self, condition: str) -> Rectangle | None:
        """What is painted black under a condition."""
        return {"target_mask": self.target, "irrelevant_mask": self.irrelevant}.get(condition)


@dataclass(frozen=True)
class GroundingRun:
    """`answers[case_id][condition]` is absent where no call was made, or the call failed.

    The main conditions are `original`, `target_mask`, `irrelevant_mask`, `swap` and `no_image`.
    """

    model: str
    simulated: bool
    # The images are those of `open_dataset(dataset_root).sources[case.source_id]`.
    dataset_root: str
    dataset_fingerprint: str
    # The longer side of the images sent, in pixels.
    size: int
    cases: Sequence[Case]
    answers: Mapping[str, Mapping[str, Answer]]

    @property
    def label(self) -> str:
        return model_label(self.model, self.simulated)

    def save(self, folder: Path) -> None:
        write_json(folder / CASES, {**encode(self), "schema_version": SCHEMA_VERSION})


def read_grounding_run(folder: str | Path) -> GroundingRun:
    """Open the folder that `probe grounding` wrote."""
    path = Path(folder) / CASES
    if not path.is_file():
        raise InputError(
            f"{folder}: not a finished grounding run. Make one with `spinefairbench probe grounding`."
        )
    stored = read_versioned(path, SCHEMA_VERSION)
    return decode(stored, GroundingRun, path, "Repeat the command that made the run")
