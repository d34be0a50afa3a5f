"""The peak memory of `run` at 8,000 and at 80,000 calls: `python -m benchmarks.run_memory`.

Both are whole processes on 1,000 sources, with 32 calls in flight. The model is a function that returns a
2,500-character report at once, to keep the run short. Planning, threads and the ledger are the real ones.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.tiny_dataset import tiny_dataset

SOURCES = 1000
TARGET = 1.25
RUN = """
import resource, sys
from spinefairbench_harness import run

def model(request):
    return f"{request.seed} " + "Vertebral body heights and disc spaces are maintained. " * 45

status = run(sys.argv[1], model, sys.argv[2], repeats=int(sys.argv[3]), concurrency=32)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(status.answered, peak >> (20 if sys.platform == "darwin" else 10))
"""


def peak_mebibytes(data, out, repeats):
    words = [sys.executable, "-c", RUN, data, out, str(repeats)]
    answered, peak = map(int, subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout.split())
    if answered != 8 * SOURCES * repeats:
        sys.exit(f"Only {answered:,} calls were answered.")
    return peak


def main():
    with tempfile.TemporaryDirectory() as root:
        data = tiny_dataset(Path(root, "data"), SOURCES).root
        small, large = (peak_mebibytes(data, Path(root, str(repeats)), repeats) for repeats in (1, 10))
    print(
        f"peak memory {small} MiB at 8,000 calls, {large} MiB at 80,000: "
        f"{large / small:.2f}× (target: flat, under {TARGET}×)"
    )


if __name__ == "__main__":
    main()
