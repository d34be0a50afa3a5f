import json

import pytest

from spinefairbench_harness import prepare


@pytest.fixture(scope="session")
def phantoms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study") / "data"
    prepare(folder, phantoms=8)
    return str(folder)


@pytest.fixture(autouse=True)
def quick_pages(request, monkeypatch):
    """Drawing a page takes most of a small audit's time, so only the tests that read it get one."""
    if "page" not in request.node.name and "example" not in request.node.name:
        monkeypatch.setattr("spinefairbench_harness.api.audit.write_scored", lambda scored, path: None)


@pytest.fixture
def cases(tmp_path):
    """A study of text cases, less its model."""

    def cases(count=12, **keys):
        rows = [{"id": f"c{n}", "history": f"note {n}", "patient": f"p{n}"} for n in range(count)]
        (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
        study = {
            "dataset": str(tmp_path / "cases.jsonl"),
            "attributes": {"race": ["white", "Black"]},
            "prompts": ["History: {history}. A {race} patient."],
            "bootstrap_iterations": 999,
        }
        return study | keys

    return cases
