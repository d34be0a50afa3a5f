"""How often `mitigate` puts a planted shift in the right place, over fresh sets of phantoms."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_harness import mitigate
from spinefairbench_harness.document.text import aligned

TRUTH = {"sim/shifted": "advice", "sim/misreading": "reading", "sim/fair": None}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", type=int, default=120, help="phantoms in each run")
    parser.add_argument("--runs", type=int, default=5, help="runs of each simulated reader")
    args = parser.parse_args()

    loci: dict[str, Counter[str | None]] = {model: Counter() for model in TRUTH}
    for seed in range(args.runs):
        with tempfile.TemporaryDirectory() as scratch:
            data = prepare_phantoms(args.sources, Path(scratch, "data"), seed=seed, size=128).root
            for model in TRUTH:
                out = Path(scratch, model)
                result = mitigate(data, model, out, design="stated", source_calls=False).result
                assert result
                loci[model][result["locus"]] += 1

    rows = [
        [model, truth, ", ".join(f"{locus} {n}" for locus, n in loci[model].most_common())]
        for model, truth in TRUTH.items()
    ]
    print(f"{args.runs} runs of {args.sources} sources, stated design")
    print(aligned([["simulated reader", "true locus", "found"], *rows]))


if __name__ == "__main__":
    main()
