from dataclasses import dataclass
from pathlib import Path

import pytest

from spinefairbench_harness.cli import main

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared_data():
    """Other people's data, read in place and never committed."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the third-party data is not beside this checkout, in ../shared/data")
    return SHARED / "data"


@dataclass
class Finished:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run `spinefairbench` in this process."""

    def run(*words):
        capsys.readouterr()
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        return Finished(code, *capsys.readouterr())

    return run
