"""Short training runs, in this process or in two others."""

import os
import socket
import subprocess
import sys

# The paper's recipe, cut down to the tiny model and a few steps.
BRIEF = {
    "resolution": 32,
    "batch_size": 4,
    "learning_rate": 2e-3,
    "validation_share": 0.25,
    "test_share": 0,
    "epochs": 2,
    "cycle_steps": 2,
}


def set_flags(overrides):
    return [word for name, value in overrides.items() for word in ("--set", f"{name}={value}")]


def launch_two_processes(module, *words):
    """`accelerate launch` on the CPU, over loopback."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # --multi_gpu picks the launcher that starts several processes; the variable keeps them on the CPU.
    launcher = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
    address = ["--main_process_ip", "127.0.0.1", "--main_process_port", str(port)]
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    environment = {"ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": loopback}
    finished = subprocess.run(
        [*launcher, *address, "-m", module, *map(str, words)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert finished.returncode == 0, finished.stderr[-4000:]
    return finished
