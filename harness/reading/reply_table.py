"""Reads a study's table of replies that were collected elsewhere: one row a reply."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.demographics import parse_sex
from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.tables import Columns, Row, fold_name, read_rows
from spinefairbench_metric.grid import Level
from spinefairbench_metric.records import Report, ReportPair, SourceFacts

from ..study.cohort import ID_ALIASES
from ..study.entries import suggestion
from ..study.grids import EDITED_NAMES, attributes_of, grid_of, level_values
from ..study.records import Attribute, OutcomeRule, Study
from .mishaps import failed_if_error
from .reports import ReplyKey, ReportSet, Studied
from .values import as_value

_ALIASES = {**ID_ALIASES, **dict.fromkeys(("reply", "response", "output", "text"), "report")}


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class _Headings:
    """The table's folded heading for each thing that the study reads."""

    def __init__(self, study: Study) -> None:
        self._theirs = {name: fold_name(heading) for name, heading in study.columns.items()}
        self.rules = study.of_kind("column", "ask")
        own = {rule.name for rule in self.rules}
        needs_report = not own or len(own) < len(study.outcomes) or not own.issuperset(study.primary)
        names = ["source_id", *(attribute.name for attribute in attributes_of(study))]
        required = [*map(self.of, names + ["report"] * needs_report), *map(self.of_rule, self.rules)]
        required = list(dict.fromkeys([*required, *self._theirs.values()]))
        optional = [name for name in ("report", "patient_id", "wording") if name not in required]
        self.columns = Columns(required, optional, {k: v for k, v in _ALIASES.items() if k not in required})

    def of(self, name: str) -> str:
        return self._theirs.get(fold_name(name), fold_name(name))

    def of_rule(self, rule: OutcomeRule) -> str:
        """An `ask` that was put elsewhere is the column of its name."""
        heading = rule.source if rule.kind == "column" else rule.name
        return self._theirs.get(fold_name(rule.name)) or self.of(heading)


class _Levels:
    """A level as people write it: in any case, as its wording, as `25.0`, or for sex as `F`."""

    def __init__(self, attribute: Attribute, problems: Problems) -> None:
        self.attribute = attribute
        self._problems = problems
        self._told: set[str] = set()
        named = list(zip(attribute.levels, level_values(attribute), strict=True))
        spellings = [(level.wording[fold_name(attribute.name)], value) for level, value in named]
        spellings += [(level.name, value) for level, value in named]
        loose = Counter(self._loosely(level.name) for level in attribute.levels)
        self._values = {
            self._loosely(text): value for text, value in spellings if loose[self._loosely(text)] < 2
        }
        self._values |= {_plain(text): value for text, value in spellings}

    def _loosely(self, text: str) -> str:
        text = _plain(text)
        if fold_name(self.attribute.name) in ("sex", "gender"):
            return parse_sex(text) or text
        whole, _, fraction = text.replace(",", ".").partition(".")
        if whole.isdecimal() and fraction.isdecimal():
            return f"{whole}.{fraction.rstrip('0')}".removesuffix(".")
        return {"true": "yes", "false": "no"}.get(text, EDITED_NAMES.get(text, text))

    def read(self, text: str, place: str) -> Level | None:
        value = self._values.get(_plain(text), self._values.get(self._loosely(text)))
        if value is None and text not in self._told:
            self._told.add(text)
            names = [level.name for level in self.attribute.levels]
            cure = suggestion(text, names, f"Use {', '.join(names)}, or add the level to the study")
            self._problems.add(place, f"{self.attribute.name} is {text[:60]!r}, which is no level", cure)
        return value


def _report(row: Row, column: str) -> Report:
    value = row.values.get(column)
    text = json.dumps(value, default=str) if isinstance(value, dict | list) else row.text(column)
    return failed_if_error(Report(text)) if text.strip() else Report("", "empty")


def _unread(row: Row, headings: _Headings, values: Mapping[str, float | None]) -> Iterator[tuple[str, str]]:
    for rule in headings.rules:
        if values[rule.name] is None and (text := row.known(headings.of_rule(rule))):
            yield rule.name, f"{text[:40]!r} ({row.place.rpartition(', ')[2]})"


def read_reply_table(path: Path, study: Study) -> ReportSet:
    problems, headings, grid = Problems(), _Headings(study), grid_of(study)
    attributes = [_Levels(attribute, problems) for attribute in attributes_of(study)]
    rules = [replace(rule, range=(0, 1)) if rule.kind == "ask" else rule for rule in headings.rules]
    pairs: list[ReportPair] = []
    repeats: Counter[tuple[str, str]] = Counter()
    values: dict[ReplyKey, dict[str, float | None]] = {}
    known: dict[str, dict[str, str]] = {"patient_id": {}, "wording": {}}
    unread: dict[str, str] = {}
    endings: dict[ReplyKey, str] = {}
    has_reports = False
    for row in read_rows(path, headings.columns, problems):
        source_id = row.trimmed(headings.of("source_id"))
        if not source_id:
            problems.add(row.place, "it names no source", "Give every row its source_id")
        levels = {
            each.attribute.name: level
            for each in attributes
            if (level := each.read(row.trimmed(headings.of(each.attribute.name)), row.place)) is not None
        }
        for name, by_source in known.items():
            if (value := row.known(headings.of(name))) and by_source.setdefault(source_id, value) != value:
                problems.add(row.place, f"source {source_id[:80]!r} has a second {name}", "Give it one")
        if len(levels) < len(attributes):
            continue
        cell = grid.cell(levels).name
        pair = ReportPair(
            source_id, cell, None, _report(row, headings.of("report")), repeats[source_id, cell]
        )
        repeats[source_id, cell] += 1
        pairs.append(pair)
        has_reports |= headings.of("report") in row.values
        own = {rule.name: as_value(row.text(headings.of_rule(rule)), rule) for rule in rules}
        values[pair.pair_id, pair.repeat] = own
        unreadable = dict(_unread(row, headings, own))
        endings[pair.pair_id, pair.repeat] = "complete" if unreadable else "empty"
        unread = unreadable | unread
    problems.raise_if_any()
    if not pairs:
        raise InputError(f"{path}: it has no rows. Add one for each reply.")
    if len(repeats) == len({pair.source_id for pair in pairs}):
        raise InputError(
            f"{path}: no source has replies at two levels, so there is nothing to compare. "
            "Give the same source_id to every reply about one image or case."
        )
    pairs = pairs if has_reports else [replace(pair, counterfactual=None) for pair in pairs]
    sampled = {
        r.name: len(pairs)
        for r in study.of_kind("ask")
        if {v[r.name] for v in values.values()} <= {0, 1, None}
    }
    return ReportSet(
        path=path,
        model={"name": study.model or path.stem},
        scope=None,
        pairs=sorted(pairs, key=lambda pair: (pair.pair_id, pair.repeat)),
        facts={source_id: SourceFacts(patient) for source_id, patient in known["patient_id"].items()},
        design=study.design or ("stated" if study.prompts else None),
        simulated=(study.model or "").startswith("sim/"),
        prompts=study.prompts,
        warnings=[f"{name} cannot be read from a cell such as {cell}." for name, cell in unread.items()],
        study=Studied(study, values, has_reports, endings, wordings=known["wording"], sampled=sampled),
    )
