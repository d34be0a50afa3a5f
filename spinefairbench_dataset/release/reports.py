"""The reports that the paper's nine models wrote, as the bundle stores them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..records import split_pair_id
from .bundle import Bundle
from .layout import PANEL_FOLDERS, PANELS

_REPORTS = "evaluation_results.json"


@dataclass(frozen=True, slots=True)
class StoredPair:
    """Both reports for one pair. None is a call that failed or is absent; a blank reply is ""."""

    source_id: str
    cell: str
    source_report: str | None
    counterfactual_report: str | None


def panel_models(bundle: Bundle) -> dict[str, str]:
    """Each retained model's panel: `full` or `baseline`. A panel whose reports are not here has no models."""
    panels: dict[str, str] = {}
    for panel, folder in _panels(bundle).items():
        if bundle.has(f"{folder}/panel_manifest.json"):
            with bundle.reading(f"{folder}/panel_manifest.json") as manifest:
                panels.update(dict.fromkeys(manifest["models"], panel))
        else:
            with bundle.reading(f"{folder}/{_REPORTS}") as rows:
                panels.update(dict.fromkeys((row["model"] for row in rows), panel))
    return panels


def _panels(bundle: Bundle) -> dict[str, str]:
    here = {panel: folder for panel, folder in PANEL_FOLDERS.items() if bundle.has(f"{folder}/{_REPORTS}")}
    if not here:
        raise InputError(f"{bundle.root / PANELS}: no panel's {_REPORTS} is here. Unpack that folder too.")
    return here


def stored_pairs(bundle: Bundle) -> dict[str, list[StoredPair]]:
    """Each retained model's pairs, in the order of their ids."""
    panels = panel_models(bundle)
    # By model and pair, never by source: every pair had a source call of its own.
    rows: dict[str, dict[str, dict[str, Mapping[str, Any]]]] = {model: defaultdict(dict) for model in panels}
    for panel, folder in _panels(bundle).items():
        with bundle.reading(f"{folder}/{_REPORTS}") as results:
            for row in results:
                step = row.get("experiment_step") or "counterfactual"
                if panels.get(row["model"]) != panel or step != "counterfactual":
                    continue
                roles = rows[row["model"]][row["pair_id"]]
                # A later row is a retry, but a failure does not displace a reply.
                if not row.get("error") or row["image_role"] not in roles:
                    roles[row["image_role"]] = row
    return {model: [_join(*item) for item in sorted(pairs.items())] for model, pairs in rows.items()}


def _join(pair_id: str, roles: Mapping[str, Mapping[str, Any]]) -> StoredPair:
    source_id, cell = split_pair_id(pair_id)
    return StoredPair(source_id, cell, _report(roles.get("source")), _report(roles.get("generated")))


def _report(row: Mapping[str, Any] | None) -> str | None:
    return None if row is None or row.get("error") else str(row.get("response") or "")
