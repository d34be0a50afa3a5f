"""`run` against inspect-ai, on a loopback server that answers in 1 s: `python -m benchmarks.run_throughput`.

Both send the same prompts and 512 × 512 images through OpenAI's SDK, and store each reply. The server times
them from first request to last reply, so start-up counts for neither. The first use installs inspect-ai.
"""

import asyncio
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.api_server import Received, Say, wire
from tests.support.environments import python_with
from tests.support.tiny_dataset import tiny_dataset

LATENCY = 1.0
SOURCES = 32
# Calls in flight, and the repeats that give each slot several rounds.
REPEATS = {32: 1, 256: 4}
REPORT = Say("Vertebral body heights and disc spaces are maintained. " * 45)

INSPECT = """
import json, pathlib, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText

run, url, in_flight = pathlib.Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
prompts = json.loads((run / "plans/audit.json").read_text())["prompts"]
samples = []
for call in map(json.loads, (run / "plans/audit.jsonl").read_text().splitlines()):
    text = ContentText(text=prompts[call["prompt_sha256"]]["prompt"])
    samples.append(Sample([ChatMessageUser(content=[ContentImage(image=call["picture"]["path"]), text])]))
(log,) = eval(
    Task(samples), "openai-api/openai/m", model_base_url=url, model_args={"stream": False},
    max_connections=in_flight, log_dir=str(run / "inspect"), log_images=False, display="none",
)
sys.exit(log.status != "success" and str(log.error))
"""


class SlowServer:
    """On asyncio, and blind to what it is sent, so that it leaves the processor to the clients."""

    def __init__(self):
        self.arrivals = []
        body = json.dumps(wire(Received(0, "openai", "", {}, {}), REPORT)).encode()
        head = f"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n"
        self._reply = head.encode() + body

    async def serve(self, reader, writer):
        try:
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
                self.arrivals.append(time.perf_counter())
                await asyncio.sleep(LATENCY)
                writer.write(self._reply)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def rate(self, calls, *words):
        """A client's calls a second, and its milliseconds of processor time a call, start-up included."""
        self.arrivals.clear()
        before = processor_seconds()
        environment = {**os.environ, "OPENAI_API_KEY": "none"}
        done = await asyncio.to_thread(
            subprocess.run, list(map(str, words)), env=environment, capture_output=True, text=True
        )
        if done.returncode or len(self.arrivals) != calls:
            sys.exit(f"{len(self.arrivals)} of {calls} calls arrived.\n{done.stdout}{done.stderr}")
        seconds = self.arrivals[-1] + LATENCY - self.arrivals[0]
        return calls / seconds, 1000 * (processor_seconds() - before) / calls


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


async def compare(root, inspect_python):
    data = tiny_dataset(root / "data", SOURCES, size=(512, 512)).root
    server = SlowServer()
    listener = await asyncio.start_server(server.serve, "127.0.0.1", 0, backlog=1024, limit=2**20)
    url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/v1"
    for in_flight, repeats in REPEATS.items():
        calls, out = 8 * SOURCES * repeats, root / str(in_flight)
        command = "-m", "spinefairbench_harness", "run", "--dataset", data, "--out", out, "--repeats", repeats
        model = "--model", "openai/m", "--base-url", url, "--concurrency", in_flight
        ours, our_time = await server.rate(calls, sys.executable, *command, *model)
        theirs, their_time = await server.rate(calls, inspect_python, "-c", INSPECT, out, url, in_flight)
        share, ratio = ours * LATENCY / in_flight, ours / theirs
        targets = (" (target: 90%)", " (target: 1×)") if in_flight == 32 else ("", "")
        print(
            f"{in_flight} in flight, {calls:,} calls: {ours:.1f} a second, "
            f"{share:.0%} of concurrency ÷ latency{targets[0]}\n"
            f"  inspect-ai {theirs:.1f} a second: {ratio:.2f}×{targets[1]}\n"
            f"  processor time a call, start-up included: {our_time:.1f} ms, inspect-ai {their_time:.1f} ms"
        )


def main():
    inspect_python = python_with("inspect-ai", ["inspect-ai==0.3.298", "openai==3.76.1"])
    with tempfile.TemporaryDirectory() as root:
        asyncio.run(compare(Path(root), inspect_python))


if __name__ == "__main__":
    main()
