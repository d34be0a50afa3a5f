"""The oldest huggingface-hub and transformers that setup.cfg allows, over the rest of this environment."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TESTS = ["tests/harness/hub", "tests/dataset/test_archive.py", "tests/harness/runs/test_open_models.py"]


@pytest.mark.slow
def test_the_hub_and_open_models_work_at_the_lowest_bounds(tmp_path):
    bounds = re.findall(r"^ +(huggingface-hub|transformers)>=(\S+)", (ROOT / "setup.cfg").read_text(), re.M)
    assert len(bounds) == 2
    # Before 2.0, huggingface-hub used httpx.
    pins = [*map("==".join, bounds), "httpx<1", "httpcore"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path, *pins], check=True
    )
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    # The newer huggingface-hub beneath announces a pytest plug-in that the older lacks.
    environment = {**os.environ, "PYTHONPATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-q", *TESTS, "-k", "not transformers_serve"]
    subprocess.run(command, cwd=ROOT, env=environment, check=True)
