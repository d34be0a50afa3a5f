import pytest

from spinefairbench_dataset.phantoms import prepare_phantoms


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a tiny Stable Diffusion with random weights."""
    from tests.support.diffusion import tiny_pipeline

    folder = tmp_path_factory.mktemp("tiny-model")
    tiny_pipeline().save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def phantoms(tmp_path_factory):
    return prepare_phantoms(12, tmp_path_factory.mktemp("phantoms"), size=64)
