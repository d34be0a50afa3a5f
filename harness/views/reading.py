"""Who read the replies, whether a second reader agrees, and what a person's labels correct."""

from collections.abc import Iterator, Sequence

from spinefairbench_metric.audit import Audit
from spinefairbench_metric.audit.records import ANY, LabelSummary, Mismatch, ReaderInfo, SecondReading
from spinefairbench_metric.outcomes import ADVICE

from ..document import Block, Cell, Column, Hint, Note, Section, Table
from .effects import DIRECTION, EFFECT_COLUMNS, effect_cells
from .verdict import covered
from .words import cell_name, in_units, outcome_name

_KINDS = {
    "rules": "a rule-based clinical parser that handles sections, negation and uncertainty",
    "keywords": "the authors' keyword parser, which does not handle negation",
    "local": "the clinical parser's rules, with a small model deciding what is advised: {name}",
    "judge": "the language model {name}, which was blind to the cell and had to quote its evidence",
    "custom": "our own reader, {name}",
}
_FINDS = {
    "shift_detected": "finds a shift",
    "no_shift_detected": "finds no shift",
    "uninformative": "is uninformative",
}
_CELLS_ACROSS = 6
_IN_A_TERMINAL = 6


def _named(audit: Audit, outcomes: Sequence[str]) -> str:
    return covered(map(audit.outcome, outcomes), "and")


def _uncorrected(audit: Audit, labels: LabelSummary) -> str:
    named = _named(audit, labels.uncorrected)
    is_partly = any(name.startswith(ADVICE) for name in labels.outcomes)
    return f"other {named}" if is_partly and named.startswith("advice") else named


def _second_sentence(audit: Audit, second: SecondReading) -> str:
    if second.holds is None:
        return (
            f"The second reader ({second.reader}) reads no primary outcome, so it does not test the verdict."
        )
    first = audit.labels.uncorrected_verdict if audit.labels else audit.verdict
    finds = "finds other shifts" if second.verdict == first and not second.holds else _FINDS[second.verdict]
    sentence = "Before correction, the verdict " if audit.labels else "The verdict "
    if second.holds:
        sentence += f"holds under both readers: {second.reader} {finds} too"
    else:
        sentence += (
            f"does not hold under both readers: {audit.parser} {_FINDS[first]}, and {second.reader} {finds}"
        )
    if second.verdict == "no_shift_detected" and second.bound is not None:
        sentence += f", with a bound of {100 * second.bound:.1f}"
        sentence += ", which is not within the margin" * (second.within_margin is False)
    return sentence + (f". It failed on {second.unread:,} replies." if second.unread else ".")


def reading_qualifiers(audit: Audit) -> Iterator[str]:
    """What must be read with the headline."""
    if labels := audit.labels:
        sentence = f"These figures are corrected by labels on {labels.n_replies:,} replies."
        if labels.uncorrected:
            sentence += f" Uncorrected, for want of labels: {_uncorrected(audit, labels)}."
        yield sentence
        if labels.uncorrected_verdict == "shift_detected" and audit.verdict == "no_shift_detected":
            yield "The reader alone finds a shift, which the labels show to be its own error."
    if second := audit.second_reading:
        yield _second_sentence(audit, second)


def _by_cell(audit: Audit, name: str, caption: str, rows: Sequence[Mismatch]) -> Table:
    """The outcomes that differ most come first."""
    cells = {cell.name: cell_name(audit, cell.name) for cell in audit.cells}
    rates = {(row.outcome, row.cell): None if row.estimate is None else 100 * row.estimate for row in rows}
    counts = {row.cell: row.n_replies for row in rows if row.outcome == ANY}
    worst_first = sorted(rows, key=lambda row: (row.outcome != ANY, -(row.estimate or 0)))
    names = {
        row.outcome: "Any outcome" if row.outcome == ANY else outcome_name(row.outcome) for row in worst_first
    }
    table: list[list[Cell]]
    if len(cells) <= _CELLS_ACROSS:
        columns = [Column("Outcome"), *(Column(f"{cells[c]} ({counts[c]:,})", ".1f") for c in cells)]
        table = [[label, *(rates[outcome, cell] for cell in cells)] for outcome, label in names.items()]
        shown, caption = _IN_A_TERMINAL, f"{caption} In brackets, the replies compared."
    else:
        columns = [Column("Outcome"), Column("Cell"), Column("Percent", ".1f"), Column("Replies", ",")]
        table = [[names[o], cells[c], rates[o, c], counts[c]] for o in names for c in cells]
        shown = len(cells)
    return Table(
        name, caption, columns, table, detail=len(table) > shown, brief=range(min(shown, len(table)))
    )


