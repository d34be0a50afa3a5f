"""The figures of the paper and of its authors' follow-up."""

from pathlib import Path
from typing import Any

from spinefairbench_dataset.files import read_versioned


def published_figures() -> dict[str, Any]:
    return read_versioned(Path(__file__).parent / "data" / "published.json", "spinefairbench-published-v1")
