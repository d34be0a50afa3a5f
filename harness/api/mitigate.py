"""`mitigate`: compare findings-first reporting with the single call."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import write_json
from spinefairbench_dataset.store import open_dataset

from ..document import Document, Hint
from ..mitigation.pipeline import Stages, run_stages
from ..mitigation.plans import Plans
from ..mitigation.records import STAGE1_READERS, MitigationResult
from ..providers import Model
from ..reading.parsers import load_parser
from ..runs import RunOptions, RunStatus
from ..runs.results import RESULT
from ..study.designs import Design
from ..views.mitigation import mitigation_document
from .keywords import RunKeywords, spelled_out
from .result import Result, Shown
from .summaries import sentences


@dataclass(frozen=True)
class Mitigation(Shown):
    """`calls` covers every stage reached. `result` is None after a dry run, or while calls remain."""

    calls: RunStatus
    result: Result[MitigationResult] | None = None

    @property
    def document(self) -> Document:
        return self.result.document if self.result else Document("Mitigation", [Hint(self.calls.summary())])


@spelled_out(RunOptions)
def mitigate(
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
    stage_prompts: str | Path | None = None,
    stage1_reader: str = "tolerant",
    parser: str = "clinical",
    vocabulary: str | Path | None = None,
    allow_partial: bool = False,
    **options: Unpack[RunKeywords],
) -> Mitigation:
    """Compare findings-first reporting with the single call, in the run folder `out`. The same call resumes.

    The arguments up to `source_calls`, and those after `allow_partial`, are those of `run`.
    """
    if stage1_reader not in STAGE1_READERS:
        raise InputError(f"There is no stage-1 reader {stage1_reader!r}. Choose tolerant or frozen.")
    chosen = Design(design, scope, repeats, limit, prompt, source_calls)
    plans = Plans.load(open_dataset(dataset), chosen, stage_prompts)
    # The gate, B′ and D use the built-in parser, so that another --parser needs no new call.
    clinical = scorer = load_parser("clinical", None, plans.instructions).remembering()
    if parser != "clinical" or vocabulary:
        scorer = load_parser(parser, vocabulary, plans.instructions).remembering()
    stages = Stages(RunOptions(model, out, **options), allow_partial)
    if not (record := run_stages(plans, stages, stage1_reader, clinical, scorer)):
        return Mitigation(stages.total())
    result = Result(replace(record, summary=sentences(mitigation_document(record))), mitigation_document)
    write_json(stages.options.folder / RESULT, result)
    return Mitigation(stages.total(), result)
