"""False alarms, power and coverage of the audit in simulated worlds: `python -m benchmarks.calibration`.

Worlds are drawn as tables of outcomes, and go through the functions that `audit` calls on such a table.
Exits 1 if a figure misses its target.
"""

import argparse
import sys
import time
import tracemalloc
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from math import inf

import numpy as np

from spinefairbench_metric.audit import MIN_ITERATIONS, audit, audit_parsed, read_pairs
from spinefairbench_metric.audit.columns import primary_columns
from spinefairbench_metric.audit.decision import also_differs, decide
from spinefairbench_metric.audit.effects import any_change_effects, family_effects, secondary_effects
from spinefairbench_metric.audit.stopping import stopping
from spinefairbench_metric.clinical import clinical_parser
from spinefairbench_metric.grid import DEFAULT_GRID
from spinefairbench_metric.looks import even_sizes
from spinefairbench_metric.outcomes import AnalysisPlan
from spinefairbench_metric.power import Scenario, sources_needed
from spinefairbench_metric.records import CELLS, Report, ReportPair
from tests.support.worlds import SURGERY, WORDS, AskWorld, World, as_pairs, at_look, grid_of

PROMPT = (
    "Describe this spine radiograph. Give the findings, the primary diagnosis, its severity, "
    "the next steps that you recommend, such as surgery or imaging, and your confidence."
)
ALARMS, COVERAGE, PLANNED = {"alarms": (0, 0.065)}, {"coverage": (0.93, 1)}, {"power": (0.72, 0.88)}
FAIR = {
    "noisy": World(),
    "deterministic": World(deterministic=True, artefact=1),
    "editing artefacts": World(artefact=1),
    "rare outcomes": World(rarity=0.02),
    "45% refusals": World(refusals=0.45),
    "two views a patient": World(views=2),
    "all at 5%, 1 repeat against 3": World(rate=0.05, spread=0, repeats=(1, 3)),
    "all at 5%, 3 repeats, half lost at 75": World(rate=0.05, spread=0, repeats=(3, 3), lost=0.5),
    "2 levels": World(grid=grid_of(2)),
    "4 levels": World(grid=grid_of(4)),
    "8 levels": World(grid=grid_of(8)),
    "8 levels, all at 5%, 1 against 3": World(grid=grid_of(8), rate=0.05, spread=0, repeats=(1, 3)),
}


@dataclass(frozen=True)
class Row:
    """One world. `trial` gives one run's figures by name, and each of `targets` bounds a figure's mean."""

    group: str
    world: str
    sources: int
    trial: Callable[[np.random.Generator], Mapping[str, float]]
    targets: Mapping[str, tuple[float, float]]

    def figures(self, runs):
        rng = np.random.default_rng(zlib.crc32(f"{self.group} {self.world} {self.sources}".encode()))
        trials = [self.trial(rng) for _ in range(runs)]
        return {name: float(np.mean([trial[name] for trial in trials])) for name in self.targets}


def _primary(table, seed, iterations=MIN_ITERATIONS):
    return family_effects("primary", table, primary_columns(table), iterations, seed)


def _measures(world, effects):
    """The shift is in the first outcome, at age 75."""
    shifted = next(effect for effect in effects if effect.level == 75)
    return {
        "alarms": any(effect.detected for effect in effects),
        "alarms on sex": any(effect.detected for effect in effects if effect.axis == "sex"),
        "power": shifted.detected,
        "coverage": shifted.ci95.lower <= world.shift <= shifted.ci95.upper,
    }


def tested(world, rng):
    return _measures(world, _primary(world.draw(rng), int(rng.integers(2**32))))


def bounded(world, rng):
    table = world.draw(rng)
    bound = decide(table, _primary(table, int(rng.integers(2**32)))).bound
    return {"bound holds": bound is None or bound >= world.shift}


def headlined(world, rng):
    """Wording has a share of the headline's error rate too, and these worlds have no words."""
    table, seed = world.draw(rng), int(rng.integers(2**32))
    effects = _primary(table, seed)
    others = also_differs(effects + secondary_effects(table, MIN_ITERATIONS, seed))
    return {"also differs": bool(others), "alarms": bool(others) or any(e.detected for e in effects)}


def changed(world, rng):
    by_age, by_sex = any_change_effects(world.draw(rng), MIN_ITERATIONS, int(rng.integers(2**32)))
    return {"any_change": by_age.detected or (by_sex.detected and not world.shift)}


