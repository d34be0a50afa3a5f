"""The controls of `edit-strength` and `qc`, on phantoms: python -m benchmarks.edit_strength_controls

Identical copies should deliver about 0% of the intended change, and true counterfactuals about 100%.
Both should pass QC. It takes a few minutes on a CPU.
"""

import tempfile
from dataclasses import replace

from spinefairbench_dataset.phantoms import prepare_phantoms, read_phantom
from spinefairbench_generator.pairs import load_image
from spinefairbench_generator.qc import Gates, check_dataset
from spinefairbench_generator.strength import Judge, measure_strength
from spinefairbench_harness.cli.edit_strength import estimator_summary, percent
from spinefairbench_harness.document.terminal import table
from tests.support.alexnet import alexnet_weights

SOURCES = 150


def reading_accuracy(phantoms):
    sources = list(phantoms.sources.values())
    read = [(read_phantom(load_image(phantoms, source.image)), source) for source in sources]
    error = sum(abs(reading.age - source.age) for reading, source in read) / len(read)
    sexes = sum(reading.sex == source.sex for reading, source in read)
    findings = sum(reading.labels == source.labels for reading, source in read)
    return f"read_phantom, of {len(read)}: sex right {sexes}, findings right {findings}; age MAE {error:.1f}"


def main():
    with tempfile.TemporaryDirectory() as folder:
        true = prepare_phantoms(SOURCES, folder)
        print(reading_accuracy(true))
        copies = replace(true, pairs=[replace(p, image=true.sources[p.source_id].image) for p in true.pairs])
        judge, gates = Judge(true), Gates(lpips_weights=alexnet_weights())
        rows = []
        for name, target, dataset in (
            ("Identical copies", "0%", copies),
            ("True counterfactuals", "100%", true),
        ):
            result, quality = measure_strength(dataset, judge), check_dataset(dataset, gates)["edits"]
            shares = [
                percent(share)
                for axis in ("age", "sex")
                for share in (result[axis], result[axis]["of_range"])
            ]
            rows.append((name, target, *shares, f"{quality['passed']} of {quality['n_pairs']}"))
    print(estimator_summary(result))
    print(table(("Edit", "Target", "Age share", "of range", "Sex share", "of range", "Pass QC"), rows))


if __name__ == "__main__":
    main()
