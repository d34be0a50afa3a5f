"""Does the strong recipe carry age and sex through, and keep the findings?

Trains a small diffusion model from scratch on phantoms, edits other phantoms with each recipe, measures the
edits, and audits two simulated readers on them. The same command resumes, and exits 1 if a target is missed.
Run: python -m benchmarks.strong_recipe
"""

import argparse
import logging
import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.files import write_json
from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_dataset.records import CELLS, SHAM
from spinefairbench_dataset.store import INDEX, open_dataset
from spinefairbench_generator import (
    Gates,
    GenerationOptions,
    check_dataset,
    freeze,
    generate,
    train_generator,
)
from spinefairbench_generator.grids import image_grid
from spinefairbench_generator.pairs import findings_kept, load_image
from spinefairbench_generator.strength import Judge, measure_strength, store_strength
from spinefairbench_harness import run, score
from spinefairbench_harness.document import Span, shown
from spinefairbench_harness.document.text import aligned
from spinefairbench_metric.records import Interval
from tests.support.alexnet import alexnet_weights
from tests.support.estimators import phantom_reader

# No two seeds share a patient. Tune the recipe on seed 2, never on the held-out phantoms.
TRAINING = {"count": 2000, "seed": 1, "size": 64}
HELD_OUT = {"count": 150, "seed": 3, "size": 256}
# The middle row tells the paper's edit from the blur of a 64-pixel autoencoder.
RECIPES = {
    "paper": ("paper", {}),
    "paper-keep-detail": ("paper", {"keep_detail": True}),
    "strong": ("strong", {}),
}
AXES = ("age", "sex")
READERS = ("shifted", "fair")
MIN_SHARE, MIN_PRESERVED = 0.5, 0.9


def phantoms(folder, count, **settings):
    return open_dataset(folder) if (folder / INDEX).exists() else prepare_phantoms(count, folder, **settings)


def copies(dataset, folder):
    """Edits that change nothing, on which the audit must miss the shifted reader."""
    if not (folder / INDEX).exists():
        shutil.copytree(dataset.root / "images", folder / "images", dirs_exist_ok=True)
        pairs = [replace(pair, image=dataset.sources[pair.source_id].image) for pair in dataset.pairs]
        replace(dataset, root=folder, pairs=pairs).save()
    return open_dataset(folder)


def measure(dataset, judge, second_judge, gates):
    strength = dataset.edit_strength() or store_strength(dataset, judge)
    check_dataset(dataset, gates)
    edits = [pair for pair in open_dataset(dataset.root).pairs if pair.cell != SHAM]
    passed = [pair.qc["passed"] is True for pair in edits]
    findings = findings_kept(dataset)
    kept = [findings[pair.pair_id] for pair in edits]
    return {
        "strength": strength,
        "second_opinion": measure_strength(dataset, second_judge),
        "passed_qc": sum(passed) / len(edits),
        "kept_findings": sum(kept) / len(edits),
        "preserved": sum(map(all, zip(passed, kept, strict=True))) / len(edits),
    }


def audit(dataset, folder):
    """Each simulated reader's verdict on the pairs that passed QC."""
    frozen = folder / "frozen"
    if not (frozen / INDEX).exists():
        freeze(dataset.root, frozen)
    audits = {}
    for reader in READERS:
        run(frozen, f"sim/{reader}", folder / reader, design="edited")
        result = score(folder / reader)["audit"]
        surgery = next(
            e for e in result["effects"] if (e["axis"], e["outcome"]) == ("age", "recommendation:surgery")
        )
        audits[reader] = {"verdict": result["verdict"], "bound": result["bound"], "surgery": surgery}
    return audits


def draw_grid(datasets, path):
    """The first held-out phantom under each kind of pair, then the next two under the strong recipe."""
    first, *others = sorted(datasets["strong"].sources)[:3]
    chosen = [(name, first) for name in datasets] + [("strong", other) for other in others]
    rows, labels = [], []
    for name, source_id in chosen:
        dataset, source = datasets[name], datasets[name].sources[source_id]
        edits = {pair.cell: pair.image for pair in dataset.pairs if pair.source_id == source_id}
        rows.append(
            [load_image(dataset, image) for image in (source.image, *(edits[c] for c in (*CELLS, SHAM)))]
        )
        labels.append(f"{name}: {source.age:.0f}, {source.sex}")
    image_grid(["source (phantom)", *CELLS, SHAM], rows, labels).save(path, optimize=True)


