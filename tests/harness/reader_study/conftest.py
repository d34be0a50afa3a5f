import shutil

import pytest

from spinefairbench_dataset.phantoms import prepare_phantoms
from spinefairbench_dataset.store import open_dataset


@pytest.fixture(scope="session")
def reader_phantoms(tmp_path_factory):
    return prepare_phantoms(40, tmp_path_factory.mktemp("readers") / "data", size=128)


@pytest.fixture
def dataset(reader_phantoms, tmp_path):
    """A copy, since an analysis adds a scope to it."""
    return open_dataset(shutil.copytree(reader_phantoms.root, tmp_path / "data"))
