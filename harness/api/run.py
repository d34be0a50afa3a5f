"""`run`: collect a model's reports on a dataset."""

import logging
from pathlib import Path
from typing import Unpack

from spinefairbench_dataset.store import open_dataset

from ..providers import Model
from ..runs.collecting import collect
from ..runs.options import RunOptions
from ..runs.status import RunStatus
from ..study.designs import Design
from ..study.plans import audit_plan
from .keywords import RunKeywords, spelled_out

logger = logging.getLogger(__name__)


@spelled_out(RunOptions)
def run(
    dataset: str | Path,
    model: Model,
    out: str | Path,
    *,
    design: str | None = None,
    scope: str | None = None,
    repeats: int = 1,
    limit: int | None = None,
    prompt: str | Path | None = None,
    source_calls: bool = True,
    **options: Unpack[RunKeywords],
) -> RunStatus:
    """Collect the reports of an audit into the folder `out`. The same call resumes.

    `model` is `PROVIDER/NAME`, a `Provider`, or a function from a `Request` to the report's text.
    The keywords are the command's flags.
    """
    run_options = RunOptions(model, out, **options)
    plan = audit_plan(open_dataset(dataset), Design(design, scope, repeats, limit, prompt, source_calls))
    logger.info("Design: %(design)s. Scope: %(scope)s. Prompt: %(prompt)s.", plan.settings)
    for warning in plan.context["warnings"]:
        logger.warning(warning)
    return collect(plan, run_options).status
