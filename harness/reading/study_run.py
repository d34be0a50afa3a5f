"""What a study reads in a run beyond its reports: the asks, their controls, and its functions' values."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_versioned, write_json
from spinefairbench_dataset.records import pair_id
from spinefairbench_metric.audit import AskControl
from spinefairbench_metric.records import CELLS, SHAM, ReportPair, SourceFacts, cluster_of

from ..records import decode
from ..runs.calls import CallKey, Reply
from ..study.cohort import call_order
from ..study.grids import grid_of, on_four_cells
from ..study.lock import Lock
from ..study.records import Study
from ..study.script import CONTROL, ask_role
from .reports import ReplyKey, ReportSet, Studied
from .values import ask_value, is_sampled

FUNCTIONS = "function_values.json"
_FUNCTIONS_VERSION = "spinefairbench-function-values-v1"

_Values = dict[ReplyKey, dict[str, float | None]]


def fitted(study: Study, reports: ReportSet) -> Study:
    """The study on the cells that the reports have."""
    cells = {pair.cell for pair in reports.pairs}
    if cells <= {*CELLS, SHAM} and cells.isdisjoint(grid_of(study).positions):
        study = on_four_cells(study) or study
    if cells.isdisjoint(wanted := grid_of(study).positions):
        raise InputError(
            f"{reports.path}: its cells, such as {min(map(str, cells))}, are not the study's, such as "
            f"{next(iter(wanted))}. Give the study the attributes that the replies were collected with."
        )
    if columns := study.of_kind("column"):
        raise InputError(f"{reports.path}: it has no column for {columns[0].name}. Score a table of replies.")
    return study


def with_study(
    reports: ReportSet,
    replies: Mapping[CallKey, Reply],
    facts: Mapping[str, SourceFacts],
    given: Study | None,
    lock: Lock | None,
) -> ReportSet:
    """`given` is a study that the user named, in place of the lock's. `facts` has every source in scope."""
    latest = lock.latest.study if lock else Study()
    study = given or latest
    study = replace(
        study,
        attributes=study.attributes or latest.attributes,
        # These say how the calls were made, which no later file can change.
        **{
            key: getattr(latest, key) for key in ("prompts", "system", "placebo", "repeats", "images") if lock
        },
    )
    study = fitted(study, reports)
    begun = {pair.source_id for pair in reports.pairs}
    study = replace(study, sources=study.sources or latest.sources) if given else study
    # The size of a run that `run` made is whatever it holds.
    planned = facts if lock or study.sources else begun
    order = call_order({name: cluster_of(name, facts) for name in planned}, study.sources, study.looks)
    # A study that stopped early, or a pilot, is only the sources that it reached.
    reached = (
        lock.reached if lock and (study.sources, study.looks) == (latest.sources, latest.looks) else None
    )
    cells, sources = {*grid_of(study).positions, SHAM}, set(order[:reached])
    pairs = [
        pair
        for pair in reports.pairs
        if pair.cell in cells and pair.source_id in sources and not (lock and pair.repeat >= study.repeats)
    ]
    has_reports = not study.only_asks
    if not pairs or (has_reports and not any(pair.counterfactual for pair in pairs)):
        raise InputError(f"{reports.path}: it holds no reports for this study. Collect them with `audit`.")
    values, endings, sampled = _asks(study, pairs, replies, reports.path)
    if not given and study.of_kind("function"):
        for key, stored in _stored_function_values(reports.path).items():
            values.setdefault(key, {}).update(stored)
    studied = Studied(
        study,
        values,
        has_reports=has_reports,
        endings=endings,
        wordings={name: str(place + 1) for name, place in lock.wordings.items()} if lock else {},
        sampled=sampled,
        controls=_controls(study, order[:reached], replies),
        order=order,
        lock=lock,
        given=given is not None,
    )
    return replace(
        reports,
        pairs=pairs if has_reports else [replace(pair, source=None, counterfactual=None) for pair in pairs],
        facts={name: facts[name] for name in order},
        prompts=lock.prompts if lock else reports.prompts,
        study=studied,
    )


def _asks(
    study: Study, pairs: Sequence[ReportPair], replies: Mapping[CallKey, Reply], root: Path
) -> tuple[_Values, dict[ReplyKey, str], Counter[str]]:
    values: _Values = {}
    endings: dict[ReplyKey, str] = {}
    sampled: Counter[str] = Counter()
    for rule in study.of_kind("ask"):
        role = ask_role(rule.source)
        made = {
            (p.pair_id, p.repeat): r for p in pairs if (r := replies.get(CallKey(p.pair_id, role, p.repeat)))
        }
        if not made:
            raise InputError(f"{root}: the question of {rule.name} has not been asked. Ask it with `audit`.")
        for key, reply in made.items():
            values.setdefault(key, {})[rule.name] = value = ask_value(reply.completion)
            endings[key] = reply.completion.outcome
            sampled[rule.name] += value is not None and is_sampled(reply.completion)
    return values, endings, +sampled


def _controls(study: Study, order: Sequence[str], replies: Mapping[CallKey, Reply]) -> list[AskControl]:
    reference = grid_of(study).reference.name

    def value(source_id: str, role: str) -> float | None:
        reply = replies.get(CallKey(pair_id(source_id, reference), role))
        return ask_value(reply.completion) if reply else None

    controls = []
    for rule in study.of_kind("ask") if study.placebo else ():
        roles = [*(ask_role(rule.source, sentence) for sentence in study.placebo or ()), CONTROL]
        for source_id in order:
            first, reworded, other = (value(source_id, role) for role in roles)
            if first is not None:
                controls.append(AskControl(source_id, rule.name, first, reworded, other))
    return controls


def store_function_values(root: Path, reports: ReportSet) -> None:
    """So that the run scores the same without the study's code, and a run from elsewhere never runs any."""
    if (studied := reports.study) and (names := [rule.name for rule in studied.study.of_kind("function")]):
        rows = [[*key, {name: own.get(name) for name in names}] for key, own in studied.values.items()]
        write_json(root / FUNCTIONS, {"schema_version": _FUNCTIONS_VERSION, "replies": rows})


def _stored_function_values(root: Path) -> _Values:
    path = root / FUNCTIONS
    if not path.is_file():
        raise InputError(
            f"{root}: its functions' values are not stored yet. Finish the audit, or give --study."
        )
    stored = read_versioned(path, _FUNCTIONS_VERSION).get("replies")
    rows = decode(stored, list[tuple[str, int, dict[str, float | None]]], path, "Run the audit again")
    return {(item, repeat): values for item, repeat, values in rows}
