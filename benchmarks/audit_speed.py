"""The audit's statistics against `score --frozen-only`, and their growth: `python -m benchmarks.audit_speed`.

The statistics are all that `audit` does after parsing but the wording test, at 10,000 resamples, with their
imports and the building of the `audit` block. Times are CPU seconds, the best of three fresh processes.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.worlds import World, write_submission

# Brings a report to about 2,500 characters.
FILLER = " The psoas shadows are visible on both sides of the column." * 40

STATISTICS = """
import dataclasses, functools, json, sys, time
from spinefairbench_harness.reading.inputs import load_reports
from spinefairbench_metric.clinical import clinical_parser
from spinefairbench_metric.records import SourceFacts

reports, parser = load_reports(sys.argv[1]), clinical_parser()
# Parsing is not timed, so reports that differ only in padding need be parsed only once.
parse = functools.cache(parser.parse)
texts = (reply.text for pair in reports.pairs for reply in (pair.source, pair.counterfactual))
parsed = {text: parse(text.partition(" The psoas")[0] + "\\n" + text.partition("\\n")[2]) for text in texts}
parser = dataclasses.replace(parser, parse=parsed.__getitem__)
facts = {
    name: SourceFacts(None, "ab"[n % 2], 20 + n % 70, ("female", "male")[n % 3 > 0], "al"[n % 5 > 0])
    for n, name in enumerate(reports.facts)
}

start = time.process_time()
from spinefairbench_metric.audit import audit_parsed, read_pairs
dataclasses.asdict(audit_parsed(read_pairs(reports.pairs, parser), facts, parser))
print(json.dumps(time.process_time() - start))
"""


def measure(*words):
    """A fresh Python's stdout, CPU seconds and peak memory in bytes."""
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | threads) as process:
        out = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("The measured process failed.")
    return out, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main():
    with tempfile.TemporaryDirectory() as folder:
        small, large = (
            write_submission(Path(folder, f"{sources}.json"), World(sources), filler=FILLER)
            for sources in (1000, 10_000)
        )
        score = ("-m", "spinefairbench_harness", "score", small, "--frozen-only")
        frozen = min(measure(*score, "--output", Path(folder, "score.json"))[1] for _ in range(3))
        seconds = min(json.loads(measure("-c", STATISTICS, small)[0]) for _ in range(3))
        runs = [measure("-c", STATISTICS, large) for _ in range(3)]
    growth, peak = min(json.loads(out) for out, _, _ in runs) / seconds, max(peak for *_, peak in runs)
    print(f"score --frozen-only, 4,000 pairs: {frozen:.2f} s")
    print(f"statistics, 4,000 pairs: {seconds:.2f} s, {seconds / frozen:.1f}x that (target: at most 3x)")
    print(f"statistics, 40,000 pairs: {growth:.1f}x the time (target: about 10x at most)")
    print(f"peak memory at 40,000 pairs, reports included: {peak / 1e9:.2f} GB (target: under 1 GB)")


if __name__ == "__main__":
    main()