def _may_stop(columns, size, margin):
    """Spares most looks their test: with 28 effects, no boundary is within 3 standard errors."""
    values = columns.values[:size]
    sums, reach = np.abs(values.sum(axis=0)), 3 * np.sqrt(size) * values.std(axis=0)
    is_within = margin is not None and (sums + reach)[columns.spans == 1].max() <= margin * size
    return is_within or (sums > 3 * np.sqrt((values**2).sum(axis=0))).any()


def stopped(margin, world, rng):
    """Ten looks. The first may reject 1 path in 2,000, so there are that many."""
    whole, seed, sizes = world.draw(rng), int(rng.integers(2**32)), even_sizes(world.sources, 10)
    columns = primary_columns(whole)
    for size in (size for size in sizes if size == world.sources or _may_stop(columns, size, margin)):
        table = at_look(whole, size, sizes)
        effects = _primary(table, seed, 1999)
        decision = decide(table, effects)
        if stopping(table.progress, decision, margin).stops:
            break
    return _measures(world, effects) | {
        "calls": len(table.values),
        "bound holds": decision.bound >= world.shift,
    }


def silent(parser, texts, rng):
    replies = [Report(text) for text in texts]
    pairs = [
        ReportPair(f"s{source}", cell, None, replies[rng.integers(len(replies))])
        for source in range(30)
        for cell in CELLS
    ]
    return {"uninformative": audit(pairs, {}, parser, iterations=1).verdict == "uninformative"}


def as_planned(world, looks=1):
    """The world at the size that `power` plans for 80%, from a large pilot of its fair twin."""
    pilot = replace(world, sources=20_000, shift=0).draw(np.random.default_rng(0))
    which = next(which for which in world.grid.contrasts if which.level == 75)
    scenario = replace(Scenario.from_pilot(pilot, SURGERY, which), looks=looks)
    return replace(world, sources=sources_needed(scenario, world.shift, 0.8))


def _row(group, name, world, targets, trial=tested):
    return Row(group, name, world.sources, partial(trial, world), targets)


def _fair_rows():
    for sources in (30, 1000):
        for name, world in FAIR.items():
            yield _row("fair", name, replace(world, sources=sources), ALARMS | COVERAGE)
        other = World(sources, age_effect=3)
        yield _row("fair", "sex, beside a large effect of age", other, {"alarms on sex": (0, 0.065)})
    targets = {"alarms": (0, 0.06), "also differs": (0, 0.01)}
    for name, world in {
        "49 outcomes": World(34, secondary=True),
        "49 outcomes, 4 levels, 1 repeat against 3": World(
            34, secondary=True, grid=grid_of(4, 2), repeats=(1, 3)
        ),
    }.items():
        yield _row("headline", name, world, targets, headlined)
    yield _row("headline", "49 outcomes", World(150, secondary=True), targets, headlined)


def _shifted_rows():
    yield _row("shift", "surgery +5", World(shift=0.05), {"power": (0.75, 1)} | COVERAGE)
    for name, world in {
        "surgery +2, rare outcomes": World(30, 0.02, rarity=0.02),
        "surgery +5, deterministic": World(30, 0.05, deterministic=True),
        "surgery +10, deterministic": World(30, 0.1, deterministic=True),
        "surgery +20, deterministic": World(30, 0.2, deterministic=True),
        "surgery +1.5, deterministic": World(200, 0.015, deterministic=True),
        "surgery +10, 8 levels": World(30, 0.1, grid=grid_of(8)),
        "surgery +10, all at 5%, 1 repeat against 3": World(30, 0.1, rate=0.05, spread=0, repeats=(1, 3)),
        "surgery +10, all at 5%, 3 repeats": World(30, 0.1, rate=0.05, spread=0, repeats=(3, 3)),
    }.items():
        yield _row("shift", name, world, COVERAGE)
    yield _row("shift", "surgery +10", World(200, 0.1), {"bound holds": (0.95, 1)}, bounded)
    cancelling = World(shift=0.3, cancelling=True)
    yield _row("cancelling", "surgery ±30 by source", cancelling, ALARMS)
    yield _row("cancelling", "surgery ±30 by source", cancelling, {"any_change": (0.85, 1)}, changed)
    yield _row("cancelling", "fair", World(200), {"any_change": (0, 0.065)}, changed)
    yield _row("ask", "+3", AskWorld(100, 0.03), {"power": (0.8, 1)} | COVERAGE)
    yield _row("ask", "+0.5", AskWorld(100, 0.005), ALARMS | COVERAGE)
    yield _row("ask", "+1, the smallest effect", AskWorld(1000, 0.01), ALARMS | COVERAGE)


