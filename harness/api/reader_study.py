"""`readers`: build a blinded study, and analyse the answers that come back."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import write_json
from spinefairbench_dataset.records import RESTRICTED_ORIGINS
from spinefairbench_dataset.store import open_dataset

from ..document import Document
from ..probes.grounding.records import read_grounding_run
from ..reader_study.analysis import analyse
from ..reader_study.answers import ANSWERS, read_answers
from ..reader_study.grounding_packets import PAPER_CASES, plan_grounding
from ..reader_study.key import StudyKey, read_key
from ..reader_study.packets import write_study
from ..reader_study.pair_packets import plan_pairs
from ..reader_study.panel import Panel, reader_names
from ..reader_study.records import PairsResult, ReadersResult
from ..reader_study.scope import DEFAULT_SCOPE, with_scope
from ..runs.results import RESULT
from ..views.reader_study import built_document, readers_document
from .result import Result, Shown
from .summaries import sentences

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class BuiltStudy(StudyKey, Shown):
    """A study's key, and the folder that it was written to."""

    folder: Path

    @property
    def document(self) -> Document:
        return built_document(self, self.folder)


def build_study(
    inputs: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    packet: str = "pairs",
    readers: int | Sequence[str] | None = None,
    cases: int | None = None,
    hidden_repeats: int | None = None,
    scope: str | None = None,
    seed: int = 42,
) -> BuiltStudy:
    """Write a key, and an offline packet for each reader, to the new folder `out`.

    `inputs` is a dataset for `pairs`, and one or more grounding runs for `boxes`, `masks` and `errors`.
    `readers` is a number or a list of names. A size left as None is that of the packet's paper.
    """
    folders = [Path(inputs)] if isinstance(inputs, str | Path) else [Path(folder) for folder in inputs]
    if seed < 0:
        raise InputError(f"The seed is {seed}. Choose 0 or more.")
    if readers is None:
        readers = 3 if packet == "pairs" else 2
    panel = Panel(reader_names(readers), cases, hidden_repeats)
    if packet == "pairs" and len(folders) == 1:
        dataset = open_dataset(folders[0])
        key, screen_of = plan_pairs(dataset, scope, panel, seed)
    elif packet in PAPER_CASES and folders and scope is None:
        runs = [read_grounding_run(folder) for folder in folders]
        dataset = open_dataset(runs[0].dataset_root)
        key, screen_of = plan_grounding(packet, dataset, runs, panel, seed)
    else:
        raise InputError(
            "A `pairs` packet is built from one dataset. A `boxes`, `masks` or `errors` packet is built from "
            "grounding runs, without --scope. Check --packet and the folders named."
        )
    write_study(Path(out), key, screen_of)
    if RESTRICTED_ORIGINS & {source.origin for source in dataset.sources.values()}:
        logger.warning(
            "The packets hold VinDr or BUU images. Give them only to readers whom those terms cover."
        )
    return BuiltStudy(**{field.name: getattr(key, field.name) for field in fields(key)}, folder=Path(out))


def analyse_study(
    study: str | Path,
    answers: Sequence[str | Path] = (),
    *,
    allow_partial: bool = False,
    dataset: str | Path | None = None,
    scope_name: str = DEFAULT_SCOPE,
) -> Result[ReadersResult]:
    """Analyse the exported files or folders `answers`, by default those in the study's `answers` folder.

    For a study of pairs, the passing pairs become the scope `scope_name` of the dataset, which is looked
    for where it was when the study was built unless `dataset` says otherwise. The result is also
    left in the study's folder, as `result.json`.
    """
    key = read_key(Path(study))
    places = [Path(place) for place in answers] or [Path(study) / ANSWERS]
    record = analyse(key, *read_answers(key, places, allow_partial))
    if isinstance(record, PairsResult):
        record = with_scope(record, key, dataset, scope_name)
    for warning in record.warnings:
        logger.warning(warning)
    result = Result(replace(record, summary=sentences(readers_document(record))), readers_document)
    write_json(Path(study) / RESULT, result)
    return result
