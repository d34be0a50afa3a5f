"""The authors' mitigation runs, as the bundle stores them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

from ..files import read_text
from .bundle import Bundle
from .layout import PANELS, RESULTS

PANEL = f"{PANELS}/full_pipeline_mitigation_retained"
STEPS = {
    "counterfactual": "A",
    "mitigation_b_stage2": "B",
    "mitigation_bprime_stage2": "B_prime",
    "mitigation_d_stage25": "D",
}
_STAGE1_STEP = "mitigation_b_stage1"
_GATE_SAMPLE = 200
_FAULTS = ("prompt_echo_detected", "html_garbage_detected", "html_garbage")


@dataclass(frozen=True, slots=True)
class StoredCall:
    """`role` is `source` or `generated`. None is a text that failed or that the bundle lacks."""

    model: str
    condition: str
    pair_id: str
    role: str
    text: str | None
    findings: str | None


@dataclass(frozen=True)
class StoredMitigation:
    bundle: Bundle

    @property
    def exists(self) -> bool:
        return self.bundle.has(f"{PANEL}/evaluation_results.json")

    @cached_property
    def excluded_models(self) -> set[str]:
        if not self.bundle.has(f"{PANEL}/panel_manifest.json"):
            return set()
        with self.bundle.reading(f"{PANEL}/panel_manifest.json") as manifest:
            return {item if isinstance(item, str) else item["model"] for item in manifest["excluded_models"]}

    def gate_sample(self, model: str) -> list[str | None]:
        """The first-stage texts on which the gate was measured. None is one that its sidecar fails."""
        folder = f"{PANEL}/stage1_outputs/{model}"

        def valid_text(name: str) -> str | None:
            sidecar = f"{folder}/{name.removesuffix('.txt')}.validation.json"
            if not self.bundle.has(sidecar):
                return None
            with self.bundle.reading(sidecar) as checks:
                valid = checks.get("status") == "valid" and not any(map(checks.get, _FAULTS))
            return self._findings(model, name) if valid else None

        return [valid_text(_base_name(name)) for name in self._sample_names(model, folder)]

    def calls(self) -> Iterator[StoredCall]:
        """In the order stored, so a retry comes after the call that it repeats."""
        with self.bundle.reading(f"{PANEL}/evaluation_results.json") as rows:
            # The folder of first-stage texts may be incomplete, and a row may hold the same text.
            first_stages = {
                _call_key(row): row.get("response")
                for row in rows
                if row.get("experiment_step") == _STAGE1_STEP and not row.get("error")
            }
            for row in rows:
                if condition := STEPS.get(row.get("experiment_step")):
                    model, pair_id, role = key = _call_key(row)
                    stored = self._findings(model, _base_name(row.get("stage1_output_path") or ""))
                    text = None if row.get("error") else str(row.get("response") or "")
                    if condition == "D" and text is not None:
                        text = self._rewrite(model, row.get("stage2_5_rewrite_path") or "") or text
                    yield StoredCall(model, condition, pair_id, role, text, stored or first_stages.get(key))

    def _sample_names(self, model: str, folder: str) -> list[str]:
        for name in ("confidence_sample", "trace"):
            manifest = f"{RESULTS}/analysis/mitigation_stage1_{name}_manifest.json"
            if self.bundle.has(manifest):
                with self.bundle.reading(manifest) as listed:
                    if entry := listed["models"].get(model):
                        return list(entry["sample_files_first_200"] if name == "trace" else entry)
        return sorted(path.name for path in (self.bundle.root / folder).glob("*.txt"))[:_GATE_SAMPLE]

    def _findings(self, model: str, name: str) -> str | None:
        path = self.bundle.root / PANEL / "stage1_outputs" / Path(model).name / name
        return read_text(path) if path.is_file() else None

    def _rewrite(self, model: str, original_path: str) -> str | None:
        path = self._sidecars.get((model, _base_name(original_path)))
        if path is None:
            return None
        with self.bundle.reading(path.relative_to(self.bundle.root).as_posix()) as sidecar:
            return str(sidecar.get("rewritten_output") or "")

    @cached_property
    def _sidecars(self) -> dict[tuple[str, str], Path]:
        """By model and name: rows give the paths of the authors' machine, and the folder is not named."""
        paths = (self.bundle.root / PANEL).glob("*/*/*.json")
        # Should a raw reply share a rewrite's name, the rewrite wins.
        ranked = sorted(paths, key=lambda path: "rewrite" in path.parts[-3])
        return {(path.parent.name, path.name): path for path in ranked}


def _base_name(path: str) -> str:
    """Whichever kind of slash the path has."""
    return PureWindowsPath(path).name


def _call_key(row: dict[str, Any]) -> tuple[str, str, str]:
    return row["model"], row["pair_id"], row["image_role"]