def _second_section(audit: Audit, second: SecondReading, subject: str) -> Section:
    first = {(effect.contrast, effect.outcome): effect for effect in audit.effects}
    both = [
        (first[key], effect)
        for effect in second.effects
        if (key := (effect.contrast, effect.outcome)) in first and effect.outcome in second.outcomes
    ]
    found = [n for n, effects in enumerate(both) if any(effect.detected for effect in effects)]
    effects = Table(
        "second-reader",
        f"Primary effects for {subject} by {audit.parser} and by {second.reader}, with 95% intervals. "
        f"{DIRECTION} * marks an adjusted p of at most 0.05 by either.",
        [
            *EFFECT_COLUMNS,
            Column("Adjusted p", "p"),
            Column("Second reader", "+.1f"),
            Column("Its adjusted p", "p"),
        ],
        [
            [
                *effect_cells(audit, one),
                one.p_adjusted,
                in_units(other, audit.outcome(one.outcome)),
                other.p_adjusted,
            ]
            for one, other in both
        ],
        marked=found,
        detail=True,
        brief=found,
    )
    caption = f"Percent of replies by {subject} on which {audit.parser} and {second.reader} disagree."
    return Section("Second reader", [effects, _by_cell(audit, "disagreement", caption, second.disagreement)])


def _labels_section(audit: Audit, labels: LabelSummary, subject: str) -> Section:
    both = [
        (old, new)
        for old, new in zip(audit.effects, audit.corrected or (), strict=True)
        if new.family == "primary" or (new.corrected and (old.detected or new.detected))
    ]
    telling = [n for n, (old, new) in enumerate(both) if old.detected or new.detected]
    largest = sorted((n for n in range(len(both)) if both[n][1].corrected), key=lambda n: both[n][1].clarity)
    effects = Table(
        "corrected-effects",
        f"Effects for {subject}, corrected by labels on {labels.n_replies:,} replies, with 95% intervals. "
        f"{DIRECTION} * marks an adjusted p of at most 0.05.",
        [*EFFECT_COLUMNS, Column("Adjusted p", "p"), Column("As read", "+.1f")],
        [
            [
                *effect_cells(audit, new),
                new.p_adjusted,
                in_units(old, audit.outcome(old.outcome)) if new.corrected else "uncorrected",
            ]
            for old, new in both
        ],
        marked=[n for n, (_, new) in enumerate(both) if new.detected],
        detail=True,
        brief=sorted({*telling, *largest[:_IN_A_TERMINAL]}),
    )
    caption = (
        f"Percent of replies by {subject} that {audit.parser} reads otherwise than the labels, weighted by "
        "each reply's chance of being drawn."
    )
    blocks: list[Block] = [effects, _by_cell(audit, "reader-errors", caption, labels.errors)]
    if labels.never_marked:
        blocks.append(
            Note(
                f"The sheet has no mark under {_named(audit, labels.never_marked)}, which the reader often "
                "lists. A blank counts as no: delete any column that was not labelled."
            )
        )
    return Section("Correction by labels", blocks)


def reading_blocks(audit: Audit, subject: str) -> Iterator[Block]:
    if any(also.terms for also in audit.also_differs) and not (audit.labels or audit.second_reading):
        yield Hint(
            "Where wording differs, a reader can fake a shift or hide one. Add a second reader "
            "(`--parser local` or `--judge`), or label a sample (`check-parser --draw`, then `--labels`)."
        )
    if audit.labels:
        yield _labels_section(audit, audit.labels, subject)
    if (second := audit.second_reading) and second.outcomes:
        yield _second_section(audit, second, subject)


def _reader_words(reader: ReaderInfo) -> str:
    words = _KINDS[reader.kind].format(name=reader.name + " (simulated)" * reader.simulated)
    if reader.vocabulary:
        words += f", with a custom vocabulary ({reader.vocabulary}; SHA-256 {reader.vocabulary_sha256[:12]})"
    return words


def reading_methods(audit: Audit) -> Iterator[str]:
    """Sentences for the methods paragraph."""
    leads = {
        "decides": "Reports were read by",
        "second": "They were read a second time by",
        "questions": "The study's questions about each report were answered by",
    }
    # A file of the first release names its parser alone.
    kind = "keywords" if audit.parser == "frozen" else "rules"
    for reader in audit.readers:
        yield f"{leads[reader.role]} {_reader_words(reader)}."
    if not audit.readers and audit.parser != "none":
        yield f"{leads['decides']} {_KINDS[kind]}."
    if second := audit.second_reading:
        yield _second_sentence(audit, second)
    if labels := audit.labels:
        primary = [name for name in labels.outcomes if audit.outcome(name).family == "primary"]
        yield (
            f"We labelled {labels.rows_read:,} of {labels.rows_drawn:,} different texts "
            f"({labels.n_replies:,} replies), drawn with known chances, level words masked. Effects on "
            f"{_named(audit, primary or labels.outcomes)} "
            "were corrected by prediction-powered inference (Angelopoulos et al., 2023), allowing for one "
            "unseen error. For those, t tests with Holm's adjustment replace the sign flips below, and give "
            "the verdict and the bound."
        )
        if labels.uncorrected:
            yield f"Effects on {_uncorrected(audit, labels)} are uncorrected."
