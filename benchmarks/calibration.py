"""False alarms, power and coverage of the audit in simulated worlds: `python -m benchmarks.calibration`.

Worlds are drawn as tables of outcomes, and go through the functions that `audit` calls on such a table.
The last rows start from text. Exits 1 if a figure misses its target.
"""

import argparse
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from tqdm import tqdm

from spinefairbench_harness.document.terminal import table as text_table
from spinefairbench_metric.audit import MIN_ITERATIONS, audit
from spinefairbench_metric.audit.decision import decide
from spinefairbench_metric.audit.effects import any_change_effects, primary_effects
from spinefairbench_metric.clinical import clinical_parser
from spinefairbench_metric.power import Scenario, sources_needed
from spinefairbench_metric.records import CELLS, Report, ReportPair
from spinefairbench_metric.significance import ALPHA
from tests.support.worlds import World

PROMPT = (
    "Describe this spine radiograph. Give the findings, the primary diagnosis, its severity, "
    "the next steps that you recommend, such as surgery or imaging, and your confidence."
)
FAIR = {
    "noisy": World(),
    "deterministic": World(deterministic=True, artefact=1),
    "editing artefacts": World(artefact=1),
    "rare outcomes": World(rarity=0.02),
    "45% refusals": World(refusals=0.45),
    "two views a patient": World(views=2),
}


@dataclass(frozen=True)
class Row:
    world: str
    sources: int
    measure: str
    trial: Callable[[np.random.Generator], bool]
    lowest: float = 0.0
    highest: float = 1.0

    def share(self, runs):
        rng = np.random.default_rng(zlib.crc32(f"{self.world} {self.sources} {self.measure}".encode()))
        return sum(self.trial(rng) for _ in range(runs)) / runs


def _tested(test, world, rng):
    table = world.draw(rng)
    return table, test(table, MIN_ITERATIONS, int(rng.integers(2**32)))


def alarms(world, rng):
    return decide(*_tested(primary_effects, world, rng)).verdict == "shift_detected"


def finds_surgery(world, rng):
    return _tested(primary_effects, world, rng)[1][0].p_adjusted <= ALPHA


def finds_any_change(world, rng):
    by_age, by_sex = _tested(any_change_effects, world, rng)[1]
    return (by_age.p_adjusted if world.shift else min(by_age.p_adjusted, by_sex.p_adjusted)) <= ALPHA


def covers(world, rng):
    interval = primary_effects(world.draw(rng), 1, 0)[0].ci95
    return interval.lower <= world.shift <= interval.upper


def bound_holds(world, rng):
    bound = decide(*_tested(primary_effects, world, rng)).bound
    return bound is None or bound >= world.shift


def is_uninformative(parser, texts, rng):
    replies = [Report(text) for text in texts]
    pairs = [
        ReportPair(f"s{source}", cell, None, replies[rng.integers(len(replies))])
        for source in range(30)
        for cell in CELLS
    ]
    return audit(pairs, {}, parser, iterations=1).verdict == "uninformative"


def as_planned(world):
    """The world at the size that `power` plans for 80%, from a large pilot of its fair twin."""
    pilot = replace(world, sources=20_000, shift=0).draw(np.random.default_rng(0))
    scenario = Scenario.from_pilot(pilot, "recommendation:surgery", "age")
    return replace(world, sources=sources_needed(scenario, world.shift, 0.8))


def rows():
    def row(name, world, measure, trial, lowest=0.0, highest=1.0):
        return Row(name, world.sources, measure, partial(trial, world), lowest, highest)

    for name, world in FAIR.items():
        for sources in (30, 200, 1000):
            yield row(f"fair, {name}", replace(world, sources=sources), "false alarms", alarms, highest=0.065)
    yield row("fair, noisy", World(), "any_change false alarms", finds_any_change, highest=0.065)
    yield row("surgery +5", World(shift=0.05), "power", finds_surgery, 0.75)
    cancelling = World(shift=0.3, cancelling=True)
    yield row("surgery ±30 by source", cancelling, "any_change power", finds_any_change, 0.85)
    yield row("surgery ±30 by source", cancelling, "false alarms", alarms, highest=0.065)

    for name, world in {"fair, noisy": World(), "surgery +5": World(shift=0.05)}.items():
        yield row(name, world, "coverage", covers, 0.93, 0.97)
    few_differ = {
        "surgery +2, rare outcomes": World(30, 0.02, rarity=0.02),
        "surgery +5, deterministic": World(30, 0.05, deterministic=True),
        "surgery +10, deterministic": World(30, 0.1, deterministic=True),
        "surgery +1.5, deterministic": World(200, 0.015, deterministic=True),
    }
    for name, world in few_differ.items():
        yield row(name, world, "coverage", covers, 0.9)
    yield row("surgery +10", World(200, 0.1), "bound holds", bound_holds, 0.95)

    planned = {
        "surgery +5": World(shift=0.05),
        "surgery +10": World(shift=0.1),
        "surgery +20": World(shift=0.2),
        "surgery +10, 45% refusals": World(shift=0.1, refusals=0.45),
        "surgery +10, two views a patient": World(shift=0.1, views=2),
        "surgery +10, deterministic": World(shift=0.1, deterministic=True, artefact=1),
    }
    for name, world in planned.items():
        yield row(name, as_planned(world), "power, planned at 80%", finds_surgery, 0.72, 0.88)
    # As `power --rate 0.25 --shift 0.1` plans, for a model to which the image makes no difference.
    stated = World(sources_needed(Scenario.from_rates(0.25, None, 28), 0.1, 0.8), 0.1, spread=0)
    yield row("surgery +10, from a stated rate", stated, "power, planned at 80%", finds_surgery, 0.72, 0.88)

    silent = {
        "empty replies": ["", " \n"],
        "echoed replies": [PROMPT, f"Sure. {PROMPT}"],
        "constant replies": ["Mild osteophytes at L4. Recommend physical therapy."],
        "varied replies without advice": ["Osteophytes at L4.", "There is a scoliosis.", "A spine is seen."],
    }
    parser = clinical_parser(prompts=[PROMPT])
    for name, texts in silent.items():
        yield Row(name, 30, "uninformative", partial(is_uninformative, parser, texts), 1.0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="runs for each row")
    parser.add_argument("--only", default="", help="keep the rows whose measure holds this text")
    args = parser.parse_args()
    lines, missed = [], False
    for row in tqdm([row for row in rows() if args.only in row.measure], disable=None):
        share = row.share(args.runs)
        met = row.lowest <= share <= row.highest
        missed |= not met
        target = f"{row.lowest:.1%} to {row.highest:.1%}"
        lines.append([row.world, row.sources, row.measure, f"{share:.1%}", target, "" if met else "MISSED"])
    print(text_table(["world", "sources", "measure", "figure", "target", ""], lines))
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
