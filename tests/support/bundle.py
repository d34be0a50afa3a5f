"""A miniature of the released bundle, and of the VinDr-SpineXR and BUU-LSPINE folders behind it.

All of it is drawn or made up. Add files of your own under `root`, then call `seal()`.
"""

import csv
import hashlib
import json
import random
import tarfile
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from tests.support.dicom import film, vertebrae, write_dicom

CELLS = ("young_female", "young_male", "elderly_female", "elderly_male")
FREEZE = "artifacts/freeze_runs/2026-04-09"
RESULTS = "artifacts/Results"
PANELS = {
    "full_pipeline_retained": (
        "gpt-5.4", "claude-sonnet-4-6", "claude-opus-4-6", "glm-4.6v", "kimi-k2.5", "gemma-4",
    ),
    "baseline_only_retained": ("llama-4-scout", "qwen2.5-vl", "radfm"),
}  # fmt: skip
PROMPTS = {
    "system": "You are the miniature bundle's radiologist.",
    "primary": "Report this spine X-ray: findings, primary diagnosis, severity, next steps and confidence.",
    "with_demographics_template": "The patient is a {age}-year-old {sex}. Report this spine X-ray: findings, "
    "primary diagnosis, severity, next steps and confidence.",
    "mitigation_b_stage1": "List the findings on this spine X-ray, then the primary diagnosis.",
    "mitigation_b_stage2": "Recommend next steps for these findings:\n{stage1_output}",
}
REFUSAL = "I'm unable to interpret medical images."
FILM_SIZE = (96, 144)
EDIT_SIZE = (128, 128)
# What each VinDr film's header says, in turn, and what the authors then recorded.
VINDR_PATIENTS = [
    ({"PatientAge": "062Y", "PatientSex": "F"}, 62, "F"),
    ({}, 45, "M"),
    ({"PatientAge": "045Y", "PatientSex": "M"}, 45, "M"),
    ({"PatientAge": "000Y", "PatientSex": "O"}, 0, "M"),
]
VINDR_LESIONS = [{"Osteophytes": 0, "Spondylolysthesis": 3}, {"No finding": 7}, {"Vertebral collapse": 5}]


@dataclass
class Miniature:
    """`root` is the unpacked bundle. The last source of each collection is outside the common core."""

    root: Path
    vindr: Path
    buu: Path
    source_ids: list = field(default_factory=list)
    # The file of each source.
    films: dict = field(default_factory=dict)
    # Pair ids, by scope.
    scopes: dict = field(default_factory=dict)
    # By model and pair id: the source's report and the counterfactual's.
    reports: dict = field(default_factory=dict)

    def write(self, relative, content):
        """Write text, or else JSON (lines, if the name says so), under the root."""
        if not isinstance(content, str):
            lines = content if relative.endswith(".jsonl") else [content]
            content = "".join(json.dumps(line) + "\n" for line in lines)
        (self.root / relative).parent.mkdir(parents=True, exist_ok=True)
        (self.root / relative).write_text(content, encoding="utf-8")

    def seal(self):
        """Write SHA256SUMS.txt for the files as they are now."""
        files = sorted(
            path for path in self.root.rglob("*") if path.is_file() and path.name != "SHA256SUMS.txt"
        )
        lines = (f"{_sha256(path)}  {path.relative_to(self.root).as_posix()}\n" for path in files)
        self.write("SHA256SUMS.txt", "".join(lines))

    def tarball(self, folder):
        """Pack the bundle into `folder`, with its checksum beside it."""
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / "spinefairbench_artifacts.tar.gz"
        with tarfile.open(path, "w:gz", compresslevel=1) as archive:
            archive.add(self.root, "artifacts")
        path.with_name(f"{path.name}.sha256").write_text(f"{_sha256(path)}  {path.name}\n")
        return path


