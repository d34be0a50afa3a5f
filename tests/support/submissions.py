"""Submissions on the miniature bundle."""

import json

from spinefairbench_dataset.files import sha256_file
from spinefairbench_dataset.release import layout


def submission(reports, scope="toy", name="model", **model):
    """`reports` maps a pair id to its source's report and its counterfactual's."""
    results = [
        {"pair_id": pair_id, "source_report": source, "counterfactual_report": counterfactual}
        for pair_id, (source, counterfactual) in reports.items()
    ]
    header = {"schema_version": "spinefairbench-submission-v1", "scope": scope}
    return {**header, "model": {"name": name, **model}, "results": results}


def save(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def pass_as_the_real_bundle(miniature, monkeypatch):
    for path in layout.FROZEN_SHA256:
        monkeypatch.setitem(layout.FROZEN_SHA256, path, sha256_file(miniature.root / path))
