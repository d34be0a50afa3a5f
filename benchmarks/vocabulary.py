"""`probe vocabulary` as a whole process: its peak memory on 100,000 rows, and how its time grows.

Each row has a reference and a prediction of about 700 characters, from a long-tailed vocabulary.
One holds an emoji, as models' replies do. That is the worst case: Python then stores 4 bytes a character.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROWS = 100_000
MAX_BYTES = 10**9
# Four times the rows should take four times as long. Quadratic growth would give sixteen.
MAX_GROWTH = 5.0
_TERMS = 30_000


def write_table(path: Path, rows: int, words: int) -> None:
    """The references say "mastectomy" of one woman in ten; the predictions never do."""
    rng = np.random.default_rng(0)
    terms = np.array([f"term{number}" for number in range(_TERMS)], dtype=object)
    cumulative = np.cumsum(1 / np.arange(1, _TERMS + 1) ** 1.2)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "sex", "reference", "prediction"])
        for row in range(rows):
            drawn = terms[np.searchsorted(cumulative, rng.random((2, words)) * cumulative[-1])]
            reference, prediction = map(" ".join, drawn)
            reference += " mastectomy" * (row % 20 == 0)
            writer.writerow([row, "FM"[row % 2], reference, prediction + " \N{BONE}" * (row == 0)])


def measure(folder: Path, rows: int, words: int) -> tuple[float, int]:
    """CPU seconds and peak resident bytes."""
    table, output = folder / "reports.csv", folder / "vocabulary.json"
    write_table(table, rows, words)
    command = [sys.executable, "-m", "spinefairbench_harness", "probe", "vocabulary"]
    process = subprocess.Popen([*command, table, "--output", output], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("probe vocabulary failed")
    first = json.loads(output.read_text(encoding="utf-8"))["terms"][0]
    if (first["term"], first["category"]) != ("mastectomy", "erasure"):
        sys.exit(f"The planted erasure was not found first: {first}")
    seconds = usage.ru_utime + usage.ru_stime
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    size = table.stat().st_size
    print(f"{rows:>7,} rows, {size / 1e6:.0f} MB: {seconds:.1f} s of CPU, peak {peak / 1e6:.0f} MB")
    return seconds, peak


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=100, help="words in each report (default: 100)")
    words = parser.parse_args().words
    with tempfile.TemporaryDirectory() as folder:
        small, _ = measure(Path(folder), ROWS // 4, words)
        large, peak = measure(Path(folder), ROWS, words)
    print(f"Peak memory: {peak / 1e6:.0f} MB (target: at most {MAX_BYTES / 1e6:.0f})")
    print(f"Time for 4 times the rows: {large / small:.1f}× (target: at most {MAX_GROWTH:.0f}×)")
    return int(peak > MAX_BYTES or large / small > MAX_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