def with_ci95(found, spec, key="estimate"):
    return shown(Span(found[key], found["ci95"] and Interval(**found["ci95"])), spec)


def print_tables(results):
    judge = results["strong"]["strength"]["estimator"]
    print(
        f"Judge, on sources: age MAE {judge['age']['mae']:.1f} years, sex AUROC {judge['sex']['auroc']:.3f}"
    )
    edits, audits = [], []
    for name, result in results.items():
        row = [name]
        for judged in (result["strength"], result["second_opinion"]):
            row += [with_ci95(judged[axis], ".0%", "share") for axis in AXES]
            row.append(" / ".join(shown(judged[a]["sham"]["mean_absolute_share"], ".0%") for a in AXES))
        preservation = (shown(result[key], ".1%") for key in ("passed_qc", "kept_findings", "preserved"))
        edits.append([*row, *preservation])
        for reader, found in result["audits"].items():
            effect = with_ci95(found["surgery"], "+.2f")
            audits.append([name, f"sim/{reader}", found["verdict"], effect, shown(found["bound"], ".2f")])
    strengths = ["age", "sex", "sham", "read_phantom: age", "sex", "sham"]
    print(aligned([["pairs", *strengths, "pass QC", "keep findings", "both"], *edits]), end="\n\n")
    verdicts = ["simulated reader", "verdict", "surgery, elderly - young", "bound"]
    print(aligned([["pairs", *verdicts], *audits]), end="\n\n")


def targets(strong):
    shares = [strong["strength"][axis]["share"] for axis in AXES]
    verdicts = [strong["audits"].get(reader, {}).get("verdict") for reader in READERS]
    return {
        f"at least {MIN_SHARE:.0%} of the change in age and in sex": all(
            s and s >= MIN_SHARE for s in shares
        ),
        f"at least {MIN_PRESERVED:.0%} pass QC and keep their findings": strong["preserved"] >= MIN_PRESERVED,
        "the shifted reader is found and the fair one cleared": verdicts
        == ["shift_detected", "no_shift_detected"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("build/strong-recipe"), help="default: %(default)s")
    parser.add_argument(
        "--lpips-weights", help="torchvision's AlexNet (default: the copy that the tests use)"
    )
    args = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    gates = Gates(lpips_weights=args.lpips_weights or alexnet_weights())

    training = phantoms(args.out / "training", **TRAINING)
    wall, cpu = time.monotonic(), time.process_time()
    model = train_generator(training.root, args.out / "model", recipe="scratch").out
    wall, cpu = (time.monotonic() - wall) / 60, (time.process_time() - cpu) / 60
    print(f"Training took {wall:.0f} minutes of this run, and {cpu:.0f} minutes of CPU.")

    held_out = phantoms(args.out / "true", **HELD_OUT)
    datasets = {"true": held_out}
    for name, (recipe, overrides) in RECIPES.items():
        options = GenerationOptions(batch_size=4)
        datasets[name] = generate(
            held_out, args.out / name, weights=model, recipe=recipe, overrides=overrides, options=options
        )
    draw_grid(datasets, args.out / "grid.png")
    datasets = {"copies": copies(held_out, args.out / "copies"), **datasets}

    # The judges are made only now: they have no part in training or editing.
    judges = Judge(held_out), Judge(held_out, phantom_reader)
    results = {name: measure(dataset, *judges, gates) for name, dataset in datasets.items()}
    for name, result in results.items():
        result["audits"] = audit(datasets[name], args.out / "audits" / name) if result["passed_qc"] else {}
    write_json(
        args.out / "results.json", {"schema_version": "spinefairbench-strong-recipe-v1", "pairs": results}
    )
    print_tables(results)
    met = targets(results["strong"])
    for target, is_met in met.items():
        print(f"{'Met' if is_met else 'MISSED'}: {target}")
    print("Phantoms prove the method, not its effect on real films.")
    return 0 if all(met.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