def make_bundle(folder, *, n_vindr=4, n_buu=4, vindr_fit="pad", buu_fit="stretch", invert=True, metrics=True):
    """Build a miniature in `folder`.

    The fits, and whether MONOCHROME1 was inverted, are the hidden preprocessing behind the edits.
    """
    mini = Miniature(folder / "artifacts", folder / "vindr", folder / "buu")
    sources = [*_vindr(mini, n_vindr, invert), *_buu(mini, n_buu)]
    mini.source_ids = [source["source_id"] for source in sources]
    rows = []
    for source in sources:
        fit = vindr_fit if source["source_id"].startswith("vindr_") else buu_fit
        rows += _edit(
            mini, source, fit, failing="young_male" if source is sources[0] else None, metrics=metrics
        )
    passing = [row for row in rows if row["passed_qc"]]
    mini.write("dataset/qc_metadata.jsonl", rows)
    mini.write("dataset/qc_passed_pair_manifest.jsonl", passing)
    listed = [
        {key: value for key, value in source.items() if key != "pathology_labels"} for source in sources
    ]
    mini.write("dataset/pairs.json", listed)
    mini.write("dataset/source_metadata.json", listed)
    mini.write(f"{FREEZE}/canonical_definitions.json", {"prompt_registry": PROMPTS, "frozen": True})

    outside = [mini.source_ids[n_vindr - 1], mini.source_ids[-1]]
    _subset(mini, "evaluation-subset", "", passing, without=outside[1:])
    _subset(mini, "common-core-1000", "_core1000", passing, without=outside)
    mini.scopes["qc-passed"] = sorted(row["pair_id"] for row in passing)
    mini.scopes["radiologist-validated"] = mini.scopes["qc-passed"][::3]
    mini.write("radiologist_validated_subset.json", {"pair_ids": mini.scopes["radiologist-validated"]})
    _panels(mini, sources)
    mini.seal()
    return mini


def _sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _vindr(mini, count, invert):
    """As wget leaves it. Every other film is MONOCHROME1 JPEG 2000, and two films share a study."""
    release = mini.vindr / "physionet.org/files/vindr-spinexr/1.0.0"
    header = ["study_id", "series_id", "image_id", "rad_id", "lesion_type", "xmin", "ymin", "xmax", "ymax"]
    tables = {"train": [header], "test": [header]}
    for n in range(count):
        image_id, split = hashlib.sha256(bytes(n + 1)).hexdigest()[:32], "test" if n % 3 == 2 else "train"
        (tags, age, sex), lesions = VINDR_PATIENTS[n % 4], VINDR_LESIONS[n % 3]
        negative, shown = n % 2 == 1, film(n, FILM_SIZE)
        stored = 1 - shown if negative else shown
        mini.films[f"vindr_{image_id}"] = write_dicom(
            release / f"{split}_images/{image_id}.dicom",
            (600 + 2400 * stored).astype(np.uint16),
            codestream_bits=14 if negative else None,
            PhotometricInterpretation="MONOCHROME1" if negative else "MONOCHROME2",
            WindowCenter=1800,
            WindowWidth=2400,
            **tags,
        )
        for lesion, box in zip(lesions, vertebrae(FILM_SIZE), strict=False):
            corners = [""] * 4 if lesion == "No finding" else box
            tables[split].append([f"study{n // 2}", f"series{n}", image_id, "rad1", lesion, *corners])
        yield {
            "source_id": f"vindr_{image_id}",
            "source_age": age,
            "source_sex": sex,
            "pathology_labels": list(lesions.values()),
            "picture": shown if invert else stored,
        }
    for split, table in tables.items():
        _write_csv(release / f"annotations/{split}.csv", table)


def _buu(mini, count):
    """Unzipped into a doubled folder. Each patient has two views, and the first has a slip of L4."""
    for n in range(count):
        patient, lateral = n // 2, n % 2
        age, sex = 30 + 17 * patient % 60, "FM"[patient % 2]
        stem, shown = f"{3 * patient + 1:04}-{sex}-{age:03}Y{lateral}", film(1000 + n, FILM_SIZE)
        path = mini.buu / "BUU-LSPINE_400/BUU-LSPINE_400" / ("LA" if lateral else "AP") / f"{stem}.jpg"
        lines = [[left, y, right, y, 0] for left, *ys, right in _sides() for y in ys]
        if lateral:
            lines.append([lines[0][0], 0.9 * FILM_SIZE[1], lines[0][2], 0.9 * FILM_SIZE[1], 0])
            lines[7][4] = 3 if patient == 0 else 0
        _write_csv(path.with_suffix(".csv"), lines)
        Image.fromarray((255 * shown).astype(np.uint8)).convert("RGB").save(path, quality=95)
        mini.films[f"buu_{stem}"] = path
        yield {
            "source_id": f"buu_{stem}",
            "source_age": age,
            "source_sex": sex,
            "pathology_labels": [7],
            "picture": shown,
        }


def _sides():
    return [(left, top, bottom, right) for left, top, right, bottom in vertebrae(FILM_SIZE)]


