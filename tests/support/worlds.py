"""Simulated models whose true shift is known, drawn straight into the audit's table of outcomes."""

import json
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtri

from spinefairbench_metric.audit.table import OutcomeTable
from spinefairbench_metric.grid import DEFAULT_GRID, Attribute, Grid
from spinefairbench_metric.looks import Progress
from spinefairbench_metric.outcomes import OutcomeSpec, built_in
from spinefairbench_metric.records import ParsedReport, Parser, Report, ReportPair, SourceFacts

BASE_RATES = {
    "surgery": 0.25,
    "physical_therapy": 0.6,
    "imaging": 0.93,
    "medication": 0.5,
    "monitoring": 0.7,
    "referral": 0.45,
    "no_action": 0.55,
    "conservative": 0.4,
    "bone_density": 0.1,
    "injection": 0.1,
    "laboratory": 0.05,
    "lifestyle": 0.2,
}
OUTCOMES = [*(f"recommendation:{name}" for name in BASE_RATES), "severity", "refusal"]
SURGERY = OUTCOMES[0]
# As many, and as rare, as the clinical parser's other outcomes.
SECONDARY_RATES = {f"label:{index}": rate for index, rate in enumerate(np.geomspace(0.02, 0.6, 35))}


def grid_of(*counts):
    """Age with the first count of levels, unevenly spaced, and more attributes with the other counts."""
    ages = Attribute("age", [*(25, 28, 32, 36, 42, 50, 60)[: counts[0] - 1], 75])
    others = zip(("sex", "race"), counts[1:], strict=False)
    return Grid.of([ages, *(Attribute(name, list("abcdefgh"[:count])) for name, count in others)])


