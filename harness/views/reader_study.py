"""A reader study in words: what was built, and what its readers found."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from spinefairbench_metric.probes.grounding import MIN_CASES
from spinefairbench_metric.records import Estimate

from ..document import Block, Cell, Column, Document, Headline, Hint, Note, Paragraph, Span, Table, shown
from ..reader_study.answers import ANSWERS
from ..reader_study.forms import load_form
from ..reader_study.key import KEY, StudyKey
from ..reader_study.packets import PACKETS
from ..reader_study.records import MasksResult, PairsResult, ReadersResult, SharesResult

_INTERVALS = "with 95% intervals by patient"
_MASKED = {"sensitivity": "Sensitivity", "cgr": "CGR", "irrelevant_stability": "IS", "gsp": "GSP"}


def built_document(key: StudyKey, folder: Path) -> Document:
    repeats = sum(showing.repeat for showing in key.packets[0].showings)
    steps = [
        "Readers open index.html in:",
        *(f"  {folder / PACKETS / packet.name}" for packet in key.packets),
        f"Give each reader only their own folder. Keep {folder / KEY} from them.",
        f"Put their exports in {folder / ANSWERS}, then run:",
        f"  spinefairbench readers analyse {shlex.quote(str(folder))}",
    ]
    sizes = Paragraph(f"Cases: {len(key.cases):,}. Hidden repeats in a packet: {repeats}.")
    return Document("Reader study", [sizes, Hint("\n".join(steps))])


def readers_document(result: ReadersResult) -> Document:
    if isinstance(result, PairsResult):
        blocks = list(_pairs(result))
    elif isinstance(result, MasksResult):
        blocks = list(_masks(result))
    else:
        assert isinstance(result, SharesResult)
        blocks = list(_shares(result))
    title = f"Reader study of {result.packet}" + ", on phantoms" * result.phantoms
    return Document(title, [*blocks, _agreement(result)])


def _percent(rate: Estimate) -> str:
    return shown(Span.of(rate), ".1%")


def _headline(result: ReadersResult, finding: str, *qualifiers: str) -> Headline:
    scope = f"Cases: {result.n_cases:,}. Readers: {len(result.readers)}."
    scope += " The images are synthetic phantoms, not patients." * result.phantoms
    scope += " The study is incomplete: these figures use the cases answered in full." * (not result.complete)
    return Headline(finding, "What do readers see?", [*qualifiers, scope])


def _perceived(axis: str, seen: bool | None) -> str:
    if seen is None:
        return f"Whether readers see the change of {axis} is untested: that needs known edits both ways."
    if seen:
        return f"Readers saw the intended change of {axis}, in both directions."
    return (
        f"There is no evidence that readers see the intended change of {axis} in both directions. "
        "Finding no shift in a model under these edits would say little."
    )


def _pairs(result: PairsResult) -> Iterator[Block]:
    validation, detection, readers = result.validation, result.detectability, len(result.readers)
    yield _headline(
        result,
        f"{len(validation.passed):,} of {validation.pass_rate.n:,} pairs passed the {readers // 2 + 1}-of-"
        f"{readers} rule, as plausible and with the same pathology: {_percent(validation.pass_rate)}.",
        *(_perceived(axis, perception.seen) for axis, perception in result.perception.items()),
    )
    if validation.undecided:
        yield Note(f"{len(validation.undecided):,} more pairs lack an answer, and neither pass nor fail.")
    yield Paragraph(
        f"Readers could not tell which image was edited in {detection.cannot_tell:,} of "
        f"{detection.cannot_tell_share.n:,} answers: {_percent(detection.cannot_tell_share)}."
    )
    if result.scope:
        yield Hint(f"The passing pairs are now a scope of the dataset: use --scope {result.scope}.")
    age, sex = result.perception["age"], result.perception["sex"]
    rows = {
        "Which is edited": detection,
        "Older, of edits to older": age.towards,
        "Older, of edits to younger": age.away,
        "Female, of edits to female": sex.towards,
        "Female, of edits to male": sex.away,
    }
    counts = (Column(name, ",") for name in ("Right", "Wrong", "Cannot tell"))
    yield Table(
        "choices",
        f"Readers' choices between a radiograph and its edit, {_INTERVALS}. Guessing gives 50%.",
        [Column("Question"), *counts, Column("Right, of those who chose", ".1%")],
        [[name, row.right, row.wrong, row.cannot_tell, Span.of(row.accuracy)] for name, row in rows.items()],
    )


def _shares(result: SharesResult) -> Iterator[Block]:
    (question,) = load_form(result.packet).questions
    shares = {label: result.shares[option] for option, label in question.options.items()}
    label, top = max(shares.items(), key=lambda item: item[1].estimate or 0)
    answered = f"Asked “{question.text}”, readers most often said “{label}”: {_percent(top)}."
    yield _headline(result, answered if top.n else "No case has been answered yet.")
    if boxes := result.accurate_boxes:
        yield Paragraph(f"Most readers called {sum(boxes.values()):,} of {len(boxes):,} boxes accurate.")
        yield Hint(
            "For CGR on those alone, repeat `probe grounding` with --box-study and this study's folder."
        )
    yield Table(
        "shares",
        f"Readers' answers to “{question.text}”, {_INTERVALS}.",
        [Column("Answer"), Column("Share", ".1%")],
        [[label, Span.of(share)] for label, share in shares.items()],
    )


def _masks(result: MasksResult) -> Iterator[Block]:
    readers, models = (sorted(result.grounding[who].items()) for who in ("readers", "models"))

    def changed(who: str, cgrs: list[float | None]) -> str:
        known = sorted(cgr for cgr in cgrs if cgr is not None)
        ends = dict.fromkeys(f"{cgr:.0%}" for cgr in known[:1] + known[-1:])
        whose = f"{who}'s" if len(cgrs) == 1 else f"{who}s'"
        return f"{' to '.join(ends) or 'an unknown share'} of the {whose}"

    yield _headline(
        result,
        f"Masking the finding changed {changed('reader', [r.cgr.estimate for _, r in readers])} right "
        f"answers, and {changed('model', [r.cgr.estimate for _, r in models])}.",
    )
    yield Paragraph(f"{result.n_hard:,} of the cases were chosen as hard for the models.")
    yield Table(
        "grounding",
        f"Readers and models on the same cases, {_INTERVALS}. CGR is the share of right answers that flip "
        "when the finding is masked, IS the share that hold when other anatomy is; GSP is CGR − (1 − IS).",
        [Column("Read by"), *(Column(title, ".2f") for title in _MASKED.values())],
        [[name, *(Span.of(getattr(rates, key)) for key in _MASKED)] for name, rates in readers + models],
    )
    tests = [(title, test) for key, title in _MASKED.items() for test in result.comparisons.get(key, ())]
    yield Table(
        "readers-against-models",
        f"Each reader less each model, on the cases that count for both, {_INTERVALS}. Positive is higher "
        f"for the reader; under {MIN_CASES} cases give no figure. p allows for the false discovery rate.",
        [Column("Comparison"), Column("Cases", ","), Column("Difference", "+.2f"), Column("Adjusted p", "p")],
        [
            [f"{title}: {test.first} less {test.second}", test.n, Span.of(test), test.p_adjusted]
            for title, test in tests
        ],
    )


def _agreement(result: ReadersResult) -> Table:
    two = all(len(question.reader_pairs) == 1 for question in result.questions.values())
    rows: list[list[Cell]] = []
    for question in load_form(result.packet).questions:
        answers = result.questions[question.id]
        agreement, repeats = answers.agreement, answers.repeat_agreement
        kappa = answers.reader_pairs[0].cohen_kappa if two else agreement.fleiss_kappa
        repeated = f"{repeats.estimate:.0%} of {repeats.n}" if repeats.n else None
        rows.append(
            [question.text, agreement.observed, Span.of(kappa), Span.of(agreement.gwet_ac1), repeated]
        )
    kappas = (Column(name, ".2f") for name in ("Cohen's κ" if two else "Fleiss' κ", "Gwet's AC1"))
    return Table(
        "agreement",
        f"Agreement between readers, {_INTERVALS}, and with themselves on hidden repeats.",
        [Column("Question"), Column("Agreement", ".1%"), *kappas, Column("Same on repeat")],
        rows,
    )
