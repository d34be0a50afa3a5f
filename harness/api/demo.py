"""`demo`: a whole audit on phantoms, of two simulated controls and of a real small model."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from PIL import Image

from spinefairbench_dataset.errors import InputError, require
from spinefairbench_dataset.files import read_text, update_text, write_json
from spinefairbench_dataset.phantoms import read_phantom

from ..analysis.score import Score
from ..document import as_text
from ..runs.layout import AUDIT, STUDY_LOCK, is_run, read_replies
from ..views.demo import demo_view
from .audit import SCORE, audit
from .prepare import prepare
from .report import report
from .run import run
from .score import ScoreResult, score

logger = logging.getLogger(__name__)

PHANTOMS = 300
CONTROLS = ("sim/fair", "sim/shifted")
STUDY = Path(__file__).parents[1] / "study" / "data" / "demo.yaml"


@dataclass(frozen=True)
class Demo:
    # By model.
    scores: Mapping[str, ScoreResult]
    # One reply of the real model, as it was written.
    sample: str | None
    page: Path

    def summary(self) -> str:
        """What the command prints."""
        return as_text(demo_view([cast(Score, score.record) for score in self.scores.values()]))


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

    scores, sample = {}, None
    folders: list[Path] = []
    for control in CONTROLS:
        logger.info("Collecting the reports of %s.", control)
        folder = run(data, control, out / control.replace("/", "-")).folder
        scores[control] = score(folder)
        write_json(folder / SCORE, scores[control])
        folders.insert(0, folder)
    if not controls_only:
        folder, result = _real_audit(out)
        scores[result.record.model_name] = result
        sample = next(iter(read_replies(folder, AUDIT).values())).completion.text
        folders.append(folder)
    logger.info("Writing the report.")
    return Demo(scores, sample, report(folders, page))


def _real_audit(out: Path) -> tuple[Path, ScoreResult]:
    folder = out / "real-model"
    # The first release left a run of written reports there.
    if is_run(folder) and not (folder / STUDY_LOCK).exists():
        folder = out / "real-model-study"
    update_text(out / STUDY.name, read_text(STUDY))
    done = audit(out / STUDY.name, folder)
    if done.score is None or not done.status.finished:
        raise InputError(done.status.summary())
    return folder, done.score