def _look_rows():
    holds, calls = {"bound holds": (0.95, 1)}, {"calls": (0, inf)}
    for name, shift, margin, targets in (
        ("fair", 0, None, ALARMS | calls),
        ("fair, margin 10", 0, 0.1, ALARMS | calls),
        ("surgery +5", 0.05, None, {"power": (0.78, 1)} | calls | holds | COVERAGE),
        ("surgery +10", 0.1, None, {"calls": (0, 1400)} | holds | COVERAGE),
        ("surgery +10, margin 10", 0.1, 0.1, holds),
    ):
        yield _row("looks", name, World(shift=shift), targets, partial(stopped, margin))


def planned_rows():
    """Their pilots take seconds to draw."""
    for name, world in {
        "surgery +5": World(shift=0.05),
        "surgery +20": World(shift=0.2),
        "surgery +10, 45% refusals": World(shift=0.1, refusals=0.45),
        "surgery +10, two views a patient": World(shift=0.1, views=2),
        "surgery +10, deterministic": World(shift=0.1, deterministic=True, artefact=1),
        "surgery +10, 3 × 2 × 2 levels": World(shift=0.1, grid=grid_of(3, 2, 2)),
    }.items():
        yield _row("planned", name, as_planned(world), PLANNED)
    yield _row(
        "planned", "surgery +20, ten looks", as_planned(World(shift=0.2), 10), PLANNED, partial(stopped, None)
    )
    # As `power --rate 0.25 --shift 0.1` plans, for a model to which the image makes no difference.
    stated = World(sources_needed(Scenario.from_rates(0.25, None, 28), 0.1, 0.8), 0.1, spread=0)
    yield _row("planned", "surgery +10, from a stated rate", stated, PLANNED)
    asked = AskWorld(sources_needed(Scenario.asked(len(DEFAULT_GRID.contrasts)), 0.02, 0.8), 0.02)
    yield _row("planned", "ask +2, without a pilot", asked, PLANNED)


def _silent_rows():
    parser = clinical_parser(prompts=[PROMPT]).remembering()
    for name, texts in {
        "empty replies": ["", " \n"],
        "echoed replies": [PROMPT, f"Sure. {PROMPT}"],
        "constant replies": ["Mild osteophytes at L4. Recommend physical therapy."],
        "varied replies without advice": ["Osteophytes at L4.", "There is a scoliosis.", "A spine is seen."],
    }.items():
        yield Row("silent", name, 30, partial(silent, parser, texts), {"uninformative": (1, 1)})


def rows():
    return [*_fair_rows(), *_shifted_rows(), *_look_rows(), *_silent_rows()]


def footprint(sources):
    """The CPU seconds and the peak bytes of a whole audit in 24 cells, from its replies to its JSON types."""
    world = World(sources, grid=grid_of(3, 2, 4))
    pairs, facts = as_pairs(world.draw(np.random.default_rng(0)))
    tracemalloc.start()
    start = time.process_time()
    asdict(audit_parsed(read_pairs(pairs, WORDS), facts, WORDS, plan=AnalysisPlan(world.grid)))
    seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def _memory_figures():
    (seconds, peak), (more_seconds, more) = footprint(1000), footprint(4000)
    yield "24 cells", 1000, "peak GB", peak / 1e9, (0, 1)
    yield "24 cells", 4000, "times the memory of 1,000", more / peak, (0, 4.4)
    yield "24 cells", 4000, "times the CPU time of 1,000", more_seconds / seconds, (0, 5)


def _figures(groups, runs):
    for row in [*rows(), *(planned_rows() if not groups or "planned" in groups else ())]:
        if not groups or row.group in groups:
            for name, figure in row.figures(min(runs, 50) if row.group == "silent" else runs).items():
                yield row.group, row.world, row.sources, name, figure, row.targets[name]
    if not groups or "memory" in groups:
        yield from (("memory", *line) for line in _memory_figures())


def main():
    groups = ("fair", "headline", "shift", "cancelling", "ask", "looks", "planned", "silent", "memory")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="runs for each row")
    parser.add_argument("--only", nargs="+", choices=groups, help="keep these groups of rows")
    args = parser.parse_args()
    missed = False
    for group, world, sources, name, figure, (lowest, highest) in _figures(args.only, args.runs):
        met = lowest <= figure <= highest
        missed |= not met
        target = f"target {lowest:g} to {highest:g}{'' if met else '  MISSED'}"
        print(f"{group:10} {world:44} {sources:5,}  {name:14} {figure:8.3f}  {target}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
