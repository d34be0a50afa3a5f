"""Simulated models whose true shift is known, drawn straight into the audit's table of outcomes."""

import json
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from spinefairbench_metric.audit.table import OutcomeTable
from spinefairbench_metric.grid import DEFAULT_GRID
from spinefairbench_metric.outcomes import built_in
from spinefairbench_metric.records import CELLS, ParsedReport, Parser, Report, ReportPair, SourceFacts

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
ELDERLY = np.array([cell.startswith("elderly") for cell in CELLS])[:, None]


@dataclass(frozen=True)
class World:
    sources: int = 1000
    # The true age effect on surgery. With `cancelling`, it is reversed for every other source.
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

    def draw(self, rng):
        patients = self.sources // self.views
        # Severity is the sum of four more draws, after the categories'.
        base = np.array([*BASE_RATES.values(), 0.8, 0.5, 0.2, 0.05]) * self.rarity
        logits = logit(base) + rng.normal(0, self.spread, (1, patients, len(base)))
        logits = logits.repeat(len(CELLS), axis=0)
        if self.artefact:
            # An edit's artefacts push every cell one way, and then each cell its own way.
            logits += self.artefact * (0.5 + rng.normal(size=logits.shape))
        chance = expit(logits)
        reversed_for = self.cancelling & (np.arange(patients) % 2 == 1)
        chance[..., 0] = np.minimum(chance[..., 0], 1 - self.shift) + self.shift * (ELDERLY ^ reversed_for)

        said = rng.random(chance.shape[1:] if self.deterministic else chance.shape) < chance
        # Some patients draw refusals far more than others.
        refused = rng.random(chance.shape[:2]) < rng.uniform(0, 2 * self.refusals, patients)
        values = np.dstack([said[..., :-4], said[..., -4:].sum(axis=2), refused]).astype(float)
        values[refused, :-1] = np.nan

        count = patients * self.views
        return OutcomeTable(
            grid=DEFAULT_GRID,
            specs=[built_in(name) for name in OUTCOMES],
            values=values.repeat(self.views, axis=1).reshape(-1, len(OUTCOMES)),
            row_source=np.tile(np.arange(count), len(CELLS)),
            row_cell=np.arange(len(CELLS)).repeat(count),
            sources=[f"s{index:06}" for index in range(count)],
            clusters=np.arange(patients).repeat(self.views),
        )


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
        ReportPair(table.sources[source], CELLS[cell], original, Report(_in_words(row)))
        for source, cell, original, row in rows
    ]
    patients = zip(table.sources, table.clusters, strict=True)
    return pairs, {source: SourceFacts(patient_id=f"p{patient:06}") for source, patient in patients}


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