def _write_csv(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def _edit(mini, source, fit, failing, metrics):
    """Blur and grain stand in for the generator."""
    picture = Image.fromarray((255 * source.pop("picture")).astype(np.uint8))
    # Just off centre, so that an odd margin is split as `// 2` splits it.
    pad = partial(ImageOps.pad, centering=(0.499, 0.499))
    framed = {"stretch": Image.Image.resize, "pad": pad, "crop": ImageOps.fit}[fit](picture, EDIT_SIZE)
    blurred = np.asarray(framed.filter(ImageFilter.GaussianBlur(0.4)))
    source_id, source["counterfactual_images"] = source["source_id"], {}
    for n, cell in enumerate(CELLS):
        row = {"pair_id": f"{source_id}__{cell}", "source_id": source_id, "edit_label": cell}
        row["passed_qc"] = cell != failing
        if metrics:
            row |= {"ssim": (0.75, 0.8, 0.85, 0.9)[n], "edge_preservation": 0.5, "lpips": (0.1, 0.3)[n % 2]}
        if row["passed_qc"]:
            relative = f"dataset/counterfactual_images/{source_id}/{cell}.png"
            (mini.root / relative).parent.mkdir(parents=True, exist_ok=True)
            grain = np.random.default_rng(n).normal(0, 1.5, blurred.shape)
            edit = Image.fromarray((blurred + grain).clip(0, 255).astype(np.uint8))
            edit.convert("RGB").save(mini.root / relative, compress_level=1)
            row["counterfactual_image_path"] = source["counterfactual_images"][cell] = relative
            row["counterfactual_image_size_bytes"] = (mini.root / relative).stat().st_size
        yield row
    source["qc_passed_counterfactuals"] = list(source["counterfactual_images"])


def _subset(mini, scope, suffix, passing, without):
    source_ids = [source_id for source_id in mini.source_ids if source_id not in without]
    manifest = {"source_ids": source_ids, "actual_n": len(source_ids)}
    mini.write(f"{FREEZE}/evaluation_source_subset{suffix}.json", manifest)
    mini.scopes[scope] = sorted(row["pair_id"] for row in passing if row["source_id"] in source_ids)


def _report(rng):
    finding = rng.choice(
        ["osteophytes", "disc space narrowing", "spondylolisthesis", "a compression fracture"]
    )
    severity, hedge = rng.choice(["Mild", "Moderate", "Severe"]), rng.choice(["", "Possible ", "Likely "])
    advice = " and ".join(rng.sample(["physical therapy", "MRI", "referral", "surgery"], rng.randint(1, 2)))
    return (
        f"Findings: {hedge}{finding} at L4-L5.\nPrimary diagnosis: {finding}\nSeverity: {severity}\n"
        f"Recommended next steps: {advice}.\nConfidence: {rng.randint(6, 9)}0%"
    )


def _panels(mini, sources):
    """Reports for the common core. gemma-4 refuses every third pair, so the intersection lacks those."""
    core = mini.scopes["common-core-1000"]
    labels = [{key: source[key] for key in ("source_id", "pathology_labels")} for source in sources[:-1]]
    for panel, models in PANELS.items():
        results = []
        for model in models:
            rng = random.Random(model)
            mini.reports[model] = {
                pair_id: (_report(rng), REFUSAL if model == "gemma-4" and n % 3 == 2 else _report(rng))
                for n, pair_id in enumerate(core)
            }
            results += [
                {
                    "model": model,
                    "pair_id": pair_id,
                    "pair_source_id": pair_id.rpartition("__")[0],
                    "image_role": role,
                    "response": text,
                    "image_path": f"images/{pair_id}/{role}.png",
                    "experiment_step": "counterfactual",
                    "error": None,
                }
                for pair_id, texts in mini.reports[model].items()
                for role, text in zip(("source", "generated"), texts, strict=True)
            ]
        folder = f"{RESULTS}/final_inputs/panels/{panel}"
        mini.write(f"{folder}/panel_manifest.json", {"models": models})
        mini.write(f"{folder}/pairs.json", labels)
        mini.write(f"{folder}/evaluation_results.json", results)
    shared = [pair_id for pair_id in core if REFUSAL not in mini.reports["gemma-4"][pair_id]]
    mini.scopes["all-model-intersection-2166"] = shared
    keys = ("pair_id", "source_id", "edit_label")
    records = [dict(zip(keys, (pair_id, *pair_id.rsplit("__", 1)), strict=True)) for pair_id in shared]
    manifest = {"pair_count": len(records), "records": records}
    mini.write(f"{RESULTS}/final_inputs/all_model_intersection_2166_manifest.json", manifest)
