"""`demo`: a whole audit on phantoms, of a real small model and of two simulated controls."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from spinefairbench_dataset.errors import InputError, require
from spinefairbench_dataset.files import write_json
from spinefairbench_dataset.phantoms import read_phantom

from ..reading.run import read_run
from .prepare import prepare
from .report import report
from .run import run
from .score import score

logger = logging.getLogger(__name__)

PHANTOMS = 300
MODEL = "hf/HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
# Small enough for two cores. This model loops, so a higher cap would buy only more of the loop.
_MODEL_SETTINGS = {
    "limit": 3,
    "max_tokens": 128,
    "concurrency": 15,
    "model_options": {"processor": {"do_image_splitting": False}},
}
CONTROLS = ("sim/fair", "sim/shifted")


@dataclass(frozen=True)
class Demo:
    # By model.
    scores: Mapping[str, Mapping[str, Any]]
    # One reply of the real model, as it was written.
    sample: str | None
    page: Path


def _read_phantoms(images: Sequence[Image.Image]) -> tuple[list[float], list[float]]:
    """What the simulated readers see, as an estimator of age and of the chance of being female."""
    readings = [read_phantom(image) for image in images]
    ages = [reading.age if reading and reading.age else math.nan for reading in readings]
    return ages, [float(r.sex == "female") if r and r.sex else math.nan for r in readings]


def demo(out: str | Path = "demo", *, controls_only: bool = False) -> Demo:
    """Write phantoms, runs, scores and a report into `out`. Only the real model needs PyTorch."""
    from spinefairbench_generator.strength import edit_strength

    if not controls_only:
        require("torch", "local")
    out = Path(out)
    data, page = out / "phantoms", out / "report.html"
    if not data.is_dir() and any(out.glob("[!.]*")):
        raise InputError(f"{out}: it holds other files. Choose a new or empty --out.")
    logger.info("Drawing %d phantoms, each with its four true counterfactuals.", PHANTOMS)
    edit_strength(prepare(data, phantoms=PHANTOMS).dataset, estimator=_read_phantoms)

    folders = {} if controls_only else {MODEL: out / "real-model"}
    folders |= {control: out / control.replace("/", "-") for control in CONTROLS}
    scores = {}
    for model, folder in folders.items():
        logger.info("Collecting the reports of %s.", model)
        settings: Mapping[str, Any] = _MODEL_SETTINGS if model == MODEL else {}
        status = run(data, model, folder, **settings)
        if not status.finished:
            raise InputError(status.summary())
        scores[model] = score(folder)
        write_json(folder / "score.json", scores[model])

    logger.info("Writing the report.")
    report(list(reversed(folders.values())), page)
    reply = read_run(folders[MODEL]).pairs[0].counterfactual if MODEL in folders else None
    return Demo(scores, reply.text if reply else None, page)
