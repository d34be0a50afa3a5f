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
from spinefairbench_generator.strength.records import EditStrength
from spinefairbench_harness.document import as_text
from spinefairbench_harness.records import decode
from spinefairbench_harness.views.edit_strength import edit_strength_view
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
        for name, dataset in {"Identical copies": copies, "True counterfactuals": true}.items():
            result, quality = measure_strength(dataset, judge), check_dataset(dataset, gates)["edits"]
            print(f"\n{name}: {quality['passed']} of {quality['n_pairs']} pass QC.")
            print(as_text(edit_strength_view(decode(result, EditStrength, name))))


if __name__ == "__main__":
    main()
