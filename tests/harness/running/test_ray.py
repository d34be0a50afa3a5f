"""A real Ray instance of two workers, on loopback."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from spinefairbench_harness.running import run
from spinefairbench_harness.runs import read_run

pytestmark = pytest.mark.skipif(os.name != "posix", reason="kills a worker with a POSIX signal")

# Each worker leaves its process id in `gate`, and waits there until the test lets it through.
DRIVER = """
import hashlib, os, sys, time
from pathlib import Path
from spinefairbench_harness.calls import Completion
from spinefairbench_harness.providers.base import Provider
from spinefairbench_harness.running import run

data, out, gate = map(Path, sys.argv[1:])

class Gated(Provider):
    batch_size = 2
    in_process = True

    def complete(self, requests):
        (gate / f"{os.getpid()}.pid").write_text(os.environ["HOME"])
        while not (gate / "open").exists():
            time.sleep(0.05)
        texts = [f"{hashlib.sha256(request.png).hexdigest()} {request.seed}" for request in requests]
        return [Completion("complete", text, request_id=str(os.getpid())) for text in texts]

sys.exit(run(data, Gated("model"), out, repeats=2, ray_workers=2).exit_code)
"""


def model(request):
    return f"here {request.seed}"


def test_a_run_goes_on_over_ray_and_outlives_a_killed_worker(data, out, records, tmp_path):
    run(data.root, model, out, limit=1)
    (gate := tmp_path / "gate").mkdir()
    with subprocess.Popen([sys.executable, "-c", DRIVER, data.root, out, gate]) as driver:
        try:
            deadline = time.monotonic() + 300
            while len(workers := list(gate.glob("*.pid"))) < 2:
                assert driver.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.1)
            os.kill(int(workers[0].stem), signal.SIGKILL)
            (gate / "open").touch()
            assert driver.wait(600) == 0
        finally:
            driver.terminate()

    on_ray = records()[8:]
    assert (
        len({(record["item"], record["role"], record["repeat"]) for record in records()})
        == len(records())
        == 32
    )
    assert all(record["text"].split()[0] == record["image_sha256"] for record in on_ray)
    assert workers[0].stem not in {record["request_id"] for record in on_ray}
    assert workers[1].read_text() == str(Path.home())
    assert read_run(out).warnings == []
