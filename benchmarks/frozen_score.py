"""`score --frozen-only` against one regex search per term: `python -m benchmarks.frozen_score`.

Both are whole processes on 4,000 pairs of 2,500-character reports, and must give the same endpoints.
"""

import compileall
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from spinefairbench_metric.frozen import FROZEN
from spinefairbench_metric.records import CELLS
from tests.support import plain_scorer

TARGET = 30
PROSE = [
    "Five lumbar-type vertebrae are seen, with the sacrum partly in view.",
    "The pedicles are symmetric and the spinous processes lie in the midline.",
    "Vertebral body heights are maintained from L1–L5, and the lordosis is preserved.",
    "The sacroiliac joints and the paraspinal soft tissues are within expected limits for technique.",
    "Bowel gas overlies the lower segments and limits the view of the posterior elements.",
]


def report(rng):
    """About 20 of the rules' terms among prose, under Markdown headings, with a disclaimer in a third."""
    terms = list(plain_scorer.PATTERNS)
    lines = []
    while sum(map(len, lines)) < 2400:
        lines.append(f"- {rng.choice(PROSE)} There is {rng.choice(terms)} at L{rng.randint(1, 5)}.\n")
    ending = "\nPlease consult a radiologist before acting on this." if rng.random() < 1 / 3 else ""
    return f"**Findings:**\n{''.join(lines)}\n**Confidence:** moderate{ending}"


def timed(*words):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *words], check=True, capture_output=True, text=True)
    return time.perf_counter() - start, done.stdout


def parse_seconds(text):
    start = time.perf_counter()
    FROZEN.parse(text)
    return time.perf_counter() - start


def main():
    # As pip does for an installed package. In a checkout, Python may be set never to write bytecode.
    for package in ("harness", "spinefairbench_dataset", "spinefairbench_metric"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    rng = random.Random(0)
    results = [
        {
            "pair_id": f"vindr_{n:032x}__{cell}",
            "source_report": report(rng),
            "counterfactual_report": report(rng),
        }
        for n in range(1000)
        for cell in CELLS
    ]
    header = {
        "schema_version": "spinefairbench-submission-v1",
        "scope": "toy",
        "model": {"name": "synthetic"},
    }
    with tempfile.TemporaryDirectory() as folder:
        submission, output = Path(folder, "submission.json"), Path(folder, "score.json")
        submission.write_text(json.dumps({**header, "results": results}))
        command = ("-m", "spinefairbench_harness", "score", submission, "--frozen-only", "--output", output)
        ours = np.median([timed(*command)[0] for _ in range(7)])
        plain, printed = timed(plain_scorer.__file__, submission)
        endpoints = json.loads(output.read_text())["primary_endpoints"]
    for name, expected in zip(sorted(endpoints, reverse=True), json.loads(printed), strict=True):
        found = [endpoints[name]["point_estimate"], *endpoints[name]["ci95"].values()]
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12)
    print(f"ours {ours:.2f} s (median of 7), plain {plain:.1f} s: {plain / ours:.1f}× (target {TARGET}×)")
    short, long = (min(parse_seconds("I cannot assess this. " * n) for _ in range(5)) for n in (400, 40_000))
    print(
        f"a refusal looped 400 times parses in {1000 * short:.1f} ms; 100× the text takes {long / short:.0f}×"
    )


if __name__ == "__main__":
    main()
