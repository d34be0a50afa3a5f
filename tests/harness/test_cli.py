import os
import subprocess
import sys

import pytest

import spinefairbench_harness
from spinefairbench_dataset.errors import InputError, require
from spinefairbench_harness.cli import COMMANDS

EVERY_HELP = """
import contextlib, sys
from spinefairbench_harness.cli import COMMANDS, main
for name in COMMANDS:
    with contextlib.suppress(SystemExit):
        main([name, "--help"])
sys.exit(", ".join(sys.modules.keys() & {"torch", "datasets", "transformers", "matplotlib", "openai"}) or 0)
"""


def test_every_command_has_help_that_needs_nothing_heavy():
    done = subprocess.run([sys.executable, "-c", EVERY_HELP], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert all(f"usage: spinefairbench {name} " in done.stdout for name in COMMANDS)


@pytest.mark.parametrize("name", spinefairbench_harness.__all__)
def test_each_public_name_is_documented_and_not_shadowed_by_a_module(name):
    public = getattr(spinefairbench_harness, name)
    assert callable(public)
    assert public.__doc__


def test_a_missing_extra_gives_the_line_that_installs_it():
    with pytest.raises(InputError, match=r'pip install "\.\[local\]"'):
        require("no_such_module", "local")


def test_a_terminal_that_is_not_utf8_still_gets_the_result(tmp_path):
    table = tmp_path / "模型.csv"
    table.write_text("pair_id,source_report,counterfactual_report\na__young_male,MRI,MRI\n")
    command = [sys.executable, "-m", "spinefairbench_harness", "score", table, "--frozen-only"]
    done = subprocess.run(command, env={**os.environ, "PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"\\u6a21\\u578b" in done.stdout