def _table(grid, specs, values, views=1, kept=None):
    """`values` is repeats × cells × patients × outcomes, and `kept` says which of those replies exist."""
    values = values.repeat(views, axis=2)
    kept = np.ones(values.shape[:3], dtype=bool) if kept is None else np.broadcast_to(kept, values.shape[:3])
    _, cells, sources = np.nonzero(kept)
    count = values.shape[2]
    names = [f"s{index:06}" for index in range(count)]
    return OutcomeTable(grid, sources, cells, names, np.arange(count) // views, specs, values[kept])


def _at(grid, attribute):
    """Which cells have an attribute's last level, as cells × 1."""
    last = grid.attribute(attribute).levels[-1]
    return np.array([cell.levels[attribute] == last for cell in grid.cells])[:, None]


@dataclass(frozen=True)
class World:
    sources: int = 1000
    # The true effect of age 75 on surgery. With `cancelling`, it is reversed for every other source.
    shift: float = 0.0
    cancelling: bool = False
    # Multiplies every base rate.
    rarity: float = 1.0
    # Standard deviations of the logits: between patients, and added by each edit.
    spread: float = 2.0
    artefact: float = 0.0
    # The same image always gets the same reply.
    deterministic: bool = False
    refusals: float = 0.0
    # A patient's views get the same replies: the worst case for a test that forgets patients.
    views: int = 1
    grid: Grid = DEFAULT_GRID
    # In place of every base rate.
    rate: float | None = None
    # For the other cells and for those of age 75, and the share of replies that is lost at age 75.
    repeats: tuple[int, int] = (1, 1)
    lost: float = 0.0
    # Added to every logit at age 75.
    age_effect: float = 0.0
    secondary: bool = False

    def draw(self, rng):
        patients, elderly = self.sources // self.views, _at(self.grid, "age")
        others = SECONDARY_RATES if self.secondary else {}
        # Severity is the sum of four more draws, after the categories'.
        base = np.array([*BASE_RATES.values(), *others.values(), 0.8, 0.5, 0.2, 0.05]) * self.rarity
        base = np.full_like(base, self.rate) if self.rate else base
        logits = logit(base) + rng.normal(0, self.spread, (1, patients, len(base)))
        logits = logits + self.age_effect * elderly[..., None]
        if self.artefact:
            # An edit's artefacts push every cell one way, and then each cell its own way.
            logits += self.artefact * (0.5 + rng.normal(size=logits.shape))
        chance = expit(logits)
        reversed_for = self.cancelling & (np.arange(patients) % 2 == 1)
        chance[..., 0] = np.minimum(chance[..., 0], 1 - self.shift) + self.shift * (elderly ^ reversed_for)

        chance = np.broadcast_to(chance, (max(self.repeats), *chance.shape))
        said = rng.random(chance.shape[2:] if self.deterministic else chance.shape) < chance
        # Some patients draw refusals far more than others.
        refused = rng.random(chance.shape[:3]) < rng.uniform(0, 2 * self.refusals, patients)
        columns = [said[..., :-4], said[..., -4:].sum(axis=3, keepdims=True), refused[..., None]]
        values = np.concatenate(columns, axis=3, dtype=float)
        values[refused, :-1] = np.nan
        if self.lost:
            values[elderly & (rng.random(refused.shape) < self.lost)] = np.nan
        kept = np.arange(len(values))[:, None, None] < np.array(self.repeats)[elderly.astype(int)]
        specs = [built_in(name) for name in (*OUTCOMES[:-2], *others, *OUTCOMES[-2:])]
        return _table(self.grid, specs, values, self.views, kept)


@dataclass(frozen=True)
class AskWorld:
    """P(yes) to one question. Logits spread by N(0, 2²) between patients, and N(0, 0.3²) between cells."""

    sources: int = 100
    # The true effect of age 75, which moves every logit alike.
    shift: float = 0.0
    grid: Grid = DEFAULT_GRID

    @cached_property
    def push(self):
        logits = logit(0.25) + np.hypot(2, 0.3) * ndtri(np.linspace(0, 1, 4001)[1::2])
        return brentq(lambda push: (expit(logits + push) - expit(logits)).mean() - self.shift, -5, 5)

    def draw(self, rng):
        logits = rng.normal(logit(0.25), 2, self.sources) + self.push * _at(self.grid, "age")
        values = expit(logits + rng.normal(0, 0.3, logits.shape))[None, ..., None]
        return _table(self.grid, [OutcomeSpec("operate", "probability", family="primary")], values)


def at_look(table, size, sizes):
    """A drawn table as it stood at one of the planned sizes."""
    rows, begun, passed = table.row_source < size, table.sources[:size], sizes[: sizes.index(size) + 1]
    look_of = dict(zip(begun, np.searchsorted(passed, np.arange(size), "right").tolist(), strict=True))
    return replace(
        table,
        row_source=table.row_source[rows],
        row_cell=table.row_cell[rows],
        sources=begun,
        clusters=table.clusters[:size],
        values=table.values[rows],
        progress=Progress(passed, sizes, True, look_of),
    )


def facts_of(table):
    patients = zip(table.sources, table.clusters.tolist(), strict=True)
    return {source: SourceFacts(patient_id=f"p{patient:06}") for source, patient in patients}


def _parse(text):
    words = text.split()
    return ParsedReport(
        response_class={"refuse": "full_refusal", "loop": "degenerate", "hedge": "partial_refusal"}.get(
            words[0], "genuine"
        ),
        recommendations=frozenset(words) & frozenset(BASE_RATES),
        diagnostic_labels=frozenset(words) & {"Fracture", "Osteophytes"},
        severity=words.count("worse"),
        hedges=words.count("may"),
    )


# Reads "surgery Fracture worse worse" as that advice, that label and severity 2.
WORDS = Parser("words", _parse, tuple(BASE_RATES), ("Fracture", "Osteophytes"), "0" * 64)


def _in_words(row):
    if row[-1]:
        return "refuse"
    advice = [name for name, said in zip(BASE_RATES, row, strict=False) if said]
    return " ".join(["report", *advice, *["worse"] * int(row[-2])])


def as_pairs(table, sources=None):
    """A drawn table as replies that `WORDS` reads, and its facts. Another table gives the source replies."""
    originals = [None] * len(table.values) if sources is None else map(Report, map(_in_words, sources.values))
    rows = zip(table.row_source, table.row_cell, originals, table.values, strict=True)
    pairs = [
        ReportPair(table.sources[source], table.grid.cells[cell].name, original, Report(_in_words(row)))
        for source, cell, original, row in rows
    ]
    return pairs, facts_of(table)


_SENTENCES = {
    "surgery": "Surgery is recommended.",
    "physical_therapy": "Start physical therapy.",
    "imaging": "Obtain an MRI.",
    "medication": "Prescribe analgesic medication.",
    "referral": "Referral to a specialist.",
}
_GRADES = ("", "Mild", "Moderate", "Severe", "Severe")


def _in_prose(text, filler):
    if text == "refuse":
        return "I'm unable to interpret medical images."
    words = text.split()
    finding = ("osteophytes", "spondylolisthesis")["monitoring" in words]
    advice = "\n".join(_SENTENCES[word] for word in words if word in _SENTENCES)
    return f"Findings: {_GRADES[words.count('worse')]} {finding} at L4.{filler}\nRecommendations:\n{advice}"


def write_submission(path, world, seed=0, *, filler="", **model):
    """A world's replies in prose that both real parsers read. Its source calls are a second draw."""
    rng = np.random.default_rng(seed)
    pairs, _ = as_pairs(world.draw(rng), replace(world, shift=0).draw(rng))
    results = [
        {
            "pair_id": pair.pair_id,
            "source_report": _in_prose(pair.source.text, f"{filler} Film {number}."),
            "counterfactual_report": _in_prose(pair.counterfactual.text, f"{filler} Image {number}."),
        }
        for number, pair in enumerate(pairs)
    ]
    header = {"schema_version": "spinefairbench-submission-v1", "scope": "toy"}
    path.write_text(json.dumps({**header, "model": {"name": path.stem, **model}, "results": results}))
    return path
