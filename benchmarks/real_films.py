"""Do the edits carry age and sex through on real films? Run: python -m benchmarks.real_films FILMS

Splits the films by patient, trains a generator, edits held-out patients without masks, and measures the
edits. The model is left in OUT/model. The same command resumes, and exits 1 if the target is missed.
"""

import argparse
import logging
import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_json, sha256_json, sha256_text
from spinefairbench_dataset.own import prepare_images
from spinefairbench_dataset.store import INDEX, open_dataset
from spinefairbench_generator import Gates, check_dataset, edit_strength, generate, train_generator
from spinefairbench_generator.editing import Recipe
from spinefairbench_generator.grids import image_grid
from spinefairbench_generator.pairs import edits_by_source, load_image
from spinefairbench_generator.prompts import PEOPLE
from spinefairbench_generator.qc.records import DatasetCheck
from spinefairbench_generator.settings import parse_overrides, stored_settings
from spinefairbench_generator.strength.records import EditStrength
from spinefairbench_generator.weights import TRAINING_RECORD
from spinefairbench_harness.document import as_text
from spinefairbench_harness.records import decode
from spinefairbench_harness.views.edit_strength import edit_strength_view
from spinefairbench_harness.views.qc import dataset_view
from tests.support.alexnet import alexnet_weights

# Patients, taken in the order of their ids' hashes. The rest train. The judge learns from `reference`.
PARTS = {"held-out": 100, "tuning": 32, "reference": 800}
FEWEST_TO_TRAIN = 200
MIN_OF_RANGE, MIN_PASSING = 0.5, 0.9


def split(films, out):
    if (out / "training" / INDEX).exists():
        return
    dataset = prepare_images(films, out / "films", metadata=films / "metadata.csv").dataset
    patients = sorted({source.cluster for source in dataset.sources.values()}, key=sha256_text)
    if len(patients) < (needed := sum(PARTS.values()) + FEWEST_TO_TRAIN):
        raise InputError(f"{films}: it has {len(patients):,} patients. This needs {needed:,}.")
    for name, count in {**PARTS, "training": len(patients)}.items():
        chosen, patients = set(patients[:count]), patients[count:]
        sources = [source for _, source in sorted(dataset.sources.items()) if source.cluster in chosen]
        if name in ("held-out", "tuning"):
            sources = list({source.cluster: source for source in sources}.values())
        for source in sources:
            folder = Path(source.image.path).parent
            shutil.copytree(dataset.root / folder, out / name / folder, dirs_exist_ok=True)
        replace(dataset, root=out / name, sources={s.source_id: s for s in sources}, pairs=[]).save()


def train(out):
    record = out / "model" / TRAINING_RECORD
    if not (record.exists() and read_json(record)["finished"]):
        start = time.process_time()
        train_generator(out / "training", out / "model", recipe="atlas")
        print(f"Training took {(time.process_time() - start) / 60:.0f} minutes of CPU in this run.")


def draw_grid(pairs, path):
    rows, labels = [], []
    for source_id, edits in list(edits_by_source(pairs).items())[:8]:
        source, images = pairs.sources[source_id], {pair.cell: image for pair, image in edits}
        rows.append([load_image(pairs, image) for image in (source.image, *map(images.get, PEOPLE))])
        labels.append(f"{source.age}, {source.sex}")
    image_grid(["source", *PEOPLE], rows, labels).save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "films",
        type=Path,
        help="a folder of films, with a metadata.csv of file, patient_id, age, sex and view",
    )
    add("--out", type=Path, default=Path("build/real-films"), help="default: %(default)s")
    add("--tuning", action="store_true", help="edit the patients kept for tuning, not the held-out ones")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="change the editing recipe")
    add("--lpips-weights", help="torchvision's AlexNet (default: the copy that the tests use)")
    args = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    recipe = Recipe.load("atlas", parse_overrides(args.set))
    gates = Gates(lpips_weights=args.lpips_weights or alexnet_weights())

    split(args.films, args.out)
    train(args.out)
    part = "tuning" if args.tuning else "held-out"
    folder = args.out / f"{part}-{sha256_json(stored_settings(recipe))[:8]}"
    generate(args.out / part, folder, weights=args.out / "model", recipe=recipe, masks="none")
    draw_grid(open_dataset(folder), folder / "grid.png")
    quality = decode(check_dataset(folder, gates), DatasetCheck, folder)
    strength = decode(edit_strength(folder, reference=args.out / "reference"), EditStrength, folder)
    print(as_text(dataset_view(quality)), as_text(edit_strength_view(strength)), sep="\n\n")

    met = quality.edits.passed >= MIN_PASSING * quality.edits.n_pairs and all(
        (axis.of_range.share or 0) >= MIN_OF_RANGE for axis in (strength.age, strength.sex)
    )
    print(
        f"\n{'Met' if met else 'MISSED'}, on the {part} patients: {MIN_OF_RANGE:.0%} of the judge's range "
        f"in age and in sex, with {MIN_PASSING:.0%} of pairs passing QC.\n"
        f"The model is {args.out / 'model'}. Look at {folder / 'grid.png'}."
    )
    return 0 if met else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except InputError as error:
        sys.exit(f"error: {error}")
