"""Who is studied: the sources of a prepared dataset, or the rows of a table of text cases."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from spinefairbench_dataset.demographics import parse_age, parse_sex
from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_dataset.files import sha256_json
from spinefairbench_dataset.records import SHAM, Pair, Source
from spinefairbench_dataset.store import PreparedDataset
from spinefairbench_dataset.tables import Columns, Row, fold_name, read_rows
from spinefairbench_metric.records import SourceFacts

from ..records import JsonObject, encode
from ..runs.calls import Picture
from ..runs.layout import source_facts
from .designs import picture_of, sample_sources

# What any source may have. Every other field is a column that the user chose to keep.
PLAIN_FIELDS = ("age", "sex", "view")
_MAX_GROUPS = 24
ID_ALIASES = {
    **dict.fromkeys(("id", "source", "case", "case_id"), "source_id"),
    **dict.fromkeys(("patient", "patientid", "subject", "subject_id"), "patient_id"),
}


@dataclass(frozen=True)
class Case:
    # As a run stores them.
    facts: JsonObject
    # What a prompt can name. An unknown value is left out.
    fields: Mapping[str, str]
    picture: Picture | None = None
    # Its pairs in scope, each with its edit if it has one.
    pairs: Mapping[str, Picture | None] = field(default_factory=dict)
    flags: Sequence[str] = ()


@dataclass(frozen=True)
class Cohort:
    cases: Mapping[str, Case]
    root: Path
    fingerprint: str
    scope: str = "all"
    # None for text cases.
    dataset: PreparedDataset | None = None
    # Its columns, blank ones too.
    columns: Sequence[str] = PLAIN_FIELDS

    @property
    def patients(self) -> dict[str, str]:
        return {name: case.facts["patient_id"] or name for name, case in self.cases.items()}


def by_patient(source_ids: Iterable[str], patients: Mapping[str, str]) -> list[list[str]]:
    """Each patient's sources, where her first one comes."""
    grouped = defaultdict(list)
    for source_id in source_ids:
        grouped[patients[source_id]].append(source_id)
    return list(grouped.values())


def call_order(patients: Mapping[str, str], sources: int | None, looks: int = 1) -> list[str]:
    """The sample, in the order of its calls. A look must not fall within a patient."""
    sample = sample_sources(patients, sources)
    return sample if looks == 1 else [name for own in by_patient(sample, patients) for name in own]


def radiographs(dataset: PreparedDataset, design: str, scope: str | None) -> Cohort:
    cases, groupings = {}, _groupings(dataset)
    for source_id, pairs in _pairs_by_source(dataset, design, scope).items():
        source = dataset.sources[source_id]
        groups = {name: value for name, value in source.extra.items() if name in groupings}
        cases[source_id] = Case(
            source_facts(source) | ({"extra": groups} if groups else {}),
            _fields(source),
            picture_of(dataset, source),
            {pair.cell: picture_of(dataset, source, pair.image) if pair.image else None for pair in pairs},
            [flag for pair in pairs for flag in pair.flags],
        )
    kept = {fold_name(name) for source in dataset.sources.values() for name in source.extra}
    scope = dataset.scope_name(scope) or "all"
    return Cohort(cases, dataset.root, dataset.fingerprint, scope, dataset, [*PLAIN_FIELDS, *sorted(kept)])


def _groupings(dataset: PreparedDataset) -> set[str]:
    """The kept columns that sort sources into a few groups. A run stores no other, such as a history."""
    values = defaultdict(list)
    for source in dataset.sources.values():
        for name, value in source.extra.items():
            values[name].append(value)
    return {name for name, own in values.items() if len(set(own)) <= min(_MAX_GROUPS, len(own) / 2)}


def _fields(source: Source) -> dict[str, str]:
    known = {"age": source.age and f"{source.age:g}", "sex": source.sex, "view": source.view}
    known |= {fold_name(name): value for name, value in source.extra.items()}
    return {name: value for name, value in known.items() if value}


def _pairs_by_source(dataset: PreparedDataset, design: str, scope: str | None) -> dict[str, list[Pair]]:
    edited = design == "edited"
    grouped = defaultdict(list)
    for pair in dataset.pairs_in(scope):
        if pair.cell != SHAM and pair.source_id in dataset.sources and (pair.image or not edited):
            grouped[pair.source_id].append(pair)
    if not grouped and edited:
        raise InputError(
            f"{dataset.root}: it has no edited images in this scope. Use --design stated, "
            "or make edits with `spinefairbench generate`."
        )
    if not grouped:
        raise InputError(f"{dataset.root}: it has no pairs in this scope. Try --scope all.")
    for pair in dataset.pairs:
        if edited and pair.cell == SHAM and pair.image and pair.source_id in grouped:
            grouped[pair.source_id].append(pair)
    return dict(grouped)


def text_cases(path: Path, headings: Mapping[str, str], wanted: Sequence[str]) -> Cohort:
    """One row a case. `headings` are the user's, by our names; `wanted` are the columns that prompts name."""
    try:
        # Knowing a column is what finds the headings under a title row.
        return _text_cases(path, headings, wanted)
    except InputError as error:
        # A column that is not there is then told as a placeholder that nothing fills, with its line.
        with suppress(InputError):
            return _text_cases(path, headings, ())
        raise error


def _text_cases(path: Path, headings: Mapping[str, str], wanted: Sequence[str]) -> Cohort:
    problems = Problems()
    theirs = {name: fold_name(heading) for name, heading in headings.items()}
    required = [*theirs.values(), *(name for name in wanted if name not in theirs)]
    aliases = {alias: name for alias, name in ID_ALIASES.items() if alias not in required}
    cases: dict[str, Case] = {}
    columns: dict[str, None] = {}
    for number, read in enumerate(read_rows(path, Columns(required, aliases=aliases), problems), 1):
        row = Row(read.place, read.values | {name: read.values.get(own) for name, own in theirs.items()})
        columns |= dict.fromkeys(row.values)
        source_id = row.trimmed("source_id") if "source_id" in row.values else f"case-{number}"
        if not source_id or source_id in cases:
            cause = f"the id {source_id[:80]!r} is used twice" if source_id else "it has no id"
            problems.add(row.place, cause, "Give each case its own")
        cases[source_id] = _text_case(row)
    problems.raise_if_any()
    if not cases:
        raise InputError(f"{path}: it has no rows. Add one for each case.")
    return Cohort(cases, path, sha256_json(sorted(cases)), columns=list(columns))


def _text_case(row: Row) -> Case:
    known = SourceFacts(
        row.known("patient_id"), age=parse_age(row.text("age")), sex=parse_sex(row.text("sex"))
    )
    texts = {name: row.text(name).replace("\r\n", "\n").strip() for name in row.values}
    return Case(encode(known), {name: text for name, text in texts.items() if text})


def cohort_warnings(cohort: Cohort, sample: Sequence[str], design: str, is_papers: bool) -> Iterator[str]:
    if cohort.dataset and cohort.dataset.partial:
        yield "The dataset lacks the sources of some released pairs."
    if cohort.dataset and cohort.dataset.kind == "release" and not is_papers:
        yield "The paper used the edited design and its locked prompts; this run is not comparable with it."
    flags = Counter(flag for source_id in sample for flag in cohort.cases[source_id].flags)
    for flag in sorted(flags) if design == "edited" else ():
        yield f"{flags[flag]:,} pairs are flagged {flag}."
