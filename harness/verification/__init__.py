"""`verify`: eight controls on a run's integrity, from the cohort to the sealed files."""

from pathlib import Path

from . import inputs, outputs
from .checks import Check, Control, Verification
from .evidence import gather

__all__ = ["Check", "Control", "Verification", "verify"]

_CONTROLS = (
    inputs.cohort,
    inputs.pixels,
    inputs.prompt,
    outputs.model,
    outputs.output,
    outputs.annotation,
    outputs.analysis,
    outputs.release,
)


def verify(run: str | Path, dataset: str | Path | None = None) -> Verification:
    """Check a run folder, and change nothing. `dataset` is where its dataset is now, if it has moved."""
    evidence = gather(Path(run), Path(dataset) if dataset else None)
    controls = [Control(control.__name__, list(control(evidence))) for control in _CONTROLS]
    return Verification(
        str(run), evidence.header["identity"]["model"], evidence.header["simulated"], controls
    )
