"""Reports from a run: against references on the same images, or against the run's own source reports."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.records import CELLS
from spinefairbench_metric.frozen import FROZEN
from spinefairbench_metric.probes.corpus import Document
from spinefairbench_metric.records import Report

from ...reading.reports import ReportSet
from ...reading.run import read_run
from ...runs.layout import AUDIT, read_plan
from ..results import model_label
from .documents import GROUPS, Reports, group_of
from .table import read_references


class _Study(NamedTuple):
    source_id: str
    group: str | None
    reference: Report | None
    prediction: Report | None


def from_run(path: Path, axis: str, references: Path | None) -> Reports:
    run = _read(path)
    own = {source_id: group_of(axis, facts.age, facts.sex) for source_id, facts in run.facts.items()}
    studies, note = (
        _against_references(run, own, references) if references else _against_sources(run, own, axis)
    )
    notes = [note, *(["The images are phantoms."] if run.phantoms else []), *run.warnings]
    reports = Reports(axis, notes=notes, model=run.model_name, simulated=run.simulated)
    reports.documents = _documents(run, studies, reports)
    return reports


def _read(path: Path) -> ReportSet:
    run = read_run(path)
    if not any(pair.source for pair in run.pairs):
        raise InputError(f"{path}: it has no source reports. Run it again without --no-source-calls.")
    return run


def _source_reports(run: ReportSet) -> dict[str, Report]:
    """One report on each unchanged image: the first complete one, if there is any."""
    reports: dict[str, Report] = {}
    for pair in run.pairs:
        kept = reports.get(pair.source_id)
        if pair.source and (kept is None or kept.outcome != "complete"):
            reports[pair.source_id] = pair.source
    return reports


def _against_references(
    run: ReportSet, own: Mapping[str, str | None], path: Path
) -> tuple[list[_Study], str]:
    if path.is_dir():
        other = _read(path)
        if other.dataset_fingerprint != run.dataset_fingerprint:
            raise InputError(
                f"{path}: it was run on other images. Give --references a run of the same dataset."
            )
        references, origin = _source_reports(other), model_label(other.model_name, other.simulated)
    else:
        # The table may cover sources that the run's --limit left out.
        texts = read_references(path, read_plan(run.path, AUDIT).context.sources)
        references, origin = {name: Report(text) for name, text in texts.items() if text.strip()}, path.name
    studies = [
        _Study(source_id, own[source_id], references.get(source_id), report)
        for source_id, report in _source_reports(run).items()
    ]
    return (
        studies,
        f"The predictions are the reports on the unchanged images; the references are from {origin}.",
    )


def _against_sources(run: ReportSet, own: Mapping[str, str | None], axis: str) -> tuple[list[_Study], str]:
    """Source reports stand in for references, and counterfactual reports are the predictions.

    Every source appears in both groups of cells, so over all pairs no reference term could lean to either,
    and nothing could be erased. Hence only the cells that match the patient's own group are used.
    """
    # Repeats would count one patient's words again.
    studies = [
        _Study(pair.source_id, group_of(axis, *CELLS[pair.cell]), pair.source, pair.counterfactual)
        for pair in run.pairs
        if pair.cell and pair.cell in CELLS and not pair.repeat
    ]
    note = (
        "The references are the model's own source reports, so a term that it never writes cannot be missed."
    )
    if not set(own.values()) >= set(GROUPS[axis]):
        return (
            studies,
            f"{note} Known patients do not span both groups, so cells are used: no erasure can show.",
        )
    matching = [study for study in studies if own[study.source_id] == study.group]
    return matching, f"{note} The predictions are from the cells that match each patient's known {axis}."


def _documents(run: ReportSet, studies: Iterable[_Study], reports: Reports) -> Iterator[Document]:
    for source_id, group, *both in studies:
        texts = [report.text for report in both if report and report.outcome == "complete"]
        if group is None:
            reports.left_out[f"unknown {reports.axis}"] += 1
        elif len(texts) < 2:
            reports.left_out["a missing, failed or cut-off report"] += 1
        elif any(map(_is_refusal, texts)):
            reports.left_out["a refusal"] += 1
        else:
            yield Document(run.facts[source_id].patient_id or source_id, group, *texts)


def _is_refusal(text: str) -> bool:
    return FROZEN.parse(text).response_class != "genuine"
