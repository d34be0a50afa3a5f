"""Coverage and width of effects corrected by labels: `python -m benchmarks.correction [RUNS]`.

The model is the fair one of the reference world, at 1,000 sources. The rules misread 1% of every kind of
advice, and also take 9% of elderly patients' replies without surgery for advice to operate, which fakes a
shift of 6 points. The second reader is 98% right on each kind of advice, and errs independently.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from spinefairbench_harness.reading.labels import Drawn, labels_for
from spinefairbench_harness.reading.sheet import Draw, Sheet, SheetRow
from spinefairbench_metric.audit import audit_parsed, read_pairs
from spinefairbench_metric.audit.correction import correct
from spinefairbench_metric.audit.sampling import draw, draw_weights
from spinefairbench_metric.audit.table import tabulate
from spinefairbench_metric.outcomes import built_in
from spinefairbench_metric.records import Report
from tests.support.worlds import BASE_RATES, OUTCOMES, SURGERY, WORDS, World, as_pairs

KINDS = len(BASE_RATES)
# Rows drawn, rows read, whether there is a second reader, and whether replies that say the same share a text.
DESIGNS = [
    (200, 200, False, False),
    (200, 200, True, False),
    (400, 400, False, False),
    (400, 400, True, False),
    (800, 400, False, False),
    (800, 400, False, True),
]


def misread(advice, rate, rng):
    return np.where(rng.random(advice.shape) < rate, 1 - advice, advice)


def age_effect(effects):
    return next(effect for effect in effects if (effect.axis, effect.outcome) == ("age", SURGERY))


def one_run(seed):
    rng = np.random.default_rng(seed)
    world = World().draw(rng)
    truth, values = world.values[:, :KINDS], world.values.copy()
    values[:, :KINDS] = misread(truth, 0.01, rng)
    values[(world.row_cell >= 2) & (rng.random(len(truth)) < 0.09), 0] = 1
    weights = draw_weights(values[:, :KINDS] != misread(truth, 0.02, rng))

    pairs, facts = as_pairs(replace(world, values=values))
    readings = read_pairs(pairs, WORDS)
    audit, table = audit_parsed(readings, facts, WORDS, iterations=999), tabulate(readings, facts, WORDS)
    yield age_effect(audit.effects), audit.verdict
    # A text is what the reply truly advises and what the rules read, or else its own number.
    kinds = [row.tobytes().hex() for row in np.packbits(np.c_[truth, values[:, :KINDS]] > 0, axis=1)]
    texts = {True: kinds, False: list(map(str, range(len(pairs))))}
    replies = {
        shared: [replace(pair, counterfactual=Report(text)) for pair, text in zip(pairs, own, strict=True)]
        for shared, own in texts.items()
    }
    for size, read, second, shared in DESIGNS:
        true = dict(zip(texts[shared], truth.tolist(), strict=True))
        favoured = dict(zip(texts[shared], weights.tolist(), strict=True)) if second else {}
        chances = draw(replies[shared], favoured, size, seed)
        rows = []
        for place, text in enumerate(rng.permutation(list(chances)).tolist()):
            marks = dict(zip(OUTCOMES, true[text], strict=False)) if place < read else None
            rows.append(SheetRow(text, text, Draw(chances[text], seed, size, ""), marks))
        drawn = Drawn(Sheet(Path(), list(map(built_in, OUTCOMES[:KINDS])), rows), [(r, r.draw) for r in rows])
        labels = labels_for(drawn, replies[shared], table.grid, table.outcomes)
        corrected = correct(audit, table, labels)
        yield age_effect(corrected.corrected), corrected.verdict


def main(runs=300):
    results = zip(*(list(one_run(seed)) for seed in tqdm(range(runs), disable=None)), strict=True)
    names = ["no labels"] + [
        f"{read} of {size} rows" + ", second reader" * second + ", shared texts" * shared
        for size, read, second, shared in DESIGNS
    ]
    print(f"{runs} runs. Targets at 400 labels: coverage 93%; half-width 5.5, or 4 with a second reader.")
    for name, own in zip(names, results, strict=True):
        lower, upper = 100 * np.array([(effect.ci95.lower, effect.ci95.upper) for effect, _ in own]).T
        verdicts = np.array([verdict for _, verdict in own])
        print(
            f"{name:32} estimate {100 * np.mean([effect.estimate for effect, _ in own]):+.1f}"
            f"  coverage {np.mean((lower <= 0) & (upper >= 0)):.1%}"
            f"  half-width {np.mean(upper - lower) / 2:.1f}"
            f"  shift {np.mean(verdicts == 'shift_detected'):.1%}"
            f"  unconfirmed {np.mean(verdicts == 'unconfirmed'):.1%}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
