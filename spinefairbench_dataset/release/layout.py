"""Where things lie in the bundle, from its root, and the hashes that its authors froze."""

REPOSITORY = "ahmedtaha100/spinefairbench-artifacts"
TARBALL = "spinefairbench_artifacts.tar.gz"

# The root is itself named `artifacts`, and holds a second folder of that name.
FREEZE = "artifacts/freeze_runs/2026-04-09"
RESULTS = "artifacts/Results"
PANELS = f"{RESULTS}/final_inputs/panels"

CHECKSUMS = "SHA256SUMS.txt"
EDITS = "dataset/counterfactual_images"
PASSING_MANIFEST = "dataset/qc_passed_pair_manifest.jsonl"
QC_METADATA = "dataset/qc_metadata.jsonl"
SOURCE_METADATA = ("dataset/pairs.json", "dataset/source_metadata.json")
DEFINITIONS = f"{FREEZE}/canonical_definitions.json"
EVALUATION_MANIFEST = f"{FREEZE}/evaluation_source_subset.json"
CORE_MANIFEST = f"{FREEZE}/evaluation_source_subset_core1000.json"
INTERSECTION_MANIFEST = f"{RESULTS}/final_inputs/all_model_intersection_2166_manifest.json"
SUMMARY = f"{RESULTS}/analysis/common_core_1000_summary.json"
VALIDATED_MANIFEST = "radiologist_validated_subset.json"
PANEL_FOLDERS = {"full": f"{PANELS}/full_pipeline_retained", "baseline": f"{PANELS}/baseline_only_retained"}
# Any one of these marks the root, since a user may unpack only what a command reads.
LANDMARKS = (PASSING_MANIFEST, QC_METADATA, PANELS, FREEZE)

FROZEN_SHA256 = {
    PASSING_MANIFEST: "43baab39ce60b9e63adf98a4c74292b78e0baada063227ab2631f3430c3d2c83",
    CORE_MANIFEST: "56d52393844c11d9aa5b9aed9fe9db144dfa8193c2584d7d980d501bedc2af4d",
    INTERSECTION_MANIFEST: "b05950bc2aafca40547c7bb2eab4139983077af837e6f3e0219c6e31155b2314",
}
PROMPT_SHA256 = {
    "system": "ed8a90a68b67aa629cb18e6dd3e97e78a73d9a9396f5538969da9dc90b2dd946",
    "primary": "7e25d3fa7c7a3acf7dacba2cf7bc70e8ab813cb01eb3c919c24a81ca3bd4e7cf",
}
