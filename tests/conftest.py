import gc
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from spinefairbench_harness.cli import main

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_configure():
    # uv installs no bytecode, and without it each process would compile PyTorch anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # With PyTorch and its kin imported, a full collection takes over a second, and by default there are many.
    gc.set_threshold(50_000, 20, 20)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _no_wait_for_the_disk():
    """No test outlives a power cut. Subprocesses still sync."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", os.fstat)
        yield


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
