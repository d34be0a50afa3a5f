"""`verify`: eight controls on a run's integrity, from the cohort to the sealed files."""

from . import inputs, outputs

CONTROLS = (
    inputs.cohort,
    inputs.pixels,
    inputs.prompt,
    outputs.model,
    outputs.output,
    outputs.annotation,
    outputs.analysis,
    outputs.release,
)
