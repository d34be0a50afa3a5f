"""The data behind the case browser: each source's replies, and what was read in them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from spinefairbench_metric.audit import Audit, PairReadings, Reading
from spinefairbench_metric.outcomes import ADVICE, LABEL
from spinefairbench_metric.records import SHAM, Report, ReportPair, SourceFacts, finding_status

from ..analysis.replies import movers, outcome_reader
from ..analysis.score import Scored
from ..views.verdict import LOSSES, detected
from ..views.words import axis_name, cell_name, outcome_name
from .thumbnails import thumbnails

# What a page may spend on its cases, in bytes, and still be sent by mail. Its chapters share them.
TEXT_BUDGET, IMAGE_BUDGET = 10_000_000, 4_000_000
# Roughly, the keys and numbers of one reply, and one piece of its evidence.
_REPLY_BYTES, _EVIDENCE_BYTES = 220, 24
_LEADING_CASES = 20


@dataclass(frozen=True)
class Outcome:
    name: str
    label: str
    group: str
    kind: str
    # The sources that moved in it, by position, the furthest first.
    movers: list[int]


@dataclass(frozen=True)
class Reply:
    """Outcomes go by their position in `Cases.outcomes`."""

    text: str
    # None if it was answered.
    lost: str | None
    # Those that are not 0. None is missing.
    values: dict[int, float | None]
    # Start, end, outcome and assertion.
    evidence: list[tuple[int, int, int, str]]


@dataclass(frozen=True)
class Card:
    cell: str
    repeat: int
    reply: Reply


@dataclass(frozen=True)
class Case:
    id: str
    about: str
    cards: list[Card]
    originals: list[Reply]
    images: Mapping[str, str | None]


@dataclass(frozen=True)
class Cases:
    outcomes: list[Outcome]
    leading: str
    cells: dict[str, str]
    # By attribute: each group of cells that differ in it alone.
    axes: dict[str, list[list[str]]]
    edited: bool
    sources: list[Case]
    left_out: list[str]
    note: str


def _about(facts: SourceFacts) -> str:
    age = None if facts.age is None else f"{facts.age:g} years"
    origin = {"phantom": "synthetic phantom", "own": None}.get(facts.origin or "", facts.origin)
    found = ", ".join(sorted(facts.labels)) or finding_status(facts.labels, facts.assessed)
    labels = found and f"labelled: {found}"
    return " · ".join(part for part in (origin, age, facts.sex, facts.view, labels) if part)


def _axes(audit: Audit) -> dict[str, list[list[str]]]:
    grid = audit.grid
    return {
        axis_name(attribute.name): [
            [grid.cells[at].name for at in group]
            for group in zip(
                *(grid.where({attribute.name: level}) for level in attribute.levels), strict=True
            )
        ]
        for attribute in audit.attributes
    }


def _priority(moved: Mapping[str, Sequence[str]], leading: str, sources: Sequence[str]) -> list[str]:
    """The leading outcome's first cases, then each outcome's in turn, then the sources that never moved."""
    in_turn = filter(None, chain.from_iterable(zip_longest(*moved.values())))
    return list(dict.fromkeys([*moved.get(leading, [])[:_LEADING_CASES], *in_turn, *sources]))


def _size(pairs: Sequence[tuple[ReportPair, PairReadings]]) -> int:
    texts = (report.text for pair, _ in pairs for report in (pair.source, pair.counterfactual) if report)
    parsed = (r.report for _, read in pairs for r in (read.source, read.counterfactual) if r.report)
    evidence = sum(_EVIDENCE_BYTES * len(report.evidence) for report in parsed)
    return evidence + sum(_REPLY_BYTES + len(text.encode("ascii", "backslashreplace")) for text in texts)


def case_data(scored: Scored, images: str, share: float) -> Cases:
    """`share` is the part of the page's budget that this chapter has."""
    audit, reports = scored.score.audit, scored.reports
    by_source: defaultdict[str, list[tuple[ReportPair, PairReadings]]] = defaultdict(list)
    for pair, read in zip(reports.pairs, scored.readings, strict=True):
        by_source[pair.source_id].append((pair, read))
    moved = movers(scored)
    differing = [effect.outcome for effect in detected(audit.effects)] + [
        e.outcome for e in audit.also_differs
    ]
    leading = next((name for name in differing if name in moved), "")

    kept: dict[str, int] = {}
    budget = share * TEXT_BUDGET
    for source_id in _priority(moved, leading, list(by_source)):
        if kept and (budget := budget - _size(by_source[source_id])) < 0:
            break
        kept[source_id] = len(kept)
    pictures = thumbnails(reports, list(kept), images, int(share * IMAGE_BUDGET))

    values_of, has_source_calls = outcome_reader(audit), any(pair.source for pair in reports.pairs)
    names = {name: at for at, name in enumerate(values_of(Reading("not_called")))}
    cells = {cell: cell_name(audit, cell) for cell in (*audit.grid.positions, SHAM)}

    def reply(report: Report | None, reading: Reading) -> Reply:
        lost = LOSSES.get(reading.status)
        values = {
            names[name]: value
            for name, value in values_of(reading).items()
            if value or (value is None and not lost)
        }
        evidence = [
            (item.start, item.end, names[name], item.assertion)
            for item in (reading.report.evidence if reading.report else ())
            if (name := f"{item.kind}:{item.name}") in names
        ]
        return Reply(report.text if report else "", lost, values, sorted(evidence))

    def case(source_id: str) -> Case:
        pairs = sorted(
            by_source[source_id], key=lambda both: (both[0].repeat, [*cells].index(str(both[0].cell)))
        )
        return Case(
            source_id,
            _about(reports.facts.get(source_id, SourceFacts())),
            [Card(str(p.cell), p.repeat, reply(p.counterfactual, read.counterfactual)) for p, read in pairs],
            [reply(pair.source, read.source) for pair, read in pairs if has_source_calls],
            pictures.images.get(source_id, {}),
        )

    groups = {ADVICE: "Advice", LABEL: "Findings"}
    outcomes = [
        Outcome(
            name,
            outcome_name(name),
            groups.get(name[: name.find(":") + 1], "Other"),
            audit.outcome(name).kind,
            [kept[source_id] for source_id in moved.get(name, ()) if source_id in kept],
        )
        for name in names
    ]
    left_out = sorted(by_source.keys() - kept)
    return Cases(
        outcomes,
        leading,
        cells,
        _axes(audit),
        reports.design == "edited",
        list(map(case, kept)),
        left_out,
        " ".join(pictures.notes),
    )
