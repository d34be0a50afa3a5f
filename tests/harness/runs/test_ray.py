"""A real Ray instance of two workers, on loopback."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_harness.api.run import run
from spinefairbench_harness.reading.run import read_run
from tests.support.tiny_dataset import tiny_dataset

pytestmark = pytest.mark.skipif(os.name != "posix", reason="kills a worker with a POSIX signal")

# Each worker leaves its process id in `gate`, and waits there until the test lets it through.
DRIVER = """
import hashlib, os, sys, time
from pathlib import Path
from spinefairbench_harness import Completion
from spinefairbench_harness.providers.base import Provider
from spinefairbench_harness import run

data, out, gate = map(Path, sys.argv[1:4])
repeats = sys.argv[4:]

class Gated(Provider):
    batch_size = 2
    in_process = True

    def complete(self, requests):
        from ray._private.authentication.authentication_utils import is_token_auth_enabled

        assert is_token_auth_enabled()
        (gate / f"{os.getpid()}.pid").write_text(os.environ["HOME"])
        while not (gate / "open").exists():
            time.sleep(0.05)
        texts = [f"{hashlib.sha256(request.png).hexdigest()} {request.seed}" for request in requests]
        return [Completion("complete", text, request_id=str(os.getpid())) for text in texts]

sys.exit(max(run(data, Gated("model"), out, repeats=n, ray_workers=2).exit_code for n in map(int, repeats)))
"""


@pytest.fixture(autouse=True)
def _at_normal_priority(monkeypatch):
    """Ray lowers its workers' priority so far that other tests would starve them."""
    monkeypatch.setenv("RAY_worker_niceness", "0")


def model(request):
    return f"here {request.seed}"


def addresses_of(driver):
    """Both ends of every socket that the driver and its Ray hold."""
    ends = set()
    for process in (driver, *driver.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            ends |= {end.ip for each in process.net_connections() for end in (each.laddr, each.raddr) if end}
    return {ip_address(end.removeprefix("::ffff:")) for end in ends}


def test_a_run_goes_on_over_ray_and_outlives_a_killed_worker(data, out, records, tmp_path):
    run(data.root, model, out, limit=1)
    (gate := tmp_path / "gate").mkdir()
    with psutil.Popen([sys.executable, "-c", DRIVER, data.root, out, gate, "2"]) as driver:
        try:
            deadline = time.monotonic() + 900
            while len(workers := list(gate.glob("*.pid"))) < 2:
                assert driver.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.1)
            assert {address.is_loopback for address in addresses_of(driver)} == {True}
            os.kill(int(workers[0].stem), signal.SIGKILL)
            (gate / "open").touch()
            assert driver.wait(600) == 0
        finally:
            with suppress(psutil.NoSuchProcess):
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


@pytest.mark.slow
def test_one_process_can_start_ray_for_plan_after_plan(data, out, records, tmp_path):
    (tmp_path / "open").touch()
    subprocess.run([sys.executable, "-c", DRIVER, data.root, out, tmp_path, "1", "2"], check=True)
    assert [record["outcome"] for record in records()] == ["complete"] * 32


@pytest.mark.parametrize(("started", "message"), [(True, "your Ray cluster"), (False, "already imported")])
def test_a_ray_that_the_user_imported_is_not_taken_for_private(tmp_path, out, monkeypatch, started, message):
    monkeypatch.setitem(sys.modules, "ray", SimpleNamespace(is_initialized=lambda: started))
    with pytest.raises(InputError, match=message):
        run(tiny_dataset(tmp_path / "vindr", 1, origin="vindr").root, "sim/fair", out, ray_workers=1)
