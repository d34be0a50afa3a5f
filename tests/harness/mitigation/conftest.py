import pytest

from spinefairbench_dataset.phantoms import prepare_phantoms


@pytest.fixture(scope="session")
def mitigation_data(tmp_path_factory):
    return prepare_phantoms(100, tmp_path_factory.mktemp("mitigation") / "data", size=128).root
